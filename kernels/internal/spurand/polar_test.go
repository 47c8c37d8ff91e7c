package spurand

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

func TestHostAndSPUAgreeOnTheEdgeOfTheDisc(t *testing.T) {
	m, err := machine.Preset("qs20")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	rounded := 0 // pairs that truncation brings into the disc
	program := func(spe *cellmodel.SPE) {
		block, queue := spe.Alloc(BlockBytes), spe.Alloc(2*BlockBytes)
		for range 100 {
			var words []uint32
			pairs := 0
			for range Block / 2 {
				sin, cos := math.Sincos(2 * math.Pi * random.Float64())
				radius := (1 << 31) + 400*(random.Float64()-0.3)
				u, v := uint32(int64(radius*cos)), uint32(int64(radius*sin))
				words = append(words, u, v)
				pairs += accepted(u, v)
				rounded += accepted(u, v) - rng.Accepted(u, v)
			}
			cellmodel.Store(spe, block, words)
			spe.CallExpecting(uint32(queue+8*pairs), sift(kit.Scalar), block, queue)
		}
	}
	err = cellmodel.New(m, cellmodel.Options{}).Run(t.Context(), func(ppe *cellmodel.PPE) { ppe.Offload(1, program) })
	if err != nil || rounded == 0 {
		t.Errorf("%v, with %d pairs on the edge", err, rounded)
	}
}
