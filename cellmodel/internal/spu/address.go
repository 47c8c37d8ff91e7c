package spu

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A sum is a scalar in translated code: a constant plus the preferred slots of
// up to two values.
type sum struct {
	first, second value
	offset        uint32
}

// sumOf adds the preferred slots of one or two values. It looks through
// additions of constants, so that a pointer that steps is read only once.
func (t *translator) sumOf(terms ...value) (s sum) {
	for _, v := range terms {
		info := &t.values[v]
		if info.known {
			s.offset += info.quad[Preferred]
			continue
		}
		if info.base != none {
			v, s.offset = info.base, s.offset+info.offset
		}
		s.first, s.second = v, s.first
	}
	return s
}

func (t *translator) address(s *step) sum { return t.sumOf(t.read(s, s.a), t.read(s, s.b)) }

// load computes a sum in a general register.
func (t *translator) load(r x86.Reg, s sum) {
	if s.first == none {
		t.Set(r.Direct(), s.offset)
		return
	}
	if t.word(r, s.first, Preferred); s.second != none {
		t.word(rSpare, s.second, Preferred)
		t.Int(x86.Add, r, rSpare.Direct())
	}
	if s.offset != 0 {
		t.Imm(x86.Add, r.Direct(), int32(s.offset))
	}
}

// target puts the address that a branch or a hint names in rNext.
func (t *translator) target(s sum) {
	mask := t.core.limit &^ 3
	if s.first == none {
		t.Set(rNext.Direct(), s.offset&mask)
		return
	}
	t.load(rNext, s)
	t.Imm(x86.And, rNext.Direct(), int32(mask))
}

// A pointer is what one of rPointers holds: the address of the quadword at a
// sum, over four. That keeps the local store within 16 bits, and indexes guards.
type pointer struct {
	sum      sum
	lastUsed int // zero if it holds nothing
}

// locate puts the address of a step's quadword, over four, in AX, and returns
// the places of the quadword and its guard.
func (t *translator) locate(s *step) (quad, guard x86.Operand) {
	at := t.address(s)
	distance := int32(at.offset & t.core.limit &^ 15 / 4)
	if at.offset %= 16; at.first == none {
		t.Set(ax, uint32(distance))
	} else if len(t.core.LS) != isa.LocalStore {
		t.Int(x86.Lea, x86.AX, t.pointer(at).At(distance))
		t.Imm(x86.And, ax, int32(t.core.limit/4))
	} else {
		r := t.pointer(at)
		if distance != 0 {
			t.Int(x86.Lea, x86.AX, r.At(int32(int16(distance))))
			r = x86.AX
		}
		t.Int(x86.LoadLow16, x86.AX, r.Direct())
	}
	return rLS.At(0).Indexed(x86.AX, 2), rGuards.At(0).Indexed(x86.AX, 0)
}

// pointer returns a register that points to a sum.
func (t *translator) pointer(at sum) x86.Reg {
	t.accesses++
	oldest := 0
	for i := range t.pointers {
		if p := &t.pointers[i]; p.sum == at {
			p.lastUsed = t.accesses
			return rPointers[i]
		} else if p.lastUsed < t.pointers[oldest].lastUsed {
			oldest = i
		}
	}
	r := rPointers[oldest]
	t.pointers[oldest] = pointer{at, t.accesses}
	t.load(r, at)
	t.Shift(r, -2)
	t.Imm(x86.And, r.Direct(), -4)
	return r
}

func (t *translator) loadQuad(s *step) {
	quad, guard := t.locate(s)
	t.doubt(x86.Half, guard.Plus(2)) // the count of gets
	t.write(s, t.reverse(t.opAt(x86.MOVUPS, none, quad)))
}

// storeQuad stores at once, and logs what it replaces.
func (t *translator) storeQuad(s *step) {
	quad, guard := t.locate(s)
	t.doubt(0, guard)
	log := inFrame(unsafe.Offsetof(frame{}.undo) + uintptr(t.stores)*unsafe.Sizeof(overwritten{}))
	t.stores++
	t.store(log, t.opAt(x86.MOVUPS, none, quad))
	t.Int(x86.Store, x86.AX, log.Plus(int32(unsafe.Offsetof(overwritten{}.word))))
	t.store(quad, t.reverse(t.read(s, s.t)))
}

// reverse converts between the byte orders of registers and the local store.
func (t *translator) reverse(v value) value {
	return t.op(x86.PSHUFB, v, t.constant(Quad{0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203}))
}
