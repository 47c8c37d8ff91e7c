package dwt

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/internal/longrun"
)

func BenchmarkLossless(b *testing.B) { benchmark[int32](b) }
func BenchmarkLossy(b *testing.B)    { benchmark[float32](b) }

func benchmark[T Sample](b *testing.B) {
	longrun.Mark(b)
	const levels, sampleBytes = 4, 4
	for _, size := range []image.Point{{16, 16}, {256, 256}, {3800, 2600}} {
		rng := rand.New(rand.NewPCG(1, 2))
		src := noise[T](rng, image.Rectangle{Max: size}, 0)
		dst := NewPlane[T](src.Rect)
		direction := func(name string, run func(dst, src Plane[T], levels, threads int) error) {
			b.Run(fmt.Sprintf("size=%dx%d/dir=%s", size.X, size.Y, name), func(b *testing.B) {
				b.SetBytes(int64(sampleBytes * len(src.Pix)))
				for b.Loop() {
					must(b, run(dst, src, levels, 0))
				}
			})
		}
		direction("forward", Forward[T])
		direction("inverse", Inverse[T])
	}
}
