package spu

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/simd"
)

func needsTranslation(t testing.TB) {
	if simd.Best < simd.AVX2 {
		t.Skip("translation needs AVX2")
	}
}

// dice makes operands and programs that favour the corners.
type dice struct{ *rand.Rand }

func roll(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 9))} }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) word() uint32 {
	switch d.IntN(6) {
	case 0:
		return uint32(d.IntN(140) - 70)
	case 1:
		return 1<<d.IntN(33) - d.Uint32N(2)
	case 2: // a single or the top of a double, at an edge of its range
		e := pick[uint32](d, 0, 1, 2, 63, 64, 126, 127, 157, 158, 159, 190, 191, 253, 254, 255)
		return d.Uint32()&sign | e<<23 | pick(d, 0, 1, fraction, 0x700000, d.Uint32()&fraction)
	case 3:
		return d.Uint32()
	}
	return math.Float32bits(float32(d.NormFloat64()))
}

func (d dice) quad() Quad {
	switch w := d.word(); d.IntN(8) {
	case 0, 1:
		return splat(w)
	case 2:
		return Quad{1: w, 3: d.word()}
	case 3:
		return inHalves(int32(w))
	}
	return Quad{d.word(), d.word(), d.word(), d.word()}
}

// fractions are small as singles and as doubles, and far from the code as addresses.
func (d dice) fractions() (q Quad) {
	for i := range q {
		q[i] = pick(d, 0, sign, math.Float32bits(d.Float32()-0.5)) | 0x10000
	}
	return q
}

// inst returns op with any operands, and registers below regs.
func (d dice) inst(op isa.Op, regs int) isa.Inst {
	for {
		in := isa.Decode(uint32(op.Info().Opcode)<<21 | d.Uint32()>>pick(d, 4, 7, 8, 9, 10, 11))
		if in.Op == op {
			in.RT, in.RA, in.RB, in.RC = in.RT%uint8(regs), in.RA%uint8(regs), in.RB%uint8(regs), in.RC%uint8(regs)
			if _, err := in.Encode(); err == nil {
				return in
			}
		}
	}
}

var opsByFlow = func() map[isa.Flow][]isa.Op {
	ops := map[isa.Flow][]isa.Op{}
	for _, op := range isa.Ops() {
		ops[op.Info().Form.Flow] = append(ops[op.Info().Form.Flow], op)
	}
	return ops
}()

// program returns n instructions for address 0, about one in spacing of which
// ends a block. Registers 126 and 127 are left to hold addresses within it.
func (d dice) program(n, spacing int) []isa.Inst {
	regs, favourite := pick(d, 4, 12, 40, 126), pick(d, isa.Shufb, isa.Fma, isa.Dfma, isa.Il, isa.Cwd, isa.Ai, isa.Lnop)
	program := make([]isa.Inst, n)
	var branches []int
	// Floating point on any bits soon goes to the interpreter. A tame program
	// keeps it apart, in the upper half of its registers.
	tame, floats := d.IntN(2) == 0, uint8(regs/2)
	for i := range program {
		flow := pick(d, isa.Compute, isa.Compute, isa.Compute, isa.Compute, isa.Load, isa.Store)
		if d.IntN(spacing) == 0 {
			flow = pick(d, isa.Jump, isa.Conditional, isa.Conditional, isa.Conditional, isa.System)
		}
		in := d.inst(pick(d, opsByFlow[flow]...), regs)
		if i == n-1 {
			in = isa.Inst{Op: isa.Br}
		} else if flow == isa.Compute && d.IntN(3) == 0 {
			in = d.inst(favourite, regs)
		}
		if class := in.Op.Info().Class; tame && (class == isa.Single || class == isa.Double) {
			in.RT, in.RA, in.RB, in.RC = floats+in.RT/2, floats+in.RA/2, floats+in.RB/2, floats+in.RC/2
		} else if tame && in.Op.Info().Form.WritesRT {
			in.RT %= floats
		}
		switch form := in.Op.Info().Form; {
		case form.Branches():
			in.RA, in.Imm, branches = pick[uint8](d, 126, 127), 4*int32(d.IntN(n)), append(branches, i)
			if form.Operands[len(form.Operands)-1] == isa.Relative {
				in.Imm -= 4 * int32(i)
			}
		case flow == isa.Store && d.IntN(3) != 0:
			in = isa.Inst{Op: isa.Stqa, RT: in.RT, Imm: 0x8000 + 16*d.Int32N(64)} // clear of the code
		case flow == isa.Load && d.IntN(2) == 0:
			in = isa.Inst{Op: isa.Lqa, RT: in.RT, Imm: 0x8000 + 16*d.Int32N(512)}
		}
		program[i] = in
	}
	for _, at := range branches {
		if gap := 1 + d.IntN(24); gap <= at && d.IntN(2) == 0 {
			hint := isa.Inst{Op: isa.Hbrr, Imm: program[at].Imm + 4*int32(gap)}
			program[at-gap] = pick(d, hint, hint, isa.Inst{Op: isa.Hbr, RA: 127, Flags: pick(d, 0, 0, isa.Prefetch)})
			program[at-gap].Hinted = 4 * int32(gap)
		}
	}
	return program
}

// twins are two cores that should never differ: one interprets, and the other
// translates.
type twins [2]*Core

func newTwins(t testing.TB, program ...isa.Inst) twins {
	pair := twins{load(t, program...), load(t, program...)}
	pair[0].Interpret, pair[1].eager = true, true
	return pair
}

func (pair twins) each(f func(c *Core)) {
	f(pair[0])
	f(pair[1])
}

// run runs both for a number of cycles, and describes the first difference.
func (pair twins) run(cycles int64) (exit Exit, difference string) {
	type summary struct {
		Exit
		Next                uint32
		Cycle, Instructions int64
		Cycles              trace.Breakdown
	}
	var got [2]summary
	for i, c := range pair {
		exit = c.Run(c.Pipeline.Cycle + cycles)
		got[i] = summary{exit, c.PC, c.Pipeline.Cycle, c.Pipeline.Instructions, c.Pipeline.Cycles}
	}
	if got[0] != got[1] {
		return exit, fmt.Sprintf("translated %+v, interpreted %+v", got[1], got[0])
	}
	if pair[0].Reg != pair[1].Reg {
		for r, want := range pair[0].Reg {
			if got := pair[1].Reg[r]; got != want {
				return exit, fmt.Sprintf("$%d is %08x, want %08x", r, got, want)
			}
		}
	}
	return exit, ""
}

func TestRecipesMatchTheInterpreter(t *testing.T) {
	needsTranslation(t)
	d := roll(1)
	pair := newTwins(t)
	for _, op := range opsByFlow[isa.Compute] {
		for range 12 {
			// The instruction before may make an operand known.
			before, in := d.inst(pick(d, isa.Nop, isa.Nop, isa.Il, isa.Ilh, isa.Fsmbi, isa.Cwd), 4), d.inst(op, 4)
			code := load(t, before, in).LS[:12]
			pair.each(func(c *Core) { c.has8i = true; c.Write(0, code) })
			for range 200 {
				operands := [4]Quad{d.quad(), d.quad(), d.quad(), d.quad()}
				pair.each(func(c *Core) { c.PC = 0; copy(c.Reg[:], operands[:]) })
				if _, difference := pair.run(1000); difference != "" {
					t.Fatalf("%v; %v on %08x: %s", before, in, operands, difference)
				}
			}
		}
	}
	if pair[1].Interpret {
		t.Error("the core gave up translating")
	}
}

// checkRandomProgram runs a program under all that a chip can do to a core.
func checkRandomProgram(t *testing.T, seed uint64) {
	d := roll(seed)
	n := pick(d, 8, 30, 30, 100, 100, 1500)
	program := d.program(n, pick(d, 3, 8, 30, 2*n))
	pair := newTwins(t, program...)
	size := pick(d, 64<<10, 256<<10, 256<<10, 1<<20)
	for i, c := range pair {
		pair[i] = New(isa.CellBE, size, false)
		pair[i].Interpret = c.Interpret
		copy(pair[i].LS, c.LS)
	}
	timing := isa.CellBE
	address := func() uint32 { return 4 * uint32(d.IntN(n)) }
	a, b := pair[0], pair[1]
	for i := range 2048 {
		binary.BigEndian.PutUint32(a.LS[0x8000+4*i:], d.word())
	}
	a.Pipeline.timing, a.has8i, a.Return, a.SRR0 = timing, d.IntN(4) != 0, address(), Scalar(address())
	b.Pipeline.timing, b.has8i, b.Return, b.SRR0, b.eager = timing, a.has8i, a.Return, a.SRR0, d.IntN(4) != 0
	copy(b.LS, a.LS)

	for round := range 60 {
		switch at, size, fills := 0x8000+16*d.IntN(64), 16*d.IntN(4), d.IntN(2) == 0; d.IntN(16) {
		case 0:
			pair.each(func(c *Core) { c.Pipeline.Reset() })
		case 1:
			pair.each(func(c *Core) { c.Pipeline.Drain() })
		case 2:
			pair.each(func(c *Core) { c.Claim(at, size, fills) })
		case 3:
			pair.each(func(c *Core) { c.EventPending, c.fpscr = fills, Quad{} })
		case 4:
			if at := int(address()); fills {
				word, _ := d.inst(isa.Ai, 12).Encode()
				pair.each(func(c *Core) { c.Write(at, binary.BigEndian.AppendUint32(nil, word)) })
			}
		case 5, 6, 7:
			a.PC = address()
			b.PC = a.PC
		}
		if round%4 == 0 {
			quad := pick(d, d.quad, d.fractions)
			for r := range 126 {
				a.Reg[r] = quad()
			}
			a.Reg[126], a.Reg[127] = Scalar(address()|d.Uint32()&^uint32(size-4)), Scalar(address())
			b.Reg = a.Reg
		}
		exit, difference := pair.run(pick[int64](d, -5, 0, 1, 30, 300, 1000))
		if difference != "" {
			var listing strings.Builder
			for i, in := range program[:min(n, 100)] {
				fmt.Fprintf(&listing, "\n%4d %v", 4*i, in)
			}
			t.Fatalf("seed %d, round %d: %s%s", seed, round, difference, &listing)
		}
		if wait := d.Int64N(20); exit.Reason == UsesChannel {
			pair.each(func(c *Core) { c.Block(exit.Inst, wait, trace.ChannelWait) })
		}
	}
	if !slices.Equal(a.LS, b.LS) || !slices.Equal(a.guards, b.guards) {
		t.Fatalf("seed %d: the local stores or their guards differ", seed)
	}
}

func TestRandomProgramsMatchTheInterpreter(t *testing.T) {
	needsTranslation(t)
	for seed := range uint64(250) {
		checkRandomProgram(t, seed)
	}
}

func FuzzTranslation(f *testing.F) {
	needsTranslation(f)
	f.Add(uint64(1 << 32))
	f.Fuzz(checkRandomProgram)
}

func TestUndoRestoresTheOldestBytes(t *testing.T) {
	needsTranslation(t)
	const at = 0x8000
	pair := newTwins(t,
		isa.Inst{Op: isa.Lqa, RT: 2, Imm: at}, isa.Inst{Op: isa.Stqa, RT: 1, Imm: at}, isa.Inst{Op: isa.Stqa, RT: 1, Imm: at},
		rrr(isa.Fm, 3, 1, 1, 0))
	pair.each(func(c *Core) { c.Reg[1] = splat(exponent) })
	if _, difference := pair.run(100); difference != "" {
		t.Error(difference)
	}
}

// A block that ends in a halt leaves the odd pipe free for the next one.
func TestPairsSpanBlocks(t *testing.T) {
	needsTranslation(t)
	for gap := range 4 {
		pair := newTwins(t, slices.Concat(
			[]isa.Inst{rrr(isa.Shl, 1, 2, 2, 0), {Op: isa.Lnop}}, slices.Repeat([]isa.Inst{{Op: isa.Nop}, {Op: isa.Lnop}}, gap),
			[]isa.Inst{{Op: isa.Heqi, RA: 2, Imm: 1}, rrr(isa.Fsm, 3, 1, 0, 0), {Op: isa.Br, Imm: 4}})...)
		if _, difference := pair.run(100); difference != "" {
			t.Errorf("with a gap of %d: %s", gap, difference)
		}
	}
}
