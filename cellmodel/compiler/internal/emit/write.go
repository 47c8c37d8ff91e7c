package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// noReg stands for a register that has yet to be chosen.
const noReg asm.Reg = 0

// A writer hands a function's instructions to the asm.Function that assembles them, and so takes the function out of
// SSA form.
//
// Each phi has two virtual registers. Every predecessor moves its argument to the incoming register, and the phi's
// block starts by moving the incoming register to the phi's own. This is correct even on critical edges and for phis
// that swap values. Package asm coalesces the two registers wherever it can.
type writer struct {
	*asm.Function
	*layout
	source   *ir.Func
	pool     pool
	labels   map[*ir.Block]*asm.Label
	regs     []asm.Reg             // each value's register, by Value.ID; noReg until first needed
	incoming map[*ir.Value]asm.Reg // for each phi, the register to which its predecessors move
	// constants holds the registers of the constants that the current block has built since its last call.
	constants map[*ir.Value]asm.Reg
}

func newWriter(f *ir.Func, out *asm.Function, pool pool, order *layout) *writer {
	w := &writer{
		Function:  out,
		layout:    order,
		source:    f,
		pool:      pool,
		labels:    map[*ir.Block]*asm.Label{},
		regs:      make([]asm.Reg, f.NumValues()),
		incoming:  map[*ir.Value]asm.Reg{},
		constants: map[*ir.Value]asm.Reg{},
	}
	out.At(f.Pos)
	for _, b := range f.Blocks {
		w.labels[b] = new(asm.Label)
		for _, phi := range b.Phis {
			w.incoming[phi] = out.NewReg()
		}
	}
	return w
}

// write writes the whole function. Its Param values must all be in the entry block.
func (w *writer) write() {
	if w.source.Entry {
		w.Entry()
	}
	params := make([]asm.Reg, w.source.Params)
	for i := range params {
		params[i] = w.NewReg()
	}
	for _, v := range w.blocks[0].Values {
		if v.Op == ir.Param {
			w.regs[v.ID] = params[v.Int]
		}
	}
	w.Params(params)
	for _, b := range w.blocks {
		w.writeBlock(b)
	}
}

// reg returns the register that holds v. If v is a constant that is in no register yet, reg emits code to build it.
func (w *writer) reg(v *ir.Value) asm.Reg {
	if v.IsConstant() {
		if w.constants[v] == noReg {
			w.constants[v] = w.NewReg()
			w.makeConstant(w.constants[v], v)
		}
		return w.constants[v]
	}
	if w.regs[v.ID] == noReg {
		w.regs[v.ID] = w.NewReg()
	}
	return w.regs[v.ID]
}

// assign emits code that copies v to the register dst, or builds v there if v is a constant.
func (w *writer) assign(dst asm.Reg, v *ir.Value) {
	if v.IsConstant() {
		w.makeConstant(dst, v)
	} else {
		w.Move(dst, w.reg(v))
	}
}

// passedRegs returns the registers of a call's arguments or a return's results. Each constant is built afresh in a
// register of its own.
func (w *writer) passedRegs(values []*ir.Value) []asm.Reg {
	var regs []asm.Reg
	for _, v := range values {
		clear(w.constants)
		regs = append(regs, w.reg(v))
	}
	return regs
}

// writeBlock writes b's label, its phis, its values and its terminator.
func (w *writer) writeBlock(b *ir.Block) {
	w.Begin(w.labels[b], b.Frequency)
	w.At(b.Pos)
	clear(w.constants)
	for _, phi := range b.Phis {
		w.Move(w.reg(phi), w.incoming[phi])
	}
	for _, v := range withStepsLast(b, branchKept) {
		w.writeValue(v)
	}
	w.At(b.Pos)
	w.writeTerminator(b)
}

// writeEdge writes the moves for the edge from b to succ: each phi of succ gets its argument in its incoming register.
func (w *writer) writeEdge(b, succ *ir.Block) {
	for _, phi := range succ.Phis {
		w.assign(w.incoming[phi], phi.ArgFrom(b))
	}
}

// writeValue writes the code for v, if it has any of its own. The passes must have turned every computation
// into SPU instructions.
func (w *writer) writeValue(v *ir.Value) {
	w.At(v.Pos)
	switch {
	case v.Op == ir.Param || v.Op == ir.Result || v.Op == ir.Trips:
		// These have no code of their own: write, writeCall and writeTerminator deal with them.
	case v.Op == ir.Call:
		w.writeCall(v)
	case !v.IsInstruction():
		panic("emit: " + v.Op.String() + " is not an instruction")
	case v.Inst == isa.Stop:
		function := int(v.Int)
		arguments := v.Args[0].Object.Symbol
		w.LibraryCall(abi.C99Stop, function, arguments)
	case v.Inst == ir.NoInst: // a constant that placeConstants has hoisted
		w.makeConstant(w.reg(v), v.Args[0])
	default:
		w.writeInstruction(v)
	}
}

// writeInstruction writes an SPU instruction. The arguments of v are the registers that it reads, in the order RT, RA,
// RB, RC, as the SPU's manual names the register fields. RT is usually only the target, but a store reads it, and some
// instructions both read it and overwrite it.
func (w *writer) writeInstruction(v *ir.Value) {
	in := asm.Instruction{Op: v.Inst, Imm: int(v.Int), Access: v.Access, Fault: v.Fault}
	if v.Object != nil {
		in.Symbol = v.Object.Symbol
	}
	form := v.Inst.Info().Form
	args := v.Args
	if form.ReadsRT && !form.WritesRT {
		in.RT = w.reg(args[0])
	}
	if form.ReadsRT {
		args = args[1:]
	}
	operands := []*asm.Reg{&in.RA, &in.RB, &in.RC}
	for i, arg := range args {
		*operands[i] = w.reg(arg)
	}
	if form.WritesRT {
		in.RT = w.reg(v)
	}
	if form.ReadsRT && form.WritesRT {
		w.assign(in.RT, v.Args[0]) // the instruction overwrites this copy, and the argument survives
	}
	w.Emit(in)
}

// writeCall writes a call. Its Result values must be in the same block; a result that has none gets a register that
// nothing reads.
func (w *writer) writeCall(v *ir.Value) {
	callee, args := v.Args[0], v.Args[1:]
	numResults := v.Int
	call := asm.Call{Args: w.passedRegs(args), Results: make([]asm.Reg, numResults), Hint: asm.NearHint}
	if callee.Func != nil {
		call.Symbol = &callee.Func.Symbol
	} else {
		call.Address = w.reg(callee)
	}
	for i := range call.Results {
		call.Results[i] = w.NewReg()
	}
	for _, result := range v.Block.Values {
		if result.Op == ir.Result && result.Args[0] == v {
			call.Results[result.Int] = w.reg(result)
		}
	}
	w.Call(call)
	clear(w.constants)
}

// writeTerminator writes a block's return or its branches, with the moves for its successors' phis.
func (w *writer) writeTerminator(b *ir.Block) {
	switch {
	case b.Halts:
		w.Jump(w.labels[b], asm.NoHint) // loops here, since the SPU may run on a little after a halt
		return
	case b.Returns():
		w.Return(w.passedRegs(b.Controls), asm.NearHint)
		return
	}
	last := b.Succs[0] // the successor that is reached if no conditional branch is taken
	if b.EndsInBranch() {
		target := w.writeBranch(b)
		last = b.Other(target)
	}
	w.writeEdge(b, last)
	tripsIndex := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Trips })
	if tripsIndex >= 0 { // b is the preheader of a loop that countTrips has prepared
		w.writePipelined(last, b.Values[tripsIndex].Args[0])
	}
	if last != w.next(b) {
		const alwaysTaken = 1.0 // a probability
		w.Jump(w.labels[last], w.hint(b, last, alwaysTaken))
	}
}

// writeBranch writes the conditional branch of b, which has two successors, and returns the branch's target. That is
// the successor that is not placed next or, if neither is placed next, the likelier one.
func (w *writer) writeBranch(b *ir.Block) (target *ir.Block) {
	ifTrue, ifFalse := b.Succs[0], b.Succs[1]
	next := w.next(b)
	switch {
	case next == ifTrue || next == ifFalse:
		target = b.Other(next)
	case b.Probability(ifTrue) < ir.EvenOdds:
		target = ifFalse
	default:
		target = ifTrue
	}
	op := isa.Brnz // branch if not zero
	if target == ifFalse {
		op = isa.Brz
	}
	probability := b.Probability(target)
	w.writeEdge(b, target)
	condition := w.reg(b.Controls[0])
	hint := w.hint(b, target, probability)
	w.Branch(op, condition, w.labels[target], probability, hint)
	return target
}
