package dwtcell

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// Sizes in bytes.
const (
	word = 4
	quad = 16
)

// A style is how a routine's loop is written. The zero value takes a quadword a trip.
type style struct {
	scalar    bool // a sample a trip
	unrolled  int  // the trips of a cascade that are emitted together, a power of two
	pipelined bool // the trips of a cascade overlap
}

// A code is a filter in one style.
type code struct {
	filter
	style
}

// loop emits a cascade's loop of at least count trips; body emits a number of
// them. The last few may be spare, and work on the margin of a buffer.
func (s style) loop(b *asm.Builder, count asm.Reg, body func(trips int)) {
	unroll := func(count asm.Reg, by int) {
		b.Loop(divide(b, b.Ai(count, by-1), by), func() { body(by) })
	}
	if !s.pipelined {
		unroll(count, s.unrolled)
		return
	}
	const run = 64 // trips, so that filling and draining the pipeline cost little
	runs, rest := divide(b, count, run), b.Andi(count, run-1)
	b.If(runs, func() {
		b.Loop(runs, func() {
			b.Pipeline(run/2, func() { body(2) })
		})
	})
	b.If(rest, func() { unroll(rest, 4) })
}

// divide divides by a power of two.
func divide(b *asm.Builder, v asm.Reg, by int) asm.Reg {
	return b.Rotmi(v, -bits.TrailingZeros(uint(by)))
}

func advance(b *asm.Builder, bytes int, pointers ...asm.Reg) {
	for _, p := range pointers {
		b.To(p).Add(p, bytes)
	}
}

// loadPattern shuffles two neighbouring quadwords into the 16 bytes at p.
func loadPattern(b *asm.Builder, p asm.Reg) asm.Reg {
	return b.A(offsetInQuad(b, p), b.Words(0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f))
}

// storePattern shuffles the values bound for p-16 and p into the quadword around p.
func storePattern(b *asm.Builder, p asm.Reg) asm.Reg {
	return b.Sf(offsetInQuad(b, p), b.Words(0x10111213, 0x14151617, 0x18191a1b, 0x1c1d1e1f))
}

// offsetInQuad has p's low four bits in every byte.
func offsetInQuad(b *asm.Builder, p asm.Reg) asm.Reg {
	offset := b.Andi(p, quad-1)
	return b.Shufb(offset, offset, b.Word(0x03030303))
}
