package spu

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A translator writes the host code of one block.
type translator struct {
	emitter
	core  *Core
	block *block
	index int // of the step in hand

	regs     [isa.NumRegs]value
	patterns map[value]pattern
	mode     mode // zero if not known
	exits    []handOverJump
}

type handOverJump struct {
	jump x86.Forward
	step int
}

// No block needs more room than this.
const (
	maxBlockCode = 512 * maxBlock // bytes
	maxBlockPool = 16 * maxBlock  // quadwords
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
	t.run(true)
	t.run(false)
	n.top, n.entries[b.pc/4], n.starts = t.Here(), uint32(t.Origin), append(n.starts, b.pc)
	return n.memory.Install(&t.Assembler) == nil
}

func (t *translator) run(rehearsal bool) {
	t.begin(rehearsal)
	t.forget()
	t.exits = t.exits[:0]
	for t.index = range t.block.steps {
		switch s := &t.block.steps[t.index]; s.flow {
		case isa.Compute:
			t.compute(s)
		case isa.Load:
			quad, guard := t.locate(s)
			t.Imm(x86.Cmp|x86.Half, guard.Plus(2), 0) // the count of gets
			t.handOverIf(x86.NotEqual)
			t.write(s, t.reverse(t.opAt(x86.MOVUPS, none, quad)))
		case isa.Store:
			quad, guard := t.locate(s)
			t.Imm(x86.Cmp, guard, 0)
			t.handOverIf(x86.NotEqual)
			t.store(quad, t.reverse(t.read(s, s.t)))
		case isa.Hint:
			if s.Flags != isa.Prefetch {
				t.target(s)
				t.Int(x86.Store, rNext, hintTarget)
			}
		}
	}
	t.finish(t.block.last())
	for _, exit := range t.exits {
		t.Land(exit.jump)
		t.Set(rWhere.Direct(), placeOf(t.block, exit.step))
		t.Jump(x86.Always, t.native.stubs.leave[handOver])
	}
}

// forget gives up all that is held in the host's registers.
func (t *translator) forget() {
	t.regs, t.mode = [isa.NumRegs]value{}, 0
	clear(t.constants)
	clear(t.patterns)
}

// handOverIf leaves the block, from the step in hand, to the interpreter.
func (t *translator) handOverIf(cond x86.Cond) {
	t.exits = append(t.exits, handOverJump{t.Skip(cond), t.index})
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

// write makes v, which is new or a constant, the step's result.
func (t *translator) write(s *step, v value) {
	home := registerHome(uintptr(s.RT))
	t.store(home, v)
	if info := &t.values[v]; !info.known {
		info.home, info.hasHome = home, true
	}
	t.regs[s.RT] = v
}

func (t *translator) compute(s *step) {
	if s.target == noTarget {
		return
	}
	in := operands{t: t.read(s, s.t), a: t.read(s, s.a), b: t.read(s, s.b), c: t.read(s, s.c)}
	v := t.fold(s, in)
	if recipe := recipes[s.as]; v == none && recipe != nil {
		v = recipe(t, in)
	}
	if v != none {
		t.write(s, v)
		return
	}
	const setAndJump = 10 // bytes
	t.Set(rWhere.Direct(), placeOf(t.block, t.index))
	t.Set(rNext.Direct(), uint32(t.Here()+setAndJump))
	t.Jump(x86.Always, t.native.stubs.leave[assist])
	t.forget()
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

// sum adds the preferred slots of a and b in a general register.
func (t *translator) sum(r x86.Reg, a, b value) {
	x, xKnown := t.known(a)
	y, yKnown := t.known(b)
	if xKnown && yKnown {
		t.Set(r.Direct(), x[Preferred]+y[Preferred])
		return
	}
	if t.Int(x86.Load, r, t.preferred(a)); !yKnown {
		t.Int(x86.Add, r, t.preferred(b))
	} else if y[Preferred] != 0 {
		t.Imm(x86.Add, r.Direct(), int32(y[Preferred]))
	}
}

// locate returns the places of the quadword that a step addresses, and of its guard.
func (t *translator) locate(s *step) (quad, guard x86.Operand) {
	t.sum(x86.AX, t.read(s, s.a), t.read(s, s.b))
	t.Shift(x86.AX, -2)
	t.Imm(x86.And, ax, (isa.LocalStore-16)/4)
	return rLS.At(0).Indexed(x86.AX, 2), rGuards.At(0).Indexed(x86.AX, 0)
}

// reverse converts between the byte orders of registers and the local store.
func (t *translator) reverse(v value) value {
	return t.op(x86.PSHUFB, v, t.constant(Quad{0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203}))
}

// target puts the address that a branch or a hint names in rNext.
func (t *translator) target(s *step) {
	if s.a == &nothing {
		t.Set(rNext.Direct(), s.address()&^3)
		return
	}
	t.Int(x86.Load, rNext, t.preferred(t.read(s, s.a)))
	t.Imm(x86.And, rNext.Direct(), isa.LocalStore-4)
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
	next := t.block.address(len(t.block.steps)) % isa.LocalStore
	switch {
	case leftToInterpreter(s):
		t.end(stoppedShort, nowhere)
		return
	case s.as == isa.Heq:
		t.Int(x86.Load, x86.AX, t.preferred(t.read(s, s.a)))
		t.Int(x86.Cmp, x86.AX, t.preferred(t.read(s, s.b)))
		t.handOverIf(x86.Equal)
	case s.flow == isa.Jump:
		t.branch(s, next)
		return
	case s.flow == isa.Conditional:
		test := notTaken[s.Op]
		t.Imm(x86.Cmp|test.size, t.preferred(t.read(s, s.t)), 0)
		skip := t.Skip(test.cond)
		t.branch(s, next)
		t.Land(skip)
	}
	t.end(fellThrough, next)
}

func (t *translator) branch(s *step, next uint32) {
	if t.target(s); s.target != noTarget {
		t.write(s, t.constant(Scalar(next)))
	}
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
