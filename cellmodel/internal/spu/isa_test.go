package spu

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// load returns a Cell/B.E. core with the instructions at address 0, then a stop.
func load(t testing.TB, program ...isa.Inst) *Core {
	t.Helper()
	c := New(isa.CellBE, isa.LocalStore, false)
	for i, in := range program {
		word, err := in.Encode()
		if err != nil {
			t.Fatal(err)
		}
		binary.BigEndian.PutUint32(c.LS[4*i:], word)
	}
	return c
}

// evaluator returns a function that executes one instruction.
func evaluator(t testing.TB, op isa.Op, imm int32) func(a, b, c Quad) Quad {
	core := load(t, isa.Inst{Op: op, RT: 3, RA: 1, RB: 2, RC: 3, Imm: imm})
	return func(a, b, c Quad) Quad {
		core.PC = 0
		copy(core.Reg[1:], []Quad{a, b, c})
		if exit := core.Run(math.MaxInt64); exit.Reason != Stopped {
			t.Fatalf("%v ended with %+v", op, exit)
		}
		return core.Reg[3]
	}
}

func TestEveryComputationHasAMeaning(t *testing.T) {
	c := New(isa.CellBE, isa.LocalStore, true)
	for _, op := range isa.Ops() {
		var s Step
		c.decodeStep(&s, isa.Inst{Op: op}, 0)
		if s.Flow == isa.Compute && operations[s.Meaning] == nil {
			t.Errorf("%v has no operation", op)
		}
	}
}

// The ps3autotests suite prints 108,402 integer results on a PS3. Printing the
// same text must give the Git hash of its recorded output.
func TestALUMatchesHardware(t *testing.T) {
	const hardware = "cd6f64df72fcbeb64ad412c4361622060d2622b5"
	values := []uint32{
		0, 1, 2, 3, 4, 0xffffffff, 0xfffffffe, 0xfffffffd, 0xfffffffc, 0x33333, 0xfffff0, 0x10000000, 0x12345678,
		0x1fffffff, 0x42385722, 0x70000000, 0x72233411, 0x7fffffff, 0x80000000, 0x80000001, 0x8fffffff,
	}
	immediates := map[string][]int32{"A": {0, 1, 511, -512}, "B": {0, 1, 127, -64}, "C": {0, 1, 255, -128}}
	groups := []struct {
		width int
		cases string
	}{
		{8, `ah/2 a/2 addx/3 sfh/2 sf/2 sfx/3 mpy/2 mpyu/2 mpya/3 mpyh/2 mpys/2 mpyhh/2 mpyhha/3 mpyhhu/2 mpyhhau/3
			ahi/A ai/A sfhi/A sfi/A mpyi/A mpyui/A and/2 andc/2 or/2 orc/2 orx/1 xor/2 nand/2 nor/2 eqv/2
			andbi/A andhi/A andi/A orbi/A orhi/A ori/A xorbi/A xorhi/A xori/A cg/2 cgx/3 bg/2 bgx/3 clz/1 cntb/1
			fsmb/1 fsmh/1 fsm/1 gbb/1 gbh/1 gb/1 avgb/2 absdb/2 sumb/2 xsbh/1 xshw/1 xswd/1 selb/3 shufb/3`},
		{9, `shlh/2 shl/2 shlqbi/2 shlqby/2 shlqbybi/2 shlhi/B shli/B shlqbii/B shlqbyi/B
			roth/2 rot/2 rotqbi/2 rotqby/2 rotqbybi/2 rothi/B roti/B rotqbii/B rotqbyi/B`},
		{10, `rothm/2 rotm/2 rotqmbi/2 rotqmby/2 rotqmbybi/2`},
		{9, `rothmi/B rotmi/B rotqmbii/B rotqmbyi/B`},
		{10, `rotmah/2 rotma/2`},
		{9, `rotmahi/B rotmai/B`},
		{8, `ceqb/2 ceqh/2 ceq/2 ceqbi/C ceqhi/A ceqi/A cgtb/2 cgth/2 cgt/2 cgtbi/C cgthi/A cgti/A
			clgtb/2 clgth/2 clgt/2 clgtbi/C clgthi/A clgti/A`},
	}
	var text bytes.Buffer
	for _, group := range groups {
		for _, c := range strings.Fields(group.cases) {
			name, kind, _ := strings.Cut(c, "/")
			in, _ := isa.Lookup(name)
			if in.Op == isa.Rotmi {
				in.Op = isa.Roti // a mistake in the recorded program
			}
			line := func(q Quad, format string, operands ...any) {
				fmt.Fprintf(&text, "%-*s(%s)", group.width, name, fmt.Sprintf(format, operands...))
				fmt.Fprintf(&text, " -> %08x %08x %08x %08x\n", q[3], q[2], q[1], q[0])
			}
			for _, imm := range immediates[kind] {
				eval := evaluator(t, in.Op, imm)
				for i, a := range values {
					line(eval(Splat(a), Quad{}, Quad{}), "[%02d],%d", i, imm)
				}
			}
			eval := evaluator(t, in.Op, 0)
			for i, a := range values {
				if kind == "1" {
					line(eval(Splat(a), Quad{}, Quad{}), "[%02d]", i)
				}
				for j, b := range values {
					if kind == "2" {
						line(eval(Splat(a), Quad{3: b, 2: b}, Quad{}), "[%02d],[%02d]", i, j)
					}
					for k := 0; kind == "3" && k < len(values); k++ {
						result := eval(Splat(a), Quad{3: b, 2: b}, Quad{3: values[k], 1: values[k]})
						line(result, "[%02d],[%02d],[%02d]", i, j, k)
					}
				}
			}
		}
	}
	sum := sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", text.Len(), text.Bytes()))
	if got := fmt.Sprintf("%x", sum); got != hardware {
		t.Errorf("%d lines hash to %s, want %s", bytes.Count(text.Bytes(), []byte("\n")), got, hardware)
	}
}

func TestWordResults(t *testing.T) {
	const one, two, largest = 0x3f800000, 0x40000000, 0x7fffffff
	for _, c := range []struct {
		why           string
		op            isa.Op
		imm           int32
		a, b, c, want uint32
	}{
		{"a tiny subtrahend still truncates", isa.Fs, 0, one, 0x00800000, 0, one - 1},
		{"a tiny addend is lost", isa.Fa, 0, one, 0x33ffffff, 0, one},
		{"exponent 255 is a number", isa.Fm, 0, 0x7f800000, 0x3f000000, 0, 0x7f000000},
		{"overflow saturates", isa.Fm, 0, SignMask | largest, two, 0, SignMask | largest},
		{"underflow gives +0", isa.Fm, 0, 0x80800000, 0x3f000000, 0, 0},
		{"a denormal is zero", isa.Fma, 0, FractionMask, largest, one, one},
		{"zeros are equal", isa.Fceq, 0, SignMask, 1, 0, 0xffffffff},
		{"conversion saturates", isa.Cflts, 0, largest, 0, 0, 0x7fffffff},
		{"conversion scales and truncates", isa.Cflts, 4, 0xbfc40000, 0, 0, 0xffffffe8},
		{"unsigned conversion stops at zero", isa.Cfltu, 0, SignMask | two, 0, 0, 0},
		{"conversion from integer truncates", isa.Cuflt, 32, 0xffffffff, 0, 0, one - 1},
		{"rotmi shifts right", isa.Rotmi, -4, 0x80000010, 0, 0, 0x08000001},
	} {
		if got := evaluator(t, c.op, c.imm)(Splat(c.a), Splat(c.b), Splat(c.c)); got != Splat(c.want) {
			t.Errorf("%s: %v gives %08x, want %08x", c.why, c.op, got, c.want)
		}
	}
}

func TestInsertionPatterns(t *testing.T) {
	for op, want := range map[isa.Op]string{
		isa.Cbd: "101112131415161718191a031c1d1e1f", isa.Chd: "1011121314151617181902031c1d1e1f",
		isa.Cwd: "1011121314151617000102031c1d1e1f", isa.Cdd: "10111213141516170001020304050607",
	} {
		q := evaluator(t, op, 3)(Splat(0x108), Quad{}, Quad{})
		if got := fmt.Sprintf("%08x%08x%08x%08x", q[3], q[2], q[1], q[0]); got != want {
			t.Errorf("%v at byte 11 gives %s, want %s", op, got, want)
		}
	}
}

// The expected words were recorded on a PS3 by the myps3tests project.
func TestEstimatesMatchHardware(t *testing.T) {
	for x, want := range map[uint32][4]uint32{ // frest, then fi; frsqest, then fi
		0x00000002: {0x7ffffbe0, 0x7ffff7fc, 0x7fb50160, 0x7fb4fffe},
		0x12345678: {0x6cb9fdfa, 0x6cb5b28b, 0x561a5cd9, 0x5618855a},
		0x3f800000: {0x3f7ffbe0, 0x3f7ff800, 0x3f7ffdf4, 0x3f7ffc00},
		0xbfcccccd: {0xbf23bd8e, 0xbf2000cc, 0x3f4cc8fe, 0x3f4a6666},
		0x7e800000: {0x007ffbe0, 0x00000000, 0x1ffffdf4, 0x1ffffc00},
		0xffffffff: {0x80041d07, 0x00000000, 0x1f37e8ba, 0x1f350000},
	} {
		r, s := reciprocalEstimate(x), rootEstimate(x)
		if got := [4]uint32{r, interpolate(x, r), s, interpolate(x, s)}; got != want {
			t.Errorf("%08x gives %08x, want %08x", x, got, want)
		}
	}
}

func TestFMATruncatesTheExactResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	operand := func() uint32 {
		return random.Uint32()&(SignMask|FractionMask<<random.IntN(24)&FractionMask) | (90+random.Uint32N(80))<<23
	}
	fma := evaluator(t, isa.Fma, 0)
	for range 20_000 {
		a, b, c := operand(), operand(), operand()
		exact := new(big.Float).SetPrec(400).Mul(big.NewFloat(widen(a)), big.NewFloat(widen(b)))
		want, _ := exact.Add(exact, big.NewFloat(widen(c))).SetMode(big.ToZero).SetPrec(24).Float64()
		if got := widen(fma(Splat(a), Splat(b), Splat(c))[0]); got != want {
			t.Fatalf("fma(%08x, %08x, %08x) = %g, want %g", a, b, c, got, want)
		}
	}
}

func TestExcessMatchesExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	operand := func() float64 {
		significand := random.Int64N(1<<(1+random.IntN(53))) * (1 - 2*random.Int64N(2))
		return math.Ldexp(float64(significand), random.IntN(120)-60)
	}
	for i := range 20_000 {
		x, y, z := operand(), operand(), operand()
		if i%4 == 0 {
			z = -x * y
		}
		v := math.FMA(x, y, z)
		if got, want := excessOf(v, x, y, z), big.NewFloat(v).Cmp(exactFMA(x, y, z)); got != want {
			t.Fatalf("%x * %x + %x has the excess %d, want %d", x, y, z, got, want)
		}
	}
}

func TestDoublePrecision(t *testing.T) {
	above, below := math.Nextafter(1, 2), math.Nextafter(1, 0)
	pair := func(v float64) (q Quad) {
		q.setWide(math.Float64bits(v), math.Float64bits(v))
		return q
	}
	for _, c := range []struct {
		op            isa.Op
		mode          rounding
		a, b, t, want float64
	}{
		{isa.Dfma, nearest, 2, 3, 4, 10}, {isa.Dfms, nearest, 2, 3, 4, 2},
		{isa.Dfnms, nearest, 2, 3, 4, -2}, {isa.Dfnma, nearest, 2, 3, 4, -10},
		{isa.Dfm, nearest, 5e-324, 1e300, 0, 0},
		{isa.Dfm, nearest, -1, 0, 0, math.Copysign(0, -1)},
		{isa.Dfm, nearest, math.Inf(1), 0, 0, math.Float64frombits(defaultNaN)},
		{isa.Dfa, nearest, 1, 1e-30, 0, 1}, {isa.Dfa, upwards, 1, 1e-30, 0, above},
		{isa.Dfs, towardsZero, 1, 1e-30, 0, below}, {isa.Dfs, downwards, -1, 1e-30, 0, -above},
		{isa.Dfs, downwards, 1, 1, 0, math.Copysign(0, -1)},
		{isa.Dfm, towardsZero, 1e300, 1e300, 0, math.MaxFloat64},
	} {
		core := load(t, isa.Inst{Op: isa.Fscrwr, RA: 4}, isa.Inst{Op: c.op, RT: 3, RA: 1, RB: 2})
		const bothLanes = 1<<8 | 1<<10
		copy(core.Reg[1:], []Quad{pair(c.a), pair(c.b), pair(c.t), Scalar(uint32(c.mode) * bothLanes)})
		core.Run(math.MaxInt64)
		if core.Reg[3] != pair(c.want) {
			t.Errorf("%+v gives %08x", c, core.Reg[3])
		}
	}
	rounded := evaluator(t, isa.Frds, 0)(pair(0.1), Quad{}, Quad{})
	if got := evaluator(t, isa.Fesd, 0)(rounded, Quad{}, Quad{}); got != pair(float64(float32(0.1))) {
		t.Errorf("0.1 through frds and fesd is %08x", got)
	}
	if exit := load(t, isa.Inst{Op: isa.Dfceq}).Run(100); exit.Reason != Invalid {
		t.Errorf("the first Cell ran dfceq: %+v", exit)
	}
}
