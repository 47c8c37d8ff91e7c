package jit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/internal/round"
)

// A value is a quadword that translated code computes once and never changes, as in SSA form. It is held in a host
// register, in memory, or both. Its location in memory is called its home: an SPU register, a constant in the pool, or
// a spill slot. Values are numbered in the order of their definition.
type value int32

// none is no value.
const none value = 0

// A valueInfo says where a value is, and what is known about it at translation time.
type valueInfo struct {
	home    x86.Operand // its place in memory, if hasHome
	hasHome bool
	reg     x86.Reg // its register, if inReg
	inReg   bool
	nextUse int32 // an index in the emitter's uses, or never

	known bool // the value is a constant, whose contents are quad
	quad  spu.Quad
	// If base is not none, the value's highest word (the SPU's preferred slot) is base's highest word plus offset.
	base   value
	offset uint32
	// picksOnly marks a shufb pattern that only selects bytes of the sources, and generates no constant bytes.
	picksOnly bool
	// signedZero marks a single-precision result that may contain -0, which the SPU never produces.
	signedZero bool
}

// An emitter turns operations on values into host instructions. A block goes through it twice, with the same calls in
// the same order. The first pass is a dry run that lists the uses of values, so that the second can allocate registers.
//
// The registers of an instruction's sources are pinned, so that loading one source cannot evict another. Taking a
// register for the result unpins them. A method that pins a source and has no result must call unpin itself.
type emitter struct {
	x86.Assembler
	allocator
	arena     *arena
	values    []valueInfo        // indexed by value
	constants map[spu.Quad]value // the constants that the current transaction has used
}

// restart begins the dry run of a block with the given number of steps, whose code will follow the arena's
// existing code. It reuses the slices of the previous block.
func (e *emitter) restart(a *arena, steps int) {
	const ( // enough for most blocks
		bytesPerStep  = 64
		usesPerStep   = 8
		valuesPerStep = 4
	)
	const alignment = 16 // bytes; the usual alignment of a jump's target on x86
	origin := round.Up(a.top, alignment)
	values := slices.Grow(e.values[:0], valuesPerStep*steps)
	values = append(values, valueInfo{nextUse: never}) // none is never used, so a register that holds it is free
	*e = emitter{
		Assembler: x86.Assembler{Origin: origin, Code: slices.Grow(e.Code[:0], bytesPerStep*steps)},
		allocator: allocator{dryRun: true, uses: slices.Grow(e.uses[:0], usesPerStep*steps)},
		arena:     a,
		values:    values,
		constants: map[spu.Quad]value{},
	}
}

// endDryRun starts the second pass.
func (e *emitter) endDryRun() {
	e.chainUses(len(e.values))
	e.dryRun = false
	e.Code = e.Code[:0]
	e.values = e.values[:none+1] // the second pass defines every value but none again
}

// define returns a new value.
func (e *emitter) define(info valueInfo) value {
	v := value(len(e.values))
	if !e.dryRun {
		info.nextUse = e.firstUse[v]
	}
	e.values = append(e.values, info)
	return v
}

// constant returns the value of a constant, whose home is in the arena's pool.
func (e *emitter) constant(q spu.Quad) value {
	v := e.constants[q]
	if v == none {
		v = e.define(valueInfo{home: e.arena.constant(q), hasHome: true, known: true, quad: q})
		e.constants[q] = v
	}
	return v
}

// splat returns the constant with w in every word.
func (e *emitter) splat(w uint32) value { return e.constant(spu.Splat(w)) }

// known returns the contents of v, if they are known at translation.
func (e *emitter) known(v value) (spu.Quad, bool) { return e.values[v].quad, e.values[v].known }

// op emits a vector instruction with sources a and b, and returns its result.
func (e *emitter) op(op x86.VecOp, a, b value) value {
	first := e.inRegister(a)
	second := e.asOperand(b)
	v, r := e.result()
	e.Vec(op, r, first, second)
	return v
}

// opSplat is like op, with a second source that is the constant with w in every word.
func (e *emitter) opSplat(op x86.VecOp, a value, w uint32) value { return e.op(op, a, e.splat(w)) }

// opAt is like op, with a host operand as the second source. For an instruction with one source, a is none.
func (e *emitter) opAt(op x86.VecOp, a value, b x86.Operand) value {
	first := noReg
	if a != none {
		first = e.inRegister(a)
	}
	v, r := e.result()
	e.Vec(op, r, first, b)
	return v
}

// unary emits a vector instruction with the single source a, and returns its result.
func (e *emitter) unary(op x86.VecOp, a value) value {
	if op.TakesMemory() {
		return e.opAt(op, none, e.asOperand(a))
	}
	r := e.inRegister(a)
	return e.opAt(op, none, r.Direct())
}

// imm emits a vector instruction with source a and an 8-bit immediate, and returns its result.
func (e *emitter) imm(op x86.VecOp, a value, imm uint32) value {
	v := e.unary(op, a)
	e.Byte(byte(imm))
	return v
}

// compareDoubles returns all ones in each lane in which a and b satisfy a predicate of CMPPD, and zero in the others.
func (e *emitter) compareDoubles(a, b value, predicate byte) value {
	v := e.op(x86.CMPPD, a, b)
	e.Byte(predicate) // the instruction's immediate
	return v
}

// blend takes each byte from b if the corresponding byte of mask has its top bit set, and otherwise from a.
func (e *emitter) blend(a, b, mask value) value {
	r := e.inRegister(mask)
	v := e.op(x86.PBLENDVB, a, b)
	const registerShift = 4 // the immediate's upper half names the third source
	e.Byte(byte(r) << registerShift)
	return v
}

// fused emits a fused multiply-add with factors a and b and addend c, and returns its result.
func (e *emitter) fused(op x86.VecOp, a, b, c value) value {
	e.inRegister(c) // first, or loading a or b could take its register
	first := e.inRegister(a)
	second := e.asOperand(b)
	v, r := e.resultOver(c)
	e.Vec(op, r, first, second)
	return v
}

// load returns the quadword at a place in memory.
func (e *emitter) load(from x86.Operand) value { return e.opAt(x86.MOVUPS, none, from) }

// store writes v to a place in memory.
func (e *emitter) store(to x86.Operand, v value) {
	r := e.inRegister(v)
	e.Vec(x86.MOVUPSStore, r, noReg, to)
	e.unpin()
}

// insertWord returns v with one word replaced by a word of memory.
func (e *emitter) insertWord(v value, lane int, from x86.Operand) value {
	inserted := e.opAt(x86.PINSRD, v, from)
	e.Byte(byte(lane)) // the instruction's immediate
	return inserted
}

// extractWord copies one word of v to a general register.
func (e *emitter) extractWord(r x86.Reg, v value, lane int) {
	e.noteUse(v)
	info := &e.values[v]
	if info.hasHome {
		e.Int(x86.Load, r, info.home.Plus(wordBytes*int32(lane)))
	} else { // a value with no home is in a register
		e.Vec(x86.PEXTRD, info.reg, noReg, r.Direct())
		e.Byte(byte(lane)) // the instruction's immediate
	}
}

// extractSigns collects the top bits of v's lanes in AX. The op says how wide the lanes are.
func (e *emitter) extractSigns(op x86.VecOp, v value) {
	r := e.inRegister(v)
	e.Vec(op, x86.AX, noReg, r.Direct())
	e.unpin()
}
