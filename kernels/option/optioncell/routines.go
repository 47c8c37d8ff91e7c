package optioncell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A payoffsKey selects a version of the routine payoffs: its style, and the number of paths in one call.
type payoffsKey struct {
	style kit.Style
	paths int
}

// payoffs returns the routine that adds a batch's discounted payoffs to a sum. The routine's arguments are the
// addresses of the sum, the variates and the option's parameters.
var payoffs = asm.Cached(func(key payoffsKey) *asm.Routine {
	s := key.style
	return asm.Build("payoffs."+s.String(), func(b *asm.Builder) {
		sum, normals := b.Arg(), b.Arg()
		parameters := b.Arg()
		payoff := loadPayoff(b, parameters)
		spumath.Accumulate(b, s, sum, key.paths, func() asm.Reg {
			z := takeVariates(b, s, normals)
			return payoff(z)
		})
	})
})

// maskedPayoffs is like payoffs, for a block of [spurand.Block] normal variates from the polar method. That method
// rejects some of its draws. Here they have not been removed from the block, so the routine masks their lanes.
var maskedPayoffs = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("payoffs.masked."+s.String(), func(b *asm.Builder) {
		sum, normals := b.Arg(), b.Arg()
		parameters := b.Arg()
		payoff := loadPayoff(b, parameters)
		spumath.AccumulateSome(b, s, sum, spurand.Block, func() (x, keep asm.Reg) {
			z := takeVariates(b, s, normals)
			return payoff(z), spurand.Accepted(b, z)
		})
	})
})

// takeVariates emits the load of the variates at the address normals, one for each of the style's lanes, and advances
// that address past them.
func takeVariates(b *asm.Builder, s kit.Style, normals asm.Reg) asm.Reg {
	z := s.Load(b, 0, normals)
	s.Next(b, 1, normals)
	return z
}

// loadPayoff emits the loads of the option's parameters, and returns a function that emits a variate's discounted
// payoff. For a normal variate z, that is
//
//	max(asset * 2^(stdDevLog2*z) + cash, 0)
//
// in multiples of [problem.unit]. The three parameters lie one to a quadword, in the order that [problem.Plan] gives.
// The payoff is converted to an unsigned word, which is what clamps a negative value to zero.
func loadPayoff(b *asm.Builder, parameters asm.Reg) func(z asm.Reg) asm.Reg {
	stdDevLog2 := b.Lqd(0, parameters) // the standard deviation of the base-2 logarithm of the final price
	asset := b.Lqd(kit.Quadword, parameters)
	cash := b.Lqd(2*kit.Quadword, parameters)
	return func(z asm.Reg) asm.Reg {
		growth := spumath.Exp2(b, b.Fm(z, stdDevLog2))
		value := b.Fma(growth, asset, cash)
		return b.Cfltu(value, kit.Unscaled)
	}
}
