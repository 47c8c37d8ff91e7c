package jit

import (
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// A sum describes a 32-bit scalar, usually an address, that translated code can compute: a constant offset plus the
// preferred slots of up to two values.
type sum struct {
	first, second value // either may be none, but first is none only if both are
	offset        uint32
}

// sumOf returns the sum of the preferred slots of one or two values. It emits no code. A term that is a base value
// plus a constant is replaced by those two parts, so a pointer that steps through a block is extracted only once.
func (t *translator) sumOf(terms ...value) (total sum) {
	for _, v := range terms {
		info := &t.values[v]
		if info.known {
			total.offset += info.quad[spu.Preferred]
			continue
		}
		if info.base != none {
			v = info.base
			total.offset += info.offset
		}
		total.second = total.first
		total.first = v
	}
	return total
}

// address returns the address that a load, store, branch or hint names, before it is masked. Whatever the
// addressing mode, the decoder has expressed that address as the sum of operands A and B.
func (t *translator) address(s *spu.Step) sum {
	return t.sumOf(t.read(s, s.Operands.A), t.read(s, s.Operands.B))
}

// loadSum emits code that computes a sum in general register r. It may overwrite rScratch.
func (t *translator) loadSum(r x86.Reg, total sum) {
	if total.first == none {
		t.Set(r.Direct(), total.offset)
		return
	}
	t.extractWord(r, total.first, spu.Preferred)
	if total.second != none {
		t.extractWord(rScratch, total.second, spu.Preferred)
		t.Int(x86.Add, r, rScratch.Direct())
	}
	if total.offset != 0 {
		t.Imm(x86.Add, r.Direct(), int32(total.offset))
	}
}

// loadScalar emits code that puts the preferred slot of a step's operand in general register r.
func (t *translator) loadScalar(r x86.Reg, s *spu.Step, o spu.Operand) {
	t.loadSum(r, t.sumOf(t.read(s, o)))
}

// loadTarget emits code that puts the target of a branch or a hint in rNext. The target is total, wrapped to the local
// store and rounded down to an instruction.
func (t *translator) loadTarget(total sum) {
	mask := round.AlignDown(t.addressMask, isa.InstSize)
	if total.first == none {
		t.Set(rNext.Direct(), total.offset&mask)
		return
	}
	t.loadSum(rNext, total)
	t.Imm(x86.And, rNext.Direct(), int32(mask))
}
