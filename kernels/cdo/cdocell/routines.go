package cdocell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A name is one of the pool's borrowers, and a path is one random trial. On a path, name i defaults if M*loading + Zᵢ
// is below the name's barrier. M and Zᵢ are normal variates: the market's, which all names share, and the name's own.

// A countKey selects a version of the routine countDefaults.
type countKey struct {
	style kit.Style
	first bool // the name is the first, so the counts start from zero
}

// countDefaults returns the routine that adds one name's defaults to the counts of a block of paths. The routine's
// arguments are the addresses of the counts, the market's variates, the name's variates, the market's loading, and
// the name's barrier.
var countDefaults = asm.Cached(func(key countKey) *asm.Routine {
	s := key.style
	label := "defaults." + s.String()
	if key.first {
		label += ".first"
	}
	return asm.Build(label, func(b *asm.Builder) {
		b.Restrict()
		counts := b.Arg()
		market := b.Arg()
		own := b.Arg()
		loading := b.Lqd(0, b.Arg())
		barrier := b.Lqd(0, b.Arg())
		s.Each(b, spurand.Block, func() {
			count := b.Word(0)
			if !key.first {
				count = s.Load(b, 0, counts)
			}
			m := s.Load(b, 0, market)
			z := s.Load(b, 0, own)
			value := b.Fma(m, loading, z)       // M*loading + Zᵢ
			defaulted := b.Fcgt(barrier, value) // -1 if barrier > value, and otherwise 0
			count = b.Sf(defaulted, count)      // count - defaulted
			s.Store(b, count, 0, counts)
			s.Next(b, 1, counts, market, own)
		})
	})
})

// A sumKey selects a version of the routine sumLosses.
type sumKey struct {
	style kit.Style
	paths int // the number of counts that one call reads
}

// sumLosses returns the routine that adds a tranche's losses to its sum. The routine's arguments are the addresses of
// the sum, the counts, and the tranche's slope and offset.
var sumLosses = asm.Cached(func(key sumKey) *asm.Routine {
	s := key.style
	return asm.Build("losses."+s.String(), func(b *asm.Builder) {
		sum := b.Arg()
		counts := b.Arg()
		parameters := b.Arg()
		slope := b.Lqd(0, parameters)
		offset := b.Lqd(kit.Quadword, parameters) // each parameter fills a quadword
		spumath.Accumulate(b, s, sum, key.paths, func() asm.Reg {
			count := s.Load(b, 0, counts)
			s.Next(b, 1, counts)
			floatCount := b.Csflt(count, kit.Unscaled)
			loss := b.Fma(floatCount, slope, offset)
			return b.Cfltu(loss, kit.Unscaled) // an unsigned word, clamped to the range from 0 to wholeTranche
		})
	})
})
