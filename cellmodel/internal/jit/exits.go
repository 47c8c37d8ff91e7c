package jit

import (
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// needsInterpreter reports whether translated code leaves a block's last step for the interpreter to finish. Halts are
// the only Special steps that are translated, because compilers put a halt in every division and bounds check.
func needsInterpreter(s *spu.Step) bool { return s.Special && !isHalt(s) }

// haltConditions say when a halt fires, after a comparison of its first operand with its second.
var haltConditions = map[isa.Op]x86.Cond{isa.Heq: x86.Equal, isa.Hgt: x86.Greater, isa.Hlgt: x86.Above}

func isHalt(s *spu.Step) bool {
	_, ok := haltConditions[s.Meaning]
	return ok
}

// emitEnd ends the block, whose last step is s. It commits the transaction and emits the block's exits.
func (t *translator) emitEnd(s *spu.Step) {
	next := t.block.Address(len(t.block.Steps)) & t.addressMask
	t.validate()
	switch {
	case needsInterpreter(s):
		t.commit()
		pastEnd := t.addressMask + 1 // no block starts there, so its entry always returns to Go
		t.exitTo(spu.Unfinished, pastEnd)
	case isHalt(s):
		t.emitHalt(s)
		t.exitTo(spu.FellThrough, next)
	case s.Flow == isa.Jump:
		t.loadTarget(t.address(s))
		if s.Writes() { // a call, which saves its return address
			t.write(s, t.constant(spu.Scalar(next)))
		}
		t.commit()
		t.exitTaken()
	case s.Flow == isa.Conditional:
		t.emitConditional(s)
		t.exitTo(spu.FellThrough, next)
	default: // the block has reached spu.MaxBlock steps, or the end of the local store
		t.commit()
		t.exitTo(spu.FellThrough, next)
	}
}

// emitHalt commits the transaction. If the halt's condition holds, a side exit has the interpreter execute the halt.
func (t *translator) emitHalt(s *spu.Step) {
	t.loadScalar(x86.AX, s, s.Operands.A)
	t.loadScalar(x86.CX, s, s.Operands.B)
	t.commit()
	t.Int(x86.Cmp, x86.AX, x86.CX.Direct())
	jump := t.Skip(haltConditions[s.Meaning])
	t.sideExits = append(t.sideExits, sideExitJump{jump: jump, step: len(t.block.Steps) - 1})
}

// A branchTest says how a conditional branch compares the preferred slot with zero.
type branchTest struct {
	size     x86.IntOp // of the part that is tested
	notTaken x86.Cond  // the result for which the branch falls through
}

var branchTests = map[isa.Op]branchTest{
	isa.Brnz:  {size: x86.Word, notTaken: x86.Equal},
	isa.Binz:  {size: x86.Word, notTaken: x86.Equal},
	isa.Brz:   {size: x86.Word, notTaken: x86.NotEqual},
	isa.Biz:   {size: x86.Word, notTaken: x86.NotEqual},
	isa.Brhnz: {size: x86.Half, notTaken: x86.Equal},
	isa.Bihnz: {size: x86.Half, notTaken: x86.Equal},
	isa.Brhz:  {size: x86.Half, notTaken: x86.NotEqual},
	isa.Bihz:  {size: x86.Half, notTaken: x86.NotEqual},
}

// emitConditional commits the transaction, and leaves the block if the branch is taken.
func (t *translator) emitConditional(s *spu.Step) {
	test := branchTests[s.Op]
	t.loadTarget(t.address(s))
	t.loadScalar(x86.AX, s, s.Operands.T)
	t.commit()
	t.Int(x86.Test|test.size, x86.AX, ax)
	notTaken := t.Skip(test.notTaken)
	t.exitTaken()
	t.Land(notTaken)
}

// exitTaken leaves the block by a taken branch to the address in rNext. The branch's cost depends on whether the
// last branch hint predicted that address, so the outcome is chosen at run time.
func (t *translator) exitTaken() {
	t.Set(rWhere.Direct(), uint32(spu.WayOf(t.index, spu.Taken)))
	t.Set(ax, uint32(spu.WayOf(t.index, spu.TakenToHint)))
	t.Int(x86.Cmp, rNext, frameHintTarget)
	t.Int(x86.Cmove, rWhere, ax) // moves only if they were equal
	t.chain()
}

// exitTo leaves the block with an outcome and a next address that are known at translation time.
func (t *translator) exitTo(o spu.Outcome, next uint32) {
	t.Set(rWhere.Direct(), uint32(spu.WayOf(t.index, o)))
	t.Set(rNext.Direct(), next)
	t.chain()
}

// chain emits code that charges the block's cycles and jumps to the next block. Each exit has its own copy of the first
// probe of the transition table, so that the host predicts each exit's jump separately.
func (t *translator) chain() {
	stubs := &t.arena.stubs
	hashTransition(&t.Assembler)
	stubs.probe(&t.Assembler, stubs.search)
}
