package peak

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	chains = 16   // independent sums; more than the cycles of a multiply-add's latency, in either precision
	depth  = 32   // multiply-adds on each sum in one trip (iteration); enough that the loop's branch is negligible
	trips  = 1000 // enough that the time before and after the loop is negligible
)

// multiplyAdds returns the routine for one precision. The routine adds 1*1 to each sum depth*trips times, and then
// stores the sums at the address that is its argument.
var multiplyAdds = asm.Cached(func(double bool) *asm.Routine {
	name := "peak.sp"
	if double {
		name = "peak.dp"
	}
	return asm.Build(name, func(b *asm.Builder) {
		out := b.Arg()
		var sums [chains]asm.Reg
		for i := range sums {
			sums[i] = b.Il(0) // immediate load; zero bits are 0.0 in either precision
		}
		// Fma and Dfma are the fused multiply-adds of single and of double precision.
		addOne := func(sum asm.Reg) {
			if double {
				b.Dfma(sum, b.Double(1), b.Double(1)) // Dfma adds the product to its first operand
			} else {
				b.To(sum).Fma(b.Float(1), b.Float(1), sum)
			}
		}
		b.Times(trips, func() {
			for range depth {
				for _, sum := range sums {
					addOne(sum)
				}
			}
		})
		for i, sum := range sums {
			b.Stqd(sum, i*kit.Quadword, out) // stores a quadword, the 16 bytes of a register
		}
	})
})
