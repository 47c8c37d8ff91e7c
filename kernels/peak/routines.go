package peak

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	chains = 16   // independent sums: more than either precision's latency
	depth  = 32   // multiply-adds of each chain in a trip
	trips  = 1000 // of the loop: enough to hide its start and its end
)

// multiplyAdds adds 1*1 to each of its sums again and again, and stores them.
var multiplyAdds = asm.Cached(func(double bool) *asm.Routine {
	name := "peak.sp"
	if double {
		name = "peak.dp"
	}
	return asm.Build(name, func(b *asm.Builder) {
		out := b.Arg()
		var sums [chains]asm.Reg
		for i := range sums {
			sums[i] = b.Il(0)
		}
		b.Times(trips, func() {
			for i := range chains * depth {
				sum := sums[i%chains]
				if double {
					b.Dfma(sum, b.Double(1), b.Double(1)) // which adds in place
				} else {
					b.To(sum).Fma(b.Float(1), b.Float(1), sum)
				}
			}
		})
		for i, sum := range sums {
			b.Stqd(sum, i*kit.Quadword, out)
		}
	})
})
