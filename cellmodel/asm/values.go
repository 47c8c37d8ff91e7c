package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// Copy returns a copy of r. With [Builder.To] it is a move.
func (b *Builder) Copy(r Reg) Reg { return b.Ori(r, 0) }

// Add returns r with n added to each word. Unlike the immediate of Ai, n may have any size.
func (b *Builder) Add(r Reg, n int) Reg {
	if fitsImmediate(n) {
		return b.Ai(r, n)
	}
	addend := b.To(noReg).Word(uint32(n)) // in a new register, since b's destination may be r
	return b.A(r, addend)
}

// Zero, given as a lane number to [Builder.Pick], fills that lane of the result with zeros.
const Zero = -1

// Pick returns a vector whose lanes are chosen from x and y. The lanes of x are numbered from 0, left to right, and the
// lanes of y continue the numbering. The number of lanes given (2, 4, 8 or 16) sets their size. This example
// interleaves the first two words of x and y:
//
//	b.Pick(x, y, 0, 4, 1, 5)
func (b *Builder) Pick(x, y Reg, lanes ...int) Reg {
	const zeroByte = 0x80 // the byte of a shufb (shuffle bytes) pattern that selects a zero
	var pattern [isa.Quadword]byte
	n := len(lanes)
	if !slices.Contains([]int{2, 4, 8, 16}, n) {
		b.fail(here(), "Pick takes 2, 4, 8 or 16 lanes, not %d", n)
		return x
	}
	size := isa.Quadword / n // of a lane, in bytes
	for i := range pattern {
		lane := lanes[i/size]
		switch {
		case lane == Zero:
			pattern[i] = zeroByte
		case lane < 0 || lane >= 2*n:
			b.fail(here(), "two registers have no lane %d of %d bytes", lane, size)
		default:
			pattern[i] = byte(lane*size + i%size)
		}
	}
	patternReg := b.To(noReg).Bytes(pattern) // in a new register, since b's destination may be x or y
	return b.Shufb(x, y, patternReg)
}

// Splat returns a vector with one word of x in all four lanes. Words are numbered from 0, left to right.
func (b *Builder) Splat(x Reg, word int) Reg { return b.Pick(x, x, word, word, word, word) }
