package dwt

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"
)

func BenchmarkLossless(b *testing.B) { benchmark[int32](b) }
func BenchmarkLossy(b *testing.B)    { benchmark[float32](b) }

func benchmark[T Sample](b *testing.B) {
	for _, size := range []image.Point{{16, 16}, {256, 256}, {3800, 2600}} {
		src := noise[T](rand.New(rand.NewPCG(1, 2)), image.Rectangle{Max: size}, 0)
		dst := NewPlane[T](src.Rect)
		for dir, run := range []func(dst, src Plane[T], levels, threads int) error{Forward[T], Inverse[T]} {
			b.Run(fmt.Sprintf("size=%dx%d/dir=%s", size.X, size.Y, []string{"forward", "inverse"}[dir]), func(b *testing.B) {
				b.SetBytes(int64(4 * len(src.Pix)))
				for b.Loop() {
					must(b, run(dst, src, 4, 0))
				}
			})
		}
	}
}
