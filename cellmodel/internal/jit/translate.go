package jit

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A translator writes the host code of one block.
type translator struct {
	*emitter
	transaction // the transaction being translated

	block       *spu.Block
	index       uint32 // of the block, in the arena's transitions
	addressMask uint32 // the local store's size minus 1; every address is masked with it

	patterns  map[value]pattern // the converted control operands of the transaction's shufb steps
	sideExits []sideExitJump    // the jumps whose targets will be written after the block's main code
}

// A transaction is a run of steps that take effect together or not at all.
type transaction struct {
	first   int             // the index of its first step
	regs    [numHomes]value // what each SPU register or latch holds; none if it has not been used
	written [numHomes]bool  // the registers and latches that commit must write back
	stores  int             // the number of entries in the undo log
	hint    *sum            // the target of the last hint, if there was one

	mayExit bool       // rSideExit has been initialised, and must be tested at the end
	results floatRange // the extremes of the floating-point results
	mode    mode       // the host's floating-point mode; noMode, for unknown, until the first setMode

	pointers [len(rPointers)]pointer // what each of rPointers holds
	accesses int                     // the number of loads and stores so far that used a pointer
}

// A sideExitJump is a jump to code that hands the rest of the block to the interpreter.
type sideExitJump struct {
	jump   x86.Forward
	step   int // the index of the step at which the interpreter starts
	stores int // the number of stores to undo first
}

// translate returns the host code of a block, assembled to follow the arena's existing code. The index is the block's
// in the arena's transitions. translate adds constants to the arena's pool. The result is valid until the next call.
func translate(a *arena, b *spu.Block, index uint32, storeSize int) *x86.Assembler {
	a.emitter.restart(a, len(b.Steps))
	t := translator{
		emitter:     &a.emitter,
		block:       b,
		index:       index,
		addressMask: uint32(storeSize - 1),
		patterns:    map[value]pattern{},
	}
	t.emitBlock() // the dry run, which lists the uses of values for the register allocator
	t.endDryRun()
	t.emitBlock()
	return &t.Assembler
}

// emitBlock makes one pass over the block, and then writes the code of its side exits.
func (t *translator) emitBlock() {
	t.sideExits = t.sideExits[:0]
	t.begin(0)
	for i := range t.block.Steps {
		t.emitStep(i)
	}
	t.emitEnd(t.block.Last())

	for _, exit := range t.sideExits {
		t.Land(exit.jump)
		t.Set(rWhere.Direct(), uint32(stepIDOf(t.block, exit.step)))
		t.Set(rNext.Direct(), uint32(exit.stores)) // in a side exit, this register has the number of stores to undo
		t.Jump(x86.Always, t.arena.stubs.leave[sideExit])
	}
}

// emitStep translates step i, unless it is a branch or a system instruction that ends the block; see emitEnd.
func (t *translator) emitStep(i int) {
	s := &t.block.Steps[i]
	// The host's single-precision arithmetic may have left a -0 where the SPU gives +0. That makes no difference to
	// more such arithmetic, but any other instruction must see the SPU's bits.
	if s.Op.Info().Class != isa.Single {
		for _, r := range s.Reads() {
			t.normalizeZeros(r)
		}
	}
	switch s.Flow {
	case isa.Compute:
		if !s.Writes() && !s.WritesLatch() {
			return // nop or lnop
		}
		v := t.compute(s)
		if v != none {
			t.write(s, v)
		} else {
			t.callHelper(i)
		}
	case isa.Load:
		t.loadQuad(s)
	case isa.Store:
		t.storeQuad(s)
	case isa.Hint:
		if !s.IsHbrp() { // an hbrp names no branch target
			t.hint = new(t.address(s))
		}
	case isa.System:
		if s.WritesLatch() {
			t.tryLatch(s)
		}
	}
}

// tryLatch translates a channel write that cannot always be latched: one that chooses which DMA commands to wait for,
// or asks for their status. Either is latched only while spu.RequestLatch is spu.LatchOpen, and the second only if it
// writes spu.TagUpdateAll. Otherwise the step requests the side exit.
func (t *translator) tryLatch(s *spu.Step) {
	t.loadScalar(x86.AX, s, spu.RequestLatch)
	t.exitUnlessZero(x86.Word, ax) // spu.LatchOpen is zero
	if s.Operands.T == spu.RequestLatch {
		difference := t.sumOf(t.read(s, s.Operands.A))
		difference.offset -= spu.TagUpdateAll
		t.loadSum(x86.AX, difference)
		t.exitUnlessZero(x86.Word, ax)
	}
	v := t.compute(s) // the step is a register copy, which never needs a helper call
	t.write(s, v)
}

// begin starts a transaction, with nothing in the host's registers.
func (t *translator) begin(step int) {
	t.transaction = transaction{first: step}
	clear(t.constants)
	clear(t.patterns)
}

// exitUnlessZero requests the side exit if an operand is not zero. The exit is only taken when the transaction ends.
func (t *translator) exitUnlessZero(size x86.IntOp, o x86.Operand) {
	if !t.mayExit {
		t.Int(x86.Xor, rSideExit, rSideExit.Direct())
		t.mayExit = true
	}
	t.Int(x86.Or|size, rSideExit, o)
}

// validate takes the side exit if the transaction has requested it. Otherwise the transaction is certain to commit,
// and validate stores the target of its last branch hint.
func (t *translator) validate() {
	t.checkFloatRange()
	if t.mayExit {
		t.Int(x86.Test, rSideExit, rSideExit.Direct())
		jump := t.Skip(x86.NotEqual)
		t.sideExits = append(t.sideExits, sideExitJump{jump: jump, step: t.first, stores: t.stores})
	}
	if t.hint != nil {
		t.loadTarget(*t.hint)
		t.Int(x86.Store, rNext, frameHintTarget)
	}
}

// commit writes the transaction's results to the core's registers. No value may be used afterwards.
// The emitted code changes no general register.
func (t *translator) commit() {
	var written []uint8
	for r := range uint8(numHomes) {
		if t.written[r] {
			written = append(written, r)
		}
	}
	// Store the newest values first. They are the likeliest to be in host registers, which they then free for the rest.
	slices.SortFunc(written, func(x, y uint8) int { return cmp.Compare(t.regs[y], t.regs[x]) })
	for _, r := range written {
		t.normalizeZeros(r)
		t.store(registerHome(r), t.regs[r])
	}
}

// callHelper has the interpreter compute one step, between two transactions.
func (t *translator) callHelper(step int) {
	t.validate()
	t.commit()
	t.Set(rWhere.Direct(), uint32(stepIDOf(t.block, step)))
	resume := t.SetOffset(rNext.Direct())
	t.Jump(x86.Always, t.arena.stubs.leave[helperCall])
	t.Land(resume)
	t.begin(step + 1)
}

// read returns the value of one of a step's operands. It returns none for the special registers Status and SRR0.
func (t *translator) read(s *spu.Step, o spu.Operand) value {
	switch o {
	case spu.Immediate:
		return t.constant(s.Constant)
	case spu.Zero:
		return t.splat(0)
	case spu.Status, spu.SRR0:
		return none
	}
	if t.regs[o] == none {
		t.regs[o] = t.define(valueInfo{home: registerHome(uint8(o)), hasHome: true})
	}
	return t.regs[o]
}

// write makes v the step's result. If v has a home, the place in memory that it is reloaded from, that must not be an
// SPU register: commit might overwrite the register before it has stored v.
func (t *translator) write(s *spu.Step, v value) {
	t.regs[s.Operands.T] = v
	t.written[s.Operands.T] = true
}

// compute translates a computation and returns its result, or none if the step needs a helper call.
func (t *translator) compute(s *spu.Step) value {
	in := operands{
		t: t.read(s, s.Operands.T),
		a: t.read(s, s.Operands.A),
		b: t.read(s, s.Operands.B),
		c: t.read(s, s.Operands.C),
	}
	if s.RaisesFlags {
		if s.Op.Info().Class != isa.Single {
			return none
		}
		t.excludeFlags(s)
	}
	if t.foldable(s) {
		contents := func(v value) spu.Quad { return t.values[v].quad }
		result := spu.Evaluate(s.Meaning, contents(in.t), contents(in.a), contents(in.b), contents(in.c))
		return t.constant(result)
	}
	if lower := lowerings[s.Meaning]; lower != nil {
		return lower(t, in)
	}
	return none
}

// foldable reports whether a step can be computed at translation time: all its sources are constants, and it neither
// reads the floating-point status nor raises flags in it.
func (t *translator) foldable(s *spu.Step) bool {
	for _, r := range s.Reads() {
		if !t.values[t.regs[r]].known {
			return false
		}
	}
	readsStatus := s.Operands.C == spu.Status
	return !readsStatus && !s.RaisesFlags
}
