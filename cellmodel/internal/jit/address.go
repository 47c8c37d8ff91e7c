package jit

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

const (
	wordShift    = 2 // converts between counts of bytes and of words
	wordBytes    = 1 << wordShift
	wordsPerQuad = isa.Quadword / wordBytes

	doublewordBytes = 2 * wordBytes
)

// A sum describes a 32-bit scalar, usually an address, that translated code can compute: a constant offset plus the
// preferred slots of up to two values.
type sum struct {
	first, second value // either may be none, but first is none only if both are
	offset        uint32
}

// sumOf returns the sum of the preferred slots of one or two values. It emits no code. A term that is a base value
// plus a constant is replaced by those two parts, so a pointer that steps through a block is extracted only once.
func (t *translator) sumOf(terms ...value) (s sum) {
	for _, v := range terms {
		info := &t.values[v]
		if info.known {
			s.offset += info.quad[spu.Preferred]
			continue
		}
		if info.base != none {
			v = info.base
			s.offset += info.offset
		}
		s.second = s.first
		s.first = v
	}
	return s
}

// address returns the address that a load, store, branch or hint names, before it is masked.
func (t *translator) address(s *spu.Step) sum {
	return t.sumOf(t.read(s, s.Operands.A), t.read(s, s.Operands.B))
}

// loadSum emits code that computes a sum in general register r. It may overwrite rScratch.
func (t *translator) loadSum(r x86.Reg, s sum) {
	if s.first == none {
		t.Set(r.Direct(), s.offset)
		return
	}
	t.extractWord(r, s.first, spu.Preferred)
	if s.second != none {
		t.extractWord(rScratch, s.second, spu.Preferred)
		t.Int(x86.Add, r, rScratch.Direct())
	}
	if s.offset != 0 {
		t.Imm(x86.Add, r.Direct(), int32(s.offset))
	}
}

// loadTarget puts the address that a branch or a hint names in rNext.
func (t *translator) loadTarget(s sum) {
	mask := t.addressMask &^ (isa.InstSize - 1)
	if s.first == none {
		t.Set(rNext.Direct(), s.offset&mask)
		return
	}
	t.loadSum(rNext, s)
	t.Imm(x86.And, rNext.Direct(), int32(mask))
}

// Loads and stores work with a quadword's word address, which is its byte address divided by four. This has two
// advantages. A guard has four bytes, so the word address is also the byte offset of the quadword's guard. And in a
// local store of 256 KiB a word address has 16 bits, so a zero-extending move masks it.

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
	wholeQuadwords := at.offset & t.addressMask &^ (isa.Quadword - 1)
	displacement := int32(wholeQuadwords) / wordBytes // in words
	at.offset %= isa.Quadword

	wordMask := t.addressMask / wordBytes
	switch {
	case at.first == none:
		t.Set(ax, uint32(displacement))
	case wordMask != math.MaxUint16: // the local store does not have 256 KiB
		t.Int(x86.Lea, x86.AX, t.pointerTo(at).At(displacement))
		t.Imm(x86.And, ax, int32(wordMask))
	case displacement == 0:
		t.Int(x86.LoadLow16, x86.AX, t.pointerTo(at).Direct())
	default:
		shortest := int32(int16(displacement)) // equal in the low 16 bits, and may have a shorter encoding
		t.Int(x86.Lea, x86.AX, t.pointerTo(at).At(shortest))
		t.Int(x86.LoadLow16, x86.AX, ax)
	}
	return rStore.At(0).Indexed(x86.AX, wordShift), rGuards.At(0).Indexed(x86.AX, 0)
}

// This declaration fails to compile unless a guard counts DMA gets in its upper 16 bits, as loadQuad assumes.
var _ [1 << 16]struct{} = [spu.OneGet]struct{}{}

// loadQuad translates a load. It requests the side exit if a DMA command is filling the quadword.
func (t *translator) loadQuad(s *spu.Step) {
	quad, guard := t.locate(s)
	const upperHalf = 2 // the byte offset of a guard's upper 16 bits
	gets := guard.Plus(upperHalf)
	t.exitUnlessZero(x86.Half, gets)
	t.write(s, t.reverseBytes(t.load(quad)))
}

// storeQuad translates a store. The store changes the local store immediately, and saves the old contents in the undo
// log. It requests the side exit if the quadword's guard is not zero.
func (t *translator) storeQuad(s *spu.Step) {
	quad, guard := t.locate(s)
	t.exitUnlessZero(x86.Word, guard)

	oldBytes, oldWord := undoFields(t.stores)
	t.stores++
	t.store(oldBytes, t.load(quad))
	t.Int(x86.Store, x86.AX, oldWord)

	t.store(quad, t.reverseBytes(t.read(s, s.Operands.T)))
}

// reverseBytes converts between the byte orders of registers and the local store.
func (t *translator) reverseBytes(v value) value {
	backwards := spu.Quad{0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203}
	return t.op(x86.PSHUFB, v, t.constant(backwards))
}
