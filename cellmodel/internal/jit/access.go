package jit

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// Loads and stores work with a quadword's word address, which is its byte address divided by four. This has two
// advantages. Each 16-byte quadword has a four-byte [spu.Guard], which marks it if it holds code or DMA is using it, so
// the word address is also the byte offset of that guard. And in a local store of 256 KiB a word address has 16 bits,
// so a zero-extending move masks it.

// A pointer records what a register of rPointers holds: the word address of the quadword at a sum, not yet masked.
type pointer struct {
	sum      sum
	lastUsed int // the transaction's count of accesses at the last use; zero if the register is free
}

// pointerTo returns a register of rPointers that holds the word address of a sum. If no register holds it yet,
// pointerTo emits code to compute it in the least recently used register. The sum must not be a constant, or it could
// match the zero sum of a free register.
func (t *translator) pointerTo(at sum) x86.Reg {
	t.accesses++
	oldest := 0
	for i := range t.pointers {
		p := &t.pointers[i]
		if p.sum == at {
			p.lastUsed = t.accesses
			return rPointers[i]
		}
		if p.lastUsed < t.pointers[oldest].lastUsed {
			oldest = i
		}
	}
	t.pointers[oldest] = pointer{sum: at, lastUsed: t.accesses}
	r := rPointers[oldest]
	t.loadSum(r, at)
	t.ShiftRight(r, wordShift)
	t.Imm(x86.And, r.Direct(), ^(wordsPerQuad - 1)) // the quadword's first word
	return r
}

// locate emits code that puts in AX the word address that a load or store accesses. It returns memory operands,
// indexed by AX, for the quadword and for its guard.
func (t *translator) locate(s *spu.Step) (quad, guard x86.Operand) {
	// The offset's whole quadwords become a displacement, so that accesses near each other share a pointer.
	at := t.address(s)
	wholeQuadwords := round.AlignDown(at.offset&t.addressMask, isa.Quadword)
	displacement := int32(wholeQuadwords) / wordBytes // in words
	at.offset %= isa.Quadword

	if at.first == none {
		t.Set(ax, uint32(displacement))
	} else {
		base := t.pointerTo(at)
		t.loadWordAddress(base, displacement)
	}
	return rStore.At(0).Indexed(x86.AX, wordShift), atSum(rGuards, x86.AX)
}

// loadWordAddress emits code that puts in AX the sum of a pointer and a displacement in words, wrapped to the size of
// the local store.
func (t *translator) loadWordAddress(base x86.Reg, displacement int32) {
	wordMask := t.addressMask / wordBytes
	switch {
	case wordMask != math.MaxUint16: // the local store does not have 256 KiB
		t.Int(x86.Lea, x86.AX, base.At(displacement))
		t.Imm(x86.And, ax, int32(wordMask))
	case displacement == 0:
		t.Int(x86.LoadLow16, x86.AX, base.Direct())
	default:
		shortest := int32(int16(displacement)) // equal in the low 16 bits, and may have a shorter encoding
		t.Int(x86.Lea, x86.AX, base.At(shortest))
		t.Int(x86.LoadLow16, x86.AX, ax)
	}
}

// This declaration fails to compile unless a guard counts DMA gets, the commands that fill its quadword, in its
// upper 16 bits, as loadQuad assumes.
var _ [1 << 16]struct{} = [spu.OneGet]struct{}{}

// loadQuad translates a load. It requests the side exit if a DMA command is filling the quadword.
func (t *translator) loadQuad(s *spu.Step) {
	quad, guard := t.locate(s)
	gets := guard.Plus(halfwordBytes) // the guard's upper 16 bits, as the host is little-endian
	t.exitUnlessZero(x86.Half, gets)
	loaded := t.load(quad)
	t.write(s, t.reverseBytes(loaded))
}

// storeQuad translates a store. The store changes the local store immediately, and saves the old contents in the undo
// log. It requests the side exit if the quadword's guard is not zero.
func (t *translator) storeQuad(s *spu.Step) {
	quad, guard := t.locate(s)
	t.exitUnlessZero(x86.Word, guard)

	undoBytes, undoAddress := undoFields(t.stores)
	t.stores++
	t.store(undoBytes, t.load(quad))
	t.Int(x86.Store, x86.AX, undoAddress) // locate left the word address in AX

	stored := t.read(s, s.Operands.T)
	t.store(quad, t.reverseBytes(stored))
}

// backwards is the PSHUFB control that reverses a quadword's bytes.
var backwards = quadOfBytes(func(i int) int { return isa.Quadword - 1 - i })

// reverseBytes converts between the byte orders of registers and the local store.
func (t *translator) reverseBytes(v value) value { return t.op(x86.PSHUFB, v, t.constant(backwards)) }
