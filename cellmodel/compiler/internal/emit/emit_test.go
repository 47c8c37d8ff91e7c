package emit

import (
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/lower"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

const declarations = `package p
import "github.com/cellbench/cellbench/cellmodel/spu"
var g, h int
var v, w spu.Uchar16
var words [64]int
var bytes [256]byte
var large [10000]int
//go:noinline
func leaf() { g++ }
func deep(n int) { if n > 0 { deep(n-1); g++; deep(n-2) } }
func Keep(i int) { g, h, v, w, words[i], bytes[i], large[i] = h+1, g, w, v, 1, 1, 1 }
`

// optimised returns a function as this package gets it, with those that it calls defined.
func optimised(t *testing.T, signatureAndBody string) *ir.Func {
	t.Helper()
	program, err := load.Load([]load.File{{Name: "p.go", Source: []byte(declarations + "func F" + signatureAndBody)}})
	if err != nil {
		t.Fatal(err)
	}
	entries := lower.Routines(program, []string{"Keep", "F"}).Entries // Keep stops the variables being constants
	functions := opt.Optimise(entries)
	if err := Define(&asm.Module{Timing: isa.CellBE}, functions[:len(functions)-1]); err != nil {
		t.Fatal(err)
	}
	return entries[1]
}

func selected(t *testing.T, signatureAndBody string) *ir.Func {
	f := optimised(t, signatureAndBody)
	for _, pass := range passes {
		pass(f)
	}
	return f
}

func TestInstructions(t *testing.T) {
	for source, want := range map[string]string{
		// Immediates, and operations that the SPU has the other way round.
		"(x int) int { return x + 511 }":                        "ai",
		"(x int) int { return x + 512 }":                        "a",
		"(x int) int { return 5 - x }":                          "sfi",
		"(x, y int) int { return x &^ y }":                      "andc",
		"(x int) int { return x & 0x0f0f0f0f }":                 "andbi",
		"(x int) int { return x ^ 0x01020102 }":                 "xorhi",
		"() { v = spu.Cmpgt(w, spu.Splats[spu.Uchar16](200)) }": "lqr clgtbi stqr",
		"() { v = spu.Cmpgt(spu.Splats[spu.Uchar16](200), w) }": "lqr clgtb stqr",
		// Products and quotients, by what is known of their operands.
		"(x int) int { return x * 10 }":                   "shli shli a",
		"(x, y int) int { return x * y }":                 "mpyh mpyh a mpyu a",
		"(x, y int) int { return (x & 255) * (y & 255) }": "andi andi mpy",
		"(x uint) uint { return x & 255 / 7 }":            "andi mpyi rotmi",
		// Memory, by what is known of its alignment.
		"() int { return g }":                                    "lqr",
		"() int { return words[4] }":                             "lqr",
		"() int { return words[5] }":                             "lqr rotqbyi",
		"() int { return large[4100] }":                          "lqd",
		"(x int) { words[5] = x }":                               "lqr shufb stqr",
		"(i uint8) { bytes[i]++ }":                               "andi lqx ai rotqby lqx ai cbd shufb stqx",
		"(i int) uint8 { return spu.Extract(spu.Xor(v, w), i) }": "lqr lqr xor andi ai rotqby andi",
		"(x, y int) { words[4], words[6] = x, y }":               "shufb shufb lqr selb stqr",
		// A bounds check is one halt.
		"(i int) { _ = words[i] }": "hlgti",
	} {
		var got []string
		for v := range selected(t, source).Values {
			if v.Inst != ir.NoInst {
				got = append(got, v.Inst.String())
			}
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("func F%s is %v; want [%s]", source, got, want)
		}
	}
}

func TestCombineStores(t *testing.T) {
	const apart = 0
	for body, want := range map[string][]int32{
		"s[0], s[1], s[3] = 1, 2, 3":                   {0xff0f},
		"s[3], s[2], s[1], s[0], s[4] = 1, 2, 3, 4, 5": {0xffff, apart},
		"s[0], s[1] = 1, 2":                            {apart, apart},
		"words[1], words[2] = 1, 2":                    {0xff00},
		"s[0], s[1] = 1, 2; s[2] = s[i&7]":             {apart, apart, apart},
		"s[0], s[1] = 1, 2; s[2] = int(bytes[i&7])":    {0xfff0},
		"s[0], s[1] = 1, 2; leaf(); s[2] = 3":          {apart, apart, apart},
	} {
		f := optimised(t, "(s *[8]int, i int) { "+body+" }")
		combineStores(f)
		var got []int32
		for v := range f.Values {
			if v.Op == ir.Store {
				got = append(got, v.Int)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s stores the bytes %x; want %x", body, got, want)
		}
	}
}

func TestCountTrips(t *testing.T) {
	const uncounted, variable = -1, -2
	for body, want := range map[string]int32{
		"for i := range 40 { words[i] = i }":               39, // the last does not go round again
		"for i := 60; i > 0; i -= 2 { words[i] = i }":      29,
		"for i := range 50 { words[2*i] = i }":             32, // the next fails its check
		"for i := range 40 { s[i] = i }":                   variable,
		"for i := range 40 { words[i] = i; leaf() }":       uncounted,
		"for i := len(s); i < 60; i *= 2 { words[i] = i }": uncounted,
		"for i := 0; words[i] != 0; i++ { g += i }":        uncounted,
	} {
		f := optimised(t, "(s []int) { "+body+" }")
		describeAccesses(f)
		countTrips(f)
		got := int32(uncounted)
		for v := range f.Values {
			if v.Op == ir.Trips && v.Args[0].Op == ir.Const {
				got = v.Args[0].Int
			} else if v.Op == ir.Trips {
				got = variable
			}
		}
		if got != want {
			t.Errorf("%s has %d trips; want %d", body, got, want)
		}
	}
}

func TestConflicts(t *testing.T) {
	p, q := new(ir.Value), new(ir.Value)
	at := func(base *ir.Value, offset int, class ir.Class, merges bool) access {
		location := ir.Location{Memory: ir.Memory{Size: 4, Class: class}, Base: base, Offset: offset}
		return access{&reference{Location: location}, merges}
	}
	for name, c := range map[string]struct {
		x, y           access
		sameTrip, want bool
	}{
		"the same bytes":            {at(p, 0, ir.Int32, false), at(p, 0, ir.Int32, true), true, true},
		"a load beside a store":     {at(p, 0, ir.Int32, false), at(p, 4, ir.Int32, true), true, false},
		"the same, in another trip": {at(p, 0, ir.Int32, false), at(p, 4, ir.Int32, true), false, true},
		"merges that may meet":      {at(p, 0, ir.Int32, true), at(p, 16, ir.Int32, true), true, true},
		"merges that are too far":   {at(p, 0, ir.Int32, true), at(p, 20, ir.Int32, true), true, false},
		"a load of another type":    {at(p, 0, ir.Float32, false), at(q, 0, ir.Int32, true), true, false},
		"merges of different types": {at(p, 0, ir.Float32, true), at(q, 0, ir.Int32, true), true, true},
	} {
		got := c.x.Conflicts(c.y, c.sameTrip)
		if got != c.want {
			t.Errorf("%s: a conflict is %v", name, got)
		}
	}
}

func TestConstantsLeaveLoopsThatSpareRegisters(t *testing.T) {
	for call, want := range map[string]bool{"": true, "leaf()": true, "deep(i)": false} {
		placed := false
		f := selected(t, "(n int) { for i := range n { h ^= h>>1 + 123456; "+call+"; _ = i } }")
		for v := range f.Values {
			isConstant := v.Op == ir.Machine && v.Inst == ir.NoInst && v.Args[0].Is(123456)
			if isConstant && v.Block.Loop == nil {
				placed = true
			}
		}
		if placed != want {
			t.Errorf("with %q in the loop, the constant is before it: %v", call, placed)
		}
	}
}

func TestTheLikelierSideFallsThrough(t *testing.T) {
	for expected, want := range map[string]bool{"true": true, "false": false} {
		f := selected(t, "(x int) { if spu.Expect(x > 3, "+expected+") { leaf() }; h++ }")
		got := layOutBlocks(f).next(f.Blocks[0]).Calls()
		if got != want {
			t.Errorf("when %s is expected, the call follows the branch: %v", expected, got)
		}
	}
}

func TestHints(t *testing.T) {
	for body, want := range map[string]asm.Hint{"h += i": asm.LoopHint, "h += i; leaf()": asm.NearHint} {
		f := selected(t, "(n int) { for i := range n { "+body+" } }")
		loop := f.Loops()[0]
		got := layOutBlocks(f).hint(loop.Latch, loop.Header, loop.Latch.Probability(loop.Header))
		if got != want {
			t.Errorf("a loop of %s has hint %d; want %d", body, got, want)
		}
	}
}

func TestSpeculate(t *testing.T) {
	for expected, want := range map[string]bool{"true": true, "false": false} {
		f := selected(t, "(x int) { if spu.Expect(words[5] > 3, "+expected+") { h = x ^ 77; leaf() } }")
		got := slices.ContainsFunc(f.Blocks[0].Values, func(v *ir.Value) bool { return v.Inst == isa.Xori })
		if got != want {
			t.Errorf("when %s is expected, the work is done before the branch: %v", expected, got)
		}
	}
}

// A raw access may touch bytes below its address, so its offset does not show that it is apart from another stream.
func TestRawStreamsAreNotSeparated(t *testing.T) {
	const neither = -1
	for _, raw := range []int{neither, 0, 1} { // the index of the access that is made raw
		f := optimised(t, "(s []int) { for i := range s { s[i]++ } }")
		describeAccesses(f)
		var references []*reference
		for v := range f.Values {
			if v.IsAccess() {
				references = append(references, v.Access.(access).reference)
			}
		}
		if raw != neither {
			references[raw].Raw = true
		}
		countTrips(f)
		separated := slices.Contains(references[0].apart, references[1])
		if separated != (raw == neither) {
			t.Errorf("with access %d raw, the load and the store are separated: %v", raw, separated)
		}
	}
}
