package opt

import (
	"testing"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/lower"
)

// prepare returns a function with its calls inlined and its variables in registers.
func prepare(t *testing.T, signatureAndBody string) *ir.Func {
	source := "package p\nvar g, h int\nvar a [100]int\n" +
		"func odd(x int) bool { if x&1 != 0 { return true }; g++; return false }\n" +
		"func F" + signatureAndBody
	program, err := load.Load([]load.File{{Name: "p.go", Source: []byte(source)}})
	if err != nil {
		t.Fatal(err)
	}
	f := lower.Routines(program, []string{"F"}).Entries[0]
	(&inliner{state: map[*ir.Func]progress{}}).visit(f)
	return f
}

// A measure counts something that a pass should lessen.
type measure func(*ir.Func) int

func count(op ir.Op, onlyInLoops bool) measure {
	return func(f *ir.Func) (n int) {
		f.Loops()
		for v := range f.Values {
			if v.Op == op && (!onlyInLoops || v.Block.Loop != nil) {
				n++
			}
		}
		return n
	}
}

func loops(f *ir.Func) int { return len(f.Loops()) }

func branches(f *ir.Func) (n int) {
	for _, b := range f.Blocks {
		n += len(b.Succs) / 2
	}
	return n
}

func testsAtTop(f *ir.Func) int {
	l := f.Loops()[0]
	if !l.Exits(l.Latch) {
		return 1
	}
	return 0
}

func TestEachPass(t *testing.T) {
	rotateAndMerge := func(f *ir.Func) {
		RotateLoops(f)
		Simplify(f)
		MergeCounters(f)
	}
	for name, c := range map[string]struct {
		pass    Pass
		source  string
		measure measure
		want    int
	}{
		"inline": {Simplify, "(x int) bool { return odd(x) }", count(ir.Call, false), 0},
		"promote": {
			Simplify, "(x int) int { p := [2]int{x, 2}; q := &p[1]; return *q + p[0] }",
			count(ir.Load, false), 0,
		},
		"share and fold":    {Simplify, "(x, y int) int { return x*y + y*x + x*(3-3) }", count(ir.Mul, false), 1},
		"forward":           {Forward, "(x int) int { g = x; h++; return g }", count(ir.Load, false), 1},
		"forward in a loop": {Forward, "(n int) { for range n { g++ } }", count(ir.Load, true), 0},
		"keep an alias":     {Forward, "(p *int) int { g = 1; *p = 2; return g }", count(ir.Load, false), 1},
		"dead store":        {RemoveDeadStores, "() { g = 1; h = 2; g = 3 }", count(ir.Store, false), 2},
		"thread":            {ThreadJumps, "(x int) { if odd(x) { h++ } }", branches, 1},
		"prove upwards":     {Prove, "(s []int) { for i := range s { s[i]++ } }", count(ir.Check, true), 0},
		"prove downwards": {
			Prove, "(s []int) { for i := len(s) - 1; i > 0; i-- { s[i] = s[i-1] } }",
			count(ir.Check, true), 0,
		},
		"keep a check":   {Prove, "(s []int) { for i := 0; i <= len(s); i++ { s[i]++ } }", count(ir.Check, true), 1},
		"rotate":         {RotateLoops, "(n int) { for i := 0; i < n; i++ { g += i } }", testsAtTop, 0},
		"merge counters": {rotateAndMerge, "(s []int) { for i := range s { s[i] = 0 } }", count(ir.Phi, true), 1},
		"merge phis": {
			MergePhis, "(n int) int { x, y := n, n; for range n { if x > h { x = g; y = x } }; return x - y }",
			count(ir.Phi, true), 3,
		},
		"keep phis": {
			MergePhis, "(n int) int { x, y := g, h; for range n { x, y = y, x }; return x - y }",
			count(ir.Phi, true), 3,
		},
		"index a vector": {
			PromoteIndexedVectors, "(p *[4]int, i int) int { v := *p; return v[i] }",
			count(ir.Store, false), 0,
		},
		"unroll":  {Unroll, "() { for i := range 4 { a[i] = g } }", loops, 0},
		"hoist":   {Hoist, "(n, x int) { for i := range n { g += x*x + i } }", count(ir.Mul, true), 0},
		"convert": {ConvertBranches, "(x int) { if x > 0 && x < 100 { a[x] = 1 } else { g++ } }", branches, 0},
		"reduce":  {ReduceStrength, "(n, x int) { for i := range n { g += i * x } }", count(ir.Mul, true), 0},
	} {
		f := prepare(t, c.source)
		c.pass(f)
		Simplify(f)
		got := c.measure(f)
		if got != c.want {
			t.Errorf("%s: %d are left, want %d\n%v", name, got, c.want, f)
		}
	}
}
