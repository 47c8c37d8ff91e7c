package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A writer gives a function's instructions to the builder.
//
// Each phi has two registers: its own, and one to which its predecessors move their arguments. That is right however
// the edges lie, and the builder merges the registers wherever it can.
type writer struct {
	*asm.Function
	*layout
	source   *ir.Func
	pool     pool
	labels   map[*ir.Block]*asm.Label
	regs     []asm.Reg             // by ID
	incoming map[*ir.Value]asm.Reg // for each phi, the register to which its predecessors move
	// constants are those that the present block has made since its last call.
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

// reg returns the register of a value. If that is a constant, it may have to make it first.
func (w *writer) reg(v *ir.Value) asm.Reg {
	if v.IsConstant() {
		if w.constants[v] == 0 {
			w.constants[v] = w.NewReg()
			w.makeConstant(w.constants[v], v)
		}
		return w.constants[v]
	}
	if w.regs[v.ID] == 0 {
		w.regs[v.ID] = w.NewReg()
	}
	return w.regs[v.ID]
}

// assign puts a value in a register.
func (w *writer) assign(dst asm.Reg, v *ir.Value) {
	if v.IsConstant() {
		w.makeConstant(dst, v)
	} else {
		w.Move(dst, w.reg(v))
	}
}

// passed returns registers for the arguments or the results of a call. A constant gets its own.
func (w *writer) passed(values []*ir.Value) []asm.Reg {
	var regs []asm.Reg
	for _, v := range values {
		clear(w.constants)
		regs = append(regs, w.reg(v))
	}
	return regs
}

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
	w.writeEnding(b)
}

// enter gives the phis of a successor their arguments.
func (w *writer) enter(from, to *ir.Block) {
	for _, phi := range to.Phis {
		w.assign(w.incoming[phi], phi.Args[to.PredIndex(from)])
	}
}

// What becomes of a latch's branch, for withStepsLast.
const (
	branchKept    = false
	branchOmitted = true
)

// withStepsLast orders a block's values so that the next value of a loop's variable is computed as late as it can be.
// It can then take the variable's own register. Where that would hold up the branch, it is done only if the branch is
// to be left out.
func withStepsLast(b *ir.Block, withoutBranch bool) []*ir.Value {
	if b.Loop == nil || b.Loop.Latch != b {
		return b.Values
	}
	late := map[*ir.Value]bool{}
	for _, phi := range b.Loop.Header.Phis {
		next := b.Loop.Next(phi)
		isStep := next.Block == b && next.IsPure() && slices.Contains(next.Args, phi)
		if isStep && (withoutBranch || !delaysBranch(b, phi, next)) {
			late[next] = true
		}
	}
	if len(b.Succs) == 2 && b.Controls[0].Block == b && b.Controls[0].IsPure() {
		late[b.Controls[0]] = true
	}
	return postpone(b.Values, late)
}

// postpone orders values so that each of the late ones comes just before its first use, or else at the end.
func postpone(values []*ir.Value, late map[*ir.Value]bool) []*ir.Value {
	var order []*ir.Value
	var add func(*ir.Value)
	add = func(v *ir.Value) {
		delete(late, v)
		for _, arg := range v.Args {
			if late[arg] {
				add(arg)
			}
		}
		order = append(order, v)
	}
	var postponed []*ir.Value
	for _, v := range values {
		if late[v] {
			postponed = append(postponed, v)
		} else {
			add(v)
		}
	}
	for _, v := range postponed {
		if late[v] {
			add(v)
		}
	}
	return order
}

// delaysBranch reports whether a latch's branch needs the next value of a variable while a store still needs the old.
func delaysBranch(latch *ir.Block, phi, next *ir.Value) bool {
	stores := func(v *ir.Value) bool { return v.Access != nil && v.HasEffect() && slices.Contains(v.Args, phi) }
	tested := len(latch.Succs) == 2 && (latch.Controls[0] == next || slices.Contains(latch.Controls[0].Args, next))
	return tested && slices.ContainsFunc(latch.Values, stores)
}

func (w *writer) writeValue(v *ir.Value) {
	const libraryCall = 0x2100 // the stop code for C99's functions
	w.At(v.Pos)
	switch {
	case v.Op == ir.Param || v.Op == ir.Result || v.Op == ir.Trips: // these are written with the entry, call or loop
	case v.Op == ir.Call:
		w.writeCall(v)
	case v.Op != ir.Machine && v.Op != ir.System:
		panic("emit: " + v.Op.String() + " is not an instruction")
	case v.Inst == isa.Stop:
		w.LibraryCall(libraryCall, int(v.Int), v.Args[0].Object.Symbol)
	case v.Inst == 0: // from placeConstants
		w.makeConstant(w.reg(v), v.Args[0])
	default:
		w.writeInstruction(v)
	}
}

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
		w.assign(in.RT, v.Args[0])
	}
	w.Emit(in)
}

func (w *writer) writeCall(v *ir.Value) {
	call := asm.Call{Args: w.passed(v.Args[1:]), Results: make([]asm.Reg, v.Int), Hint: asm.NearHint}
	if callee := v.Args[0].Func; callee != nil {
		call.Symbol = &callee.Symbol
	} else {
		call.Address = w.reg(v.Args[0])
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

// writeEnding writes a block's return or its branches, with the moves for its successors' phis.
func (w *writer) writeEnding(b *ir.Block) {
	switch {
	case b.Halts:
		w.Jump(w.labels[b], asm.NoHint) // to itself, since the chip may run on a little after a halt
		return
	case b.Returns():
		w.Return(w.passed(b.Controls), asm.NearHint)
		return
	}
	last := b.Succs[0] // where it goes if no conditional branch is taken
	next := w.next(b)
	if len(b.Succs) == 2 {
		// The conditional branch goes to the side that does not follow, or else to the likelier.
		target := b.Succs[0]
		op := isa.Brnz
		if target == next || (b.Succs[1] != next && b.Taken < ir.EvenOdds) {
			target = b.Succs[1]
			op = isa.Brz
		}
		taken := b.Probability(target)
		w.enter(b, target)
		w.Branch(op, w.reg(b.Controls[0]), w.labels[target], taken, w.hint(b, target, taken))
		last = b.Other(target)
	}
	w.enter(b, last)
	trips := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Trips })
	if trips >= 0 {
		w.writePipelined(last, b.Values[trips].Args[0])
	}
	if last != next {
		w.Jump(w.labels[last], w.hint(b, last, 1))
	}
}
