package asm

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// MaxParams is the most registers in which a function takes its parameters, or leaves its results.
const MaxParams = 40

// A Function adds instructions to a function of a [Module]. A register may be written any number of times.
type Function struct {
	*program
	builder   *Builder
	at        *site    // of the instructions that are being added
	recording bool     // the instructions are the body of a pipelined loop
	outOfLine []*Label // blocks that go after all others
	// These two are as in a [Routine], for an entry.
	dataDependent, branchesOnData bool
	clobbers                      int // once it is defined, a number above every real register that a call of it writes
}

func (m *Module) newFunction(name string, e effort) *Function {
	b := newBuilder(name, e)
	b.timing = m.Timing
	b.frame = &frame{module: m, slots: map[Reg]spillSlot{}}
	b.current().frequency = 1
	return &Function{program: b.program, builder: b}
}

// At gives the source line of the instructions that follow.
func (f *Function) At(line Position) {
	if f.at.position() != line {
		f.at = &site{source: line}
	}
}

// NewReg returns a register that nothing has written.
func (f *Function) NewReg() Reg { return f.newReg(f.at, anyRegister) }

func (f *Function) add(in inst) {
	in.site = f.at
	block := f.current()
	block.insts = append(block.insts, in)
}

// An Instruction is one that does not branch. Operands that its form lacks are zero.
type Instruction struct {
	Op             isa.Op
	RT, RA, RB, RC Reg
	Imm            int
	// Symbol is added to Imm, in ila, lqr and stqr.
	Symbol *Symbol
	// Access describes a load or a store. It is nil in a load of a constant.
	Access Access
	// Fault says what has gone wrong if this halt fires. Computations and loads may be moved past such a halt.
	Fault string
}

// An Access knows which loads and stores must keep their order.
type Access interface {
	// Conflicts reports whether this access and a later one, at least one of them a store, may not change places. The
	// later one is in the same trip of any loop, or else up to [MaxOverlap] trips after.
	Conflicts(later Access, sameTrip bool) bool
}

// Emit adds an instruction.
func (f *Function) Emit(in Instruction) {
	const longestBlock = 600 // instructions; scheduling takes time in the square of that
	if len(f.current().insts) >= longestBlock && !f.recording {
		f.continueBlock()
	}
	f.add(inst{
		op: in.Op, rt: in.RT, ra: in.RA, rb: in.RB, rc: in.RC, imm: in.Imm,
		symbol: in.Symbol, access: in.Access, fault: in.Fault,
	})
}

// Move copies a register. It costs nothing if the two can be one.
func (f *Function) Move(dst, src Reg) {
	if dst != src {
		f.add(inst{op: isa.Ori, rt: dst, ra: src, move: true})
	}
}

// Params comes first in every function, and writes its parameters to registers.
func (f *Function) Params(params []Reg) {
	f.frame.start = f.at
	f.link = f.NewReg()
	f.Move(f.link, f.realReg(linkRegister))
	f.args = f.argumentRegs(len(params))
	for i, r := range params {
		f.Move(r, f.args[i])
	}
}

// Entry marks the function as one that is called from outside the module. It has one result at most.
func (f *Function) Entry() { f.frame.entry = true }

// Locals reserves a multiple of 16 bytes in the stack frame, and writes the address of one of them to a register. It
// may be called again with the same size.
func (f *Function) Locals(dst Reg, size, offset int) {
	f.frame.locals = size
	f.add(inst{op: isa.Ai, rt: dst, ra: f.realReg(stackRegister), imm: offset, findsLocals: true})
}

// argumentRegs returns the registers that stand for $3 onwards.
func (f *Function) argumentRegs(n int) []Reg {
	regs := make([]Reg, n)
	for i := range regs {
		regs[i] = f.realReg(firstArg + i)
	}
	return regs
}

// pass moves values to the registers in which they cross a call or a return.
func (f *Function) pass(values []Reg) []Reg {
	regs := f.argumentRegs(len(values))
	for i, r := range values {
		f.Move(regs[i], r)
	}
	return regs
}

// A Hint says whether a branch is announced, and where.
type Hint uint8

const (
	// NoHint leaves the branch unannounced, so it costs a miss when it is taken.
	NoHint Hint = iota
	// NearHint is a little before the branch.
	NearHint
	// LoopHint is for a branch back to the top of a loop. It goes in the block before the top, and runs once, so no
	// other branch of the loop may have a hint.
	LoopHint
)

// Begin starts a block, which is expected to run a number of times for each call of the function.
func (f *Function) Begin(l *Label, frequency float64) {
	l.frequency = frequency
	f.builder.Place(l)
}

// continueBlock starts the block into which the current one falls.
func (f *Function) continueBlock() {
	f.Begin(new(Label), f.current().fallThroughFrequency())
}

// endBlock adds a branch, which is taken with some probability, and starts the block that it may fall into.
func (f *Function) endBlock(in inst, taken float64, hint Hint) {
	f.add(in)
	block := f.current()
	block.taken = taken
	block.likely = hint != NoHint
	block.hintsLoop = hint == LoopHint
	if in.target != nil {
		in.target.targeted = true
	}
	if block.fallsThrough() {
		f.continueBlock()
	}
}

// Jump branches to a label. Begin must come next, as it must after Return.
func (f *Function) Jump(to *Label, hint Hint) { f.endBlock(inst{op: isa.Br, target: to}, 1, hint) }

// Branch adds a conditional branch, such as brz, which is taken with some probability.
func (f *Function) Branch(op isa.Op, condition Reg, to *Label, taken float64, hint Hint) {
	f.endBlock(inst{op: op, rt: condition, target: to}, taken, hint)
}

// Return ends a call of the function.
func (f *Function) Return(results []Reg, hint Hint) {
	if f.frame.entry && len(results) > 0 {
		// The argument registers are written too, so the result gets one of its own, to tell what it depends on.
		f.result = cmp.Or(f.result, f.NewReg())
		f.Move(f.result, results[0])
		results = []Reg{f.result}
	}
	f.endBlock(inst{op: isa.Bi, ra: f.link, passes: f.pass(results)}, 1, hint)
}

// A Call is that of a function, given by its symbol or else by its address.
type Call struct {
	Symbol  *Symbol
	Address Reg
	Args    []Reg
	Results []Reg // to be written
	Hint    Hint
}

// Call calls a function of the module.
func (f *Function) Call(c Call) {
	in := inst{op: isa.Brsl, symbol: c.Symbol, clobbers: isa.NumRegs}
	if c.Symbol == nil {
		in.op = isa.Bisl
		in.ra = c.Address
	}
	if c.Symbol != nil && c.Symbol.function != nil {
		callee := c.Symbol.function
		in.clobbers = callee.clobbers
		f.frame.calleeDepth = max(f.frame.calleeDepth, callee.frame.depth())
	} else {
		f.frame.recurses = true
	}
	in.passes = f.pass(c.Args)
	in.returns = f.argumentRegs(len(c.Results))
	f.endBlock(in, 0, c.Hint)
	for i, r := range c.Results {
		f.Move(r, in.returns[i])
	}
}

// LibraryCall stops with a code that asks the PPE for a service. The word after the stop has the service's number and
// the address of its arguments.
func (f *Function) LibraryCall(code, service int, args *Symbol) {
	both := (service << serviceShift) | code // the layout parts them again, into the two words
	f.add(inst{op: isa.Stop, imm: both, symbol: args})
}

// serviceShift is the position of the service's number in the word after a library call's stop, above the address.
const serviceShift = 24

// finish puts the blocks in their final order, and finds out what the function's time depends on.
func (f *Function) finish() {
	f.blocks = append(f.blocks, f.outOfLine...)
	f.removeDeadCode()
	f.shapes = slices.Repeat([]bool{true}, len(f.args))
	if !f.frame.entry {
		return
	}
	// Each argument is tried as plain data. It is a shape if the function then depends on data, and did not before.
	varies := func() bool { return f.makesCalls() || f.dependsOnData(f.result) }
	f.dataDependent = varies()
	for i := range f.shapes {
		f.shapes[i] = false
		if !f.dataDependent && varies() {
			f.shapes[i] = true
		}
	}
	f.branchesOnData = f.makesCalls() || f.dependsOnData(0)
}
