package covariancecell

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A loop describes an SPU loop over n samples, in a variant's style. A sample is a float64, so a register has two
// lanes that can hold one each. A trip is one iteration of the loop.
type loop struct {
	style
	n int
}

// build returns the routine that write emits, named after the loop and scheduled for the machine's timing.
func (l loop) build(name string, write func(*asm.Builder)) *asm.Routine {
	return asm.Build(fmt.Sprintf("%s.%s.%d", name, l.variant, l.n), func(b *asm.Builder) {
		b.Target(l.timing)
		write(b)
	})
}

// A value stands for one register of samples in a trip of a loop: one sample in scalar code, and otherwise two.
type value struct {
	b        *asm.Builder
	index    int  // the value's position in its trip
	scalar   bool // only the first lane has a sample; the second holds rubbish
	halfFull bool // the second lane is past the last sample
}

// load loads the value, where p is the address of the trip's first sample.
func (v value) load(p asm.Reg) asm.Reg {
	if v.scalar { // scalar code is never unrolled, so its trip has one value
		return v.b.LoadScalar(0, p)
	}
	return v.b.Lqd(v.index*kit.Quadword, p)
}

// trim returns x, with its second lane cleared if that lane is past the last sample.
func (v value) trim(x asm.Reg) asm.Reg {
	if v.halfFull {
		return firstLane(v.b, x)
	}
	return x
}

// firstLane keeps the first double of x, and clears the second.
func firstLane(b *asm.Builder, x asm.Reg) asm.Reg { return b.Pick(x, x, 0, asm.Zero) }

// each emits the loop, with body emitting the code for each value. The loop advances the pointers after every trip.
// The samples that do not fill a whole trip follow the loop, as straight-line code.
func (l loop) each(b *asm.Builder, pointers []asm.Reg, body func(value)) {
	perTrip := l.lanes * l.unroll
	trip := func(samples int) {
		for i := range kit.Pieces(samples, l.lanes) {
			halfFull := (i+1)*l.lanes > samples
			body(value{b: b, index: i, scalar: l.lanes == 1, halfFull: halfFull})
		}
	}
	b.Times(l.n/perTrip, func() {
		trip(perTrip)
		kit.Advance(b, perTrip*kit.Double, pointers...)
	})
	trip(l.n % perTrip)
}

// newSums returns a zeroed accumulator for each value of a trip.
func (l loop) newSums(b *asm.Builder) []asm.Reg {
	sums := make([]asm.Reg, l.unroll)
	for i := range sums {
		sums[i] = b.Il(0)
	}
	return sums
}

// total adds up a loop's sums in a tree, lane by lane. In scalar code it clears the result's second lane, which
// would hold rubbish.
func (l loop) total(b *asm.Builder, sums []asm.Reg) asm.Reg {
	queue := slices.Clone(sums)
	for len(queue) > 1 {
		sum := b.Dfa(queue[0], queue[1])
		queue = append(queue[2:], sum)
	}
	if l.lanes == 1 {
		return firstLane(b, queue[0])
	}
	return queue[0]
}
