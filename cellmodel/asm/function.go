package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// MaxParams is the most registers in which a function takes its parameters, or leaves its results. The limit is a
// choice. These registers are fixed and cannot be spilled, so at a call each leaves one fewer for other values.
const MaxParams = 40

// A Function adds instructions to a function of a [Module]. A register may be written any number of times.
type Function struct {
	*program
	builder   *Builder
	at        *site    // the source line of the instructions that are being added
	recording bool     // the instructions being added are the body of a pipelined loop, so they must stay in one block
	outOfLine []*Label // blocks that finish moves to the end of the function, off the usual path
	// dataDependent and branchesOnData become the [Routine] fields of those names. They are set only in an entry.
	dataDependent, branchesOnData bool
	// clobbers is one more than the highest real register that a call of the function may write. Define sets it.
	clobbers int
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

// add appends an instruction to the current block, with the current source line.
func (f *Function) add(in inst) {
	in.site = f.at
	block := f.current()
	block.insts = append(block.insts, in)
}

// An Instruction is a machine instruction on virtual registers, for [Function.Emit]. It must not be a branch. Operands
// that its form lacks are zero.
type Instruction struct {
	Op             isa.Op
	RT, RA, RB, RC Reg
	Imm            int
	// Symbol, if set, is a symbol whose address is added to Imm. Only ila, lqr and stqr take one.
	Symbol *Symbol
	// Access describes a load or a store. It is nil in a load of a constant.
	Access Access
	// Fault says what has gone wrong if this halt fires. Computations and loads may be moved past such a halt.
	Fault string
}

// An Access describes the memory that a load or a store touches. It is the compiler's alias analysis, from which the
// scheduler learns which loads and stores must keep their order.
type Access interface {
	// Conflicts reports whether this access and a later access must keep their order. At least one of the two is a
	// store. If sameTrip is false, the later access belongs to a later trip of a pipelined loop, up to [MaxOverlap]
	// trips on.
	Conflicts(later Access, sameTrip bool) bool
}

// Emit adds an instruction.
func (f *Function) Emit(in Instruction) {
	// The time to schedule a block grows as the square of its length, so a long one is cut. The limit is a choice,
	// which trades that time against the overlap that is lost at each cut.
	const longestBlock = 600 // instructions
	if len(f.current().insts) >= longestBlock && !f.recording {
		f.continueBlock()
	}
	f.add(inst{
		op: in.Op, rt: in.RT, ra: in.RA, rb: in.RB, rc: in.RC, imm: in.Imm,
		symbol: in.Symbol, access: in.Access, fault: in.Fault,
	})
}

// Move copies src to dst. The copy is deleted if the two registers can be coalesced.
func (f *Function) Move(dst, src Reg) {
	if dst != src {
		f.add(inst{op: isa.Ori, rt: dst, ra: src, move: true})
	}
}

// Params copies the function's incoming parameters to the given registers. Call it before adding any instruction.
func (f *Function) Params(params []Reg) {
	f.frame.start = f.at
	f.link = f.NewReg()
	f.Move(f.link, f.realReg(abi.LinkRegister))
	f.args = f.argumentRegs(len(params))
	for i, r := range params {
		f.Move(r, f.args[i])
	}
}

// Entry marks the function as one that is called from outside the module. Call it before Return. Such a function has at
// most [MaxArgs] parameters and one result.
func (f *Function) Entry() { f.frame.entry = true }

// Locals reserves size bytes for local variables in the stack frame, and sets dst to the address of the byte at offset
// among them. The size is a multiple of 16, and must be the same in every call for one function.
func (f *Function) Locals(dst Reg, size, offset int) {
	f.frame.locals = size
	f.add(inst{op: isa.Ai, rt: dst, ra: f.realReg(abi.StackRegister), imm: offset, localAddress: true})
}

// argumentRegs returns the n virtual registers that are fixed to $3 onwards.
func (f *Function) argumentRegs(n int) []Reg {
	regs := make([]Reg, n)
	for i := range regs {
		regs[i] = f.realReg(abi.FirstArgument + i)
	}
	return regs
}

// pass copies arguments or results to $3 onwards, as the calling convention requires, and returns those registers.
func (f *Function) pass(values []Reg) []Reg {
	regs := f.argumentRegs(len(values))
	for i, r := range values {
		f.Move(regs[i], r)
	}
	return regs
}

// A Hint says whether a branch gets a branch hint, and where the hint goes. The SPU predicts that a branch is not
// taken, unless a hint instruction has named the branch and its target in advance.
type Hint uint8

const (
	// NoHint gives the branch no hint, so the branch is mispredicted whenever it is taken.
	NoHint Hint = iota
	// NearHint puts a hint shortly before the branch.
	NearHint
	// LoopHint is for a branch back to the top of a loop. If it can, the hint goes before the loop, and then runs only
	// once. The SPU remembers one hint at a time, so no other branch in the loop may have a hint.
	LoopHint
)

// Begin starts the block at a label. Frequency is how many times the block is expected to run in one call of the
// function.
func (f *Function) Begin(l *Label, frequency float64) {
	l.frequency = frequency
	f.builder.Place(l)
}

// continueBlock starts the block into which the current one falls.
func (f *Function) continueBlock() {
	f.Begin(new(Label), f.current().fallThroughFrequency())
}

// These are the values of Label.taken for the branches that have no condition.
const (
	alwaysLeaves = 1.0 // a jump or a return
	comesBack    = 0.0 // a call, after which the next block runs
)

// endBlock adds a branch that is taken with the given probability. If control can fall through the branch, endBlock
// also starts the next block.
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

// Jump branches to a label. After Jump, as after Return, the next instruction needs a new block from Begin.
func (f *Function) Jump(to *Label, hint Hint) {
	f.endBlock(inst{op: isa.Br, target: to}, alwaysLeaves, hint)
}

// Branch adds a conditional branch, such as brz. Taken is the probability that the branch is taken.
func (f *Function) Branch(op isa.Op, condition Reg, to *Label, taken float64, hint Hint) {
	f.endBlock(inst{op: op, rt: condition, target: to}, taken, hint)
}

// Return ends a call of the function.
func (f *Function) Return(results []Reg, hint Hint) {
	if f.frame.entry && len(results) > 0 {
		// The result leaves in $3, which also holds the first argument. It passes through a virtual register of its
		// own, so that dependsOnData can tell the two apart.
		if f.result == noReg {
			f.result = f.NewReg()
		}
		f.Move(f.result, results[0])
		results = []Reg{f.result}
	}
	passed := f.pass(results)
	f.endBlock(inst{op: isa.Bi, ra: f.link, passes: passed}, alwaysLeaves, hint)
}

// A Call describes a call of a function. The callee is Symbol, or if that is nil, the function whose address is in the
// register Address.
type Call struct {
	Symbol  *Symbol
	Address Reg
	Args    []Reg
	Results []Reg // the registers that receive the callee's results
	Hint    Hint
}

// Call calls a function of the module.
func (f *Function) Call(c Call) {
	in := inst{op: isa.Bisl, ra: c.Address, clobbers: isa.NumRegs}
	if c.Symbol != nil {
		in = inst{op: isa.Brsl, symbol: c.Symbol, clobbers: c.Symbol.Clobbers()}
	}
	calleeIsDefined := c.Symbol != nil && c.Symbol.function != nil
	if calleeIsDefined {
		callee := c.Symbol.function
		f.frame.calleeDepth = max(f.frame.calleeDepth, callee.frame.depth())
	} else {
		f.frame.mayRecurse = true
	}
	in.passes = f.pass(c.Args)
	in.returns = f.argumentRegs(len(c.Results))
	f.endBlock(in, comesBack, c.Hint)
	for i, r := range c.Results {
		f.Move(r, in.returns[i])
	}
}

// LibraryCall asks the PPE, the Cell's general-purpose core, for a service of the C library. It emits a stop
// instruction with the given stop code, followed by a word of data that holds the service's number and the address of
// args.
func (f *Function) LibraryCall(code, service int, args *Symbol) {
	f.add(inst{op: isa.Stop, imm: code, service: service, symbol: args})
}

// finish puts the blocks in their final order, removes dead code, and finds out what an entry's time depends on.
func (f *Function) finish() {
	f.blocks = append(f.blocks, f.outOfLine...)
	f.removeDeadCode()
	// Every argument counts as a shape, on which the time may depend, unless findShapes shows otherwise.
	f.shapes = slices.Repeat([]bool{true}, len(f.args))
	if f.frame.entry {
		f.findShapes()
	}
}
