package spu

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A translator writes the host code of one block.
type translator struct {
	emitter
	core  *Core
	block *block
	transaction
	patterns map[value]pattern
	exits    []exitJump
}

// A transaction is a run of steps that take effect together or not at all.
type transaction struct {
	first    int // step
	regs     [isa.NumRegs]value
	written  [isa.NumRegs]bool
	stores   int
	doubted  bool // rDoubt is in use
	extremes extremes
	mode     mode // zero if not known
	hint     *sum // the target of the last hint
	pointers [len(rPointers)]pointer
	accesses int // to the local store
}

// An exitJump hands the block over to the interpreter.
type exitJump struct {
	jump         x86.Forward
	step, stores int
}

// No block needs more room than this.
const (
	maxBlockCode = 512 * maxBlock // bytes
	maxBlockPool = 4 * maxBlock   // quadwords
)

// translate makes a block's entry point, or reports that the host does not
// allow it.
func (c *Core) translate(b *block) bool {
	if c.native == nil {
		if c.native = newNative(c.Pipeline.timing); c.native == nil {
			return false
		}
	}
	n := c.native
	if n.top > codeSize-maxBlockCode || n.pooled > poolSize-maxBlockPool {
		c.forgetTranslations()
	}
	t := translator{core: c, block: b, patterns: map[value]pattern{}}
	t.native, t.Origin, t.constants = n, (n.top+15)&^15, map[Quad]value{}
	t.Code, t.values, t.uses = make([]byte, 0, 64*len(b.steps)), make([]valueInfo, 0, 4*len(b.steps)), make([]value, 0, 8*len(b.steps))
	b.index, n.translated = uint32(len(n.translated)), append(n.translated, b.text)
	t.run(true)
	t.run(false)
	n.top, b.offset = t.Here(), uint32(t.Origin)
	return n.memory.Install(&t.Assembler) == nil
}

func (t *translator) run(rehearsal bool) {
	t.begin(rehearsal)
	t.open(0)
	t.exits = t.exits[:0]
	for i := range t.block.steps {
		s := &t.block.steps[i]
		if s.Op.Info().Class != isa.Single {
			for _, r := range s.sources {
				t.settle(r)
			}
		}
		switch s.flow {
		case isa.Compute:
			if s.target != noTarget && !t.compute(s) {
				t.assist(i)
			}
		case isa.Load:
			t.loadQuad(s)
		case isa.Store:
			t.storeQuad(s)
		case isa.Hint:
			if s.Flags != isa.Prefetch {
				t.hint = new(t.address(s))
			}
		}
	}
	t.finish(t.block.last())
	for _, exit := range t.exits {
		t.Land(exit.jump)
		t.Set(rWhere.Direct(), placeOf(t.block, exit.step))
		t.Set(rNext.Direct(), uint32(exit.stores))
		t.Jump(x86.Always, t.native.stubs.leave[handOver])
	}
}

// open starts a transaction, with nothing in the host's registers.
func (t *translator) open(step int) {
	t.transaction = transaction{first: step}
	clear(t.constants)
	clear(t.patterns)
}

// doubt makes the transaction fail if an operand is not zero.
func (t *translator) doubt(size x86.IntOp, o x86.Operand) {
	if !t.doubted {
		t.Int(x86.Xor, rDoubt, rDoubt.Direct())
	}
	t.Int(x86.Or|size, rDoubt, o)
	t.doubted = true
}

// verify hands the transaction over if it is in doubt. After it, the
// transaction must commit.
func (t *translator) verify() {
	if t.doubtExtremes(); t.doubted {
		t.Int(x86.Test, rDoubt, rDoubt.Direct())
		t.exits = append(t.exits, exitJump{t.Skip(x86.NotEqual), t.first, t.stores})
	}
	if t.hint != nil {
		t.target(*t.hint)
		t.Int(x86.Store, rNext, hintTarget)
	}
}

// commit writes the results to the core, which ends the life of every value.
// It changes no general register.
func (t *translator) commit() {
	var written []uint8
	for r := range uint8(isa.NumRegs) {
		if t.written[r] {
			written = append(written, r)
		}
	}
	// The newest are likeliest to be in host registers, and make room for the rest.
	slices.SortFunc(written, func(x, y uint8) int { return cmp.Compare(t.regs[y], t.regs[x]) })
	for _, r := range written {
		t.settle(r)
		t.store(registerHome(uintptr(r)), t.regs[r])
	}
}

// assist has the interpreter compute one step, between two transactions.
func (t *translator) assist(step int) {
	const setAndJump = 10 // bytes
	t.verify()
	t.commit()
	t.Set(rWhere.Direct(), placeOf(t.block, step))
	t.Set(rNext.Direct(), uint32(t.Here()+setAndJump))
	t.Jump(x86.Always, t.native.stubs.leave[assist])
	t.open(step + 1)
}

func registerHome(r uintptr) x86.Operand { return inCore(unsafe.Offsetof(Core{}.Reg) + 16*r) }

// read returns the value of one of a step's operands.
func (t *translator) read(s *step, q *Quad) value {
	switch q {
	case &s.imm, &nothing:
		return t.constant(*q)
	case &t.core.fpscr:
		return none
	}
	r := (uintptr(unsafe.Pointer(q)) - uintptr(unsafe.Pointer(&t.core.Reg))) / 16
	if t.regs[r] == none {
		t.regs[r] = t.define(valueInfo{home: registerHome(r), hasHome: true})
	}
	return t.regs[r]
}

// write makes v the step's result. Its home must not be an SPU register.
func (t *translator) write(s *step, v value) { t.regs[s.RT], t.written[s.RT] = v, true }

// compute translates a computation, if it can.
func (t *translator) compute(s *step) bool {
	in := operands{t: t.read(s, s.t), a: t.read(s, s.a), b: t.read(s, s.b), c: t.read(s, s.c)}
	v := t.fold(s, in)
	if recipe := recipes[s.as]; v == none && recipe != nil {
		v = recipe(t, in)
	}
	if v != none {
		t.write(s, v)
	}
	return v != none
}

// fold has the interpreter compute a step whose sources are all known.
func (t *translator) fold(s *step, in operands) value {
	for _, r := range s.sources {
		if r != noSource && !t.values[t.regs[r]].known {
			return none
		}
	}
	if in.c == none {
		return none // it depends on the rounding mode
	}
	q := [...]Quad{t.values[in.t].quad, t.values[in.a].quad, t.values[in.b].quad, t.values[in.c].quad}
	s.compute(&q[0], &q[1], &q[2], &q[3])
	return t.constant(q[0])
}

// notTaken says, for each conditional branch, how much of the preferred slot to
// compare with zero, and which result means that it is not taken.
var notTaken = map[isa.Op]struct {
	size x86.IntOp
	cond x86.Cond
}{
	isa.Brnz: {0, x86.Equal}, isa.Brz: {0, x86.NotEqual}, isa.Brhnz: {x86.Half, x86.Equal}, isa.Brhz: {x86.Half, x86.NotEqual},
	isa.Binz: {0, x86.Equal}, isa.Biz: {0, x86.NotEqual}, isa.Bihnz: {x86.Half, x86.Equal}, isa.Bihz: {x86.Half, x86.NotEqual},
}

// leftToInterpreter reports whether a block's last step is not translated.
// Compilers put heqi in every division.
func leftToInterpreter(s *step) bool {
	return s.flow == isa.System && s.as != isa.Heq || s.Op == isa.Iret || s.Op == isa.Bisled
}

// finish ends the block, whose last step is s.
func (t *translator) finish(s *step) {
	next := t.block.address(len(t.block.steps)) & t.core.limit
	t.verify()
	switch {
	case leftToInterpreter(s):
		t.commit()
		t.end(stoppedShort, t.core.limit+1)
	case s.as == isa.Heq:
		t.load(x86.AX, t.sumOf(t.read(s, s.a)))
		t.load(x86.CX, t.sumOf(t.read(s, s.b)))
		t.commit()
		t.Int(x86.Cmp, x86.CX, ax)
		t.exits = append(t.exits, exitJump{jump: t.Skip(x86.Equal), step: len(t.block.steps) - 1})
		t.end(fellThrough, next)
	case s.flow == isa.Jump:
		if t.target(t.address(s)); s.target != noTarget {
			t.write(s, t.constant(Scalar(next)))
		}
		t.commit()
		t.branch()
	case s.flow == isa.Conditional:
		test := notTaken[s.Op]
		t.target(t.address(s))
		t.load(x86.AX, t.sumOf(t.read(s, s.t)))
		t.commit()
		t.Int(x86.Test|test.size, x86.AX, ax)
		skip := t.Skip(test.cond)
		t.branch()
		t.Land(skip)
		t.end(fellThrough, next)
	default:
		t.commit()
		t.end(fellThrough, next)
	}
}

// branch ends the block with a branch that is taken, to rNext.
func (t *translator) branch() {
	t.Set(rWhere.Direct(), uint32(siteOf(t.block, taken)))
	t.Set(ax, uint32(siteOf(t.block, takenToHint)))
	t.Int(x86.Cmp, rNext, hintTarget)
	t.Int(x86.Cmove, rWhere, ax)
	t.pass()
}

func (t *translator) end(o outcome, next uint32) {
	t.Set(rWhere.Direct(), uint32(siteOf(t.block, o)))
	t.Set(rNext.Direct(), next)
	t.pass()
}

func (t *translator) pass() {
	hashPassage(&t.Assembler)
	t.native.stubs.pass(&t.Assembler, t.native.stubs.search)
}
