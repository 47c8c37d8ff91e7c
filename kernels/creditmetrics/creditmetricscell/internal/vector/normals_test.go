package vector

import (
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/spu"
	"github.com/cellbench/cellbench/kernels/rng"
)

func TestNormalsAreGoodToDoublePrecision(t *testing.T) {
	words := make([]uint32, rng.StateWords)
	rng.NewMT(1).Fill(words)
	copy(words, []uint32{0, 0, math.MaxUint32, math.MaxUint32, 1 << 31, 1 << 31, 0xb504f333, 1 << 30, 7, 3 << 30})
	out := make([]Quad, len(words)/4)
	Normals(out, spu.Vectors[spu.Uint4](words))
	for i := 0; i < len(words); i += 2 {
		radius := math.Sqrt(-2 * math.Log(float64(words[i]|1)/(1<<32)))
		sin, cos := math.Sincos(math.Pi * float64(int32(words[i+1]|1)) / (1 << 31))
		got := out[i/4].First
		if i%4 != 0 {
			got = out[i/4].Second
		}
		miss := math.Hypot(got[0]-radius*cos, got[1]-radius*sin)
		if !(miss <= 2e-14*radius) {
			t.Errorf("%#x gives %v, which is off by %g", words[i:i+2], got, miss)
		}
	}
}
