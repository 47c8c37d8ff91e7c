package cdocell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A counting selects a version of the routine defaults.
type counting struct {
	style kit.Style
	first bool // the name is the first, so the counts start from zero
}

// defaults returns the routine that adds one name's defaults to the counts of a block of paths. The routine's
// arguments are the addresses of the counts, the market's variates, the name's variates, the market's loading, and
// the name's barrier.
var defaults = asm.Cached(func(c counting) *asm.Routine {
	s := c.style
	name := "defaults." + s.String()
	if c.first {
		name += ".first"
	}
	return asm.Build(name, func(b *asm.Builder) {
		b.Restrict()
		counts := b.Arg()
		market := b.Arg()
		own := b.Arg()
		loading := b.Lqd(0, b.Arg())
		barrier := b.Lqd(0, b.Arg())
		s.Each(b, spurand.Block, func() {
			count := b.Word(0)
			if !c.first {
				count = s.Load(b, 0, counts)
			}
			m := s.Load(b, 0, market)
			z := s.Load(b, 0, own)
			value := b.Fma(m, loading, z)
			fails := b.Fcgt(barrier, value)
			count = b.Sf(fails, count) // count - fails, where fails is -1 for a default and otherwise 0
			s.Store(b, count, 0, counts)
			s.Next(b, 1, counts, market, own)
		})
	})
})

// A batch selects a version of the routine losses: its style, and the number of paths in one call.
type batch struct {
	style kit.Style
	paths int
}

// losses returns the routine that adds a tranche's losses to its sum. The routine's arguments are the addresses of
// the sum, the counts, and the tranche's slope and offset. The conversion to an unsigned word clamps each loss to the
// range from 0 to whole.
var losses = asm.Cached(func(t batch) *asm.Routine {
	s := t.style
	return asm.Build("losses."+s.String(), func(b *asm.Builder) {
		sum := b.Arg()
		counts := b.Arg()
		parameters := b.Arg()
		slope := b.Lqd(0, parameters)
		offset := b.Lqd(kit.Quadword, parameters)
		spumath.Accumulate(b, s, sum, t.paths, func() asm.Reg {
			count := s.Load(b, 0, counts)
			s.Next(b, 1, counts)
			loss := b.Fma(b.Csflt(count, 0), slope, offset)
			return b.Cfltu(loss, 0)
		})
	})
})
