package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The SPU loads and stores only aligned quadwords. This file emits the shuffles that reach a vector at any other
// address. Each byte of a shuffle's pattern is an index into the 32 bytes of two quadwords.

// anyWordLoader emits the setup for loads through p, and returns a function that emits one load. p may start at any
// word, but in vector code it must advance by whole quadwords.
func anyWordLoader(b *asm.Builder, s kit.Style, p asm.Reg) func() asm.Reg {
	if s == kit.Scalar {
		return func() asm.Reg { return b.LoadScalar(0, p) }
	}
	pattern := loadPattern(b, p)
	return func() asm.Reg {
		first := b.Lqd(0, p) // a load ignores the low four bits of its address
		second := b.Lqd(quadword, p)
		return b.Shufb(first, second, pattern)
	}
}

// loadPattern returns the shuffle pattern that extracts the 16 bytes at p from the two aligned quadwords that hold
// them.
func loadPattern(b *asm.Builder, p asm.Reg) asm.Reg {
	return b.A(offsetInQuad(b, p), consecutiveBytes(b, 0)) // A adds words, but no byte carries into the next
}

// storePattern returns the shuffle pattern for unaligned stores. Given the vectors that belong at p-16 and at p, the
// shuffle makes the aligned quadword that contains address p.
func storePattern(b *asm.Builder, p asm.Reg) asm.Reg {
	return b.Sf(offsetInQuad(b, p), consecutiveBytes(b, quadword)) // Sf subtracts its first operand
}

// consecutiveBytes returns the shuffle pattern that takes bytes first to first+15 of two quadwords' 32 bytes.
func consecutiveBytes(b *asm.Builder, first uint32) asm.Reg {
	const (
		firstFour = 0x00010203 // a word of the pattern that takes bytes 0 to 3
		eachByte  = 0x01010101 // multiplying by this repeats a byte throughout a word
	)
	from := func(offset uint32) uint32 { return firstFour + (first+offset)*eachByte }
	return b.Words(from(0), from(word), from(2*word), from(3*word))
}

// offsetInQuad returns a vector that has p%16 in every byte.
func offsetInQuad(b *asm.Builder, p asm.Reg) asm.Reg {
	const repeatByte3 = 0x03030303 // a shuffle pattern; byte 3 is a scalar's least significant byte
	offset := kit.Remainder(b, p, quadword)
	return b.Shufb(offset, offset, b.Word(repeatByte3))
}
