package lower

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

const declarations = `package p
import "github.com/cellbench/cellbench/cellmodel/spu"
type element struct { a int8; b int64; c int16 }
var elements [2]element
var _ spu.Float4
func Nothing() {}
`

func loaded(t *testing.T, source string) *load.Program {
	t.Helper()
	program, err := load.Load([]load.File{{Name: "p.go", Source: []byte(declarations + source)}})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// lowered returns a function as it is before any pass.
func lowered(t *testing.T, signatureAndBody string) *ir.Func {
	t.Helper()
	source := loaded(t, "func F"+signatureAndBody)
	f := Routines(source, []string{"Nothing"}).function(source.Main.Func("F"))
	f.Prepare()
	return f
}

func TestShapes(t *testing.T) {
	for name, want := range map[string]string{
		"int":                                "4 bytes at 4 in 1 registers",
		"uint64":                             "8 bytes at 8 in 2 registers",
		"float64":                            "8 bytes at 8 in 1 registers",
		"[]byte":                             "48 bytes at 16 in 3 registers",
		"string":                             "32 bytes at 16 in 2 registers",
		"[4]float32":                         "16 bytes at 4 in 1 registers",
		"spu.Float4":                         "16 bytes at 16 in 1 registers",
		"[10]int16":                          "20 bytes at 2 in 10 registers",
		"[11]int16":                          "22 bytes at 2 in memory",
		"element":                            "24 bytes at 8 in 4 registers, fields at [0 8 16]",
		"struct{ x int8; y int64; z int16 }": "48 bytes at 16 in 4 registers, fields at [3 16 34]",
	} {
		source := loaded(t, "var v "+name)
		lowerer := Routines(source, []string{"Nothing"}).newLowerer(new(ir.Func))
		s := lowerer.shapeOf(elementOf(source.Main.Var("v").Type()))
		got := fmt.Sprintf("%d bytes at %d in %d registers", s.size, s.align, len(s.parts()))
		if s.large {
			got = fmt.Sprintf("%d bytes at %d in memory", s.size, s.align)
		}
		var offsets []int
		for _, f := range s.fields {
			offsets = append(offsets, f.offset)
		}
		if offsets != nil {
			got += fmt.Sprint(", fields at ", offsets)
		}
		if got != want {
			t.Errorf("%s has %s; want %s", name, got, want)
		}
	}
}

func faultsOf(f *ir.Func) (faults []string) {
	for v := range f.Values {
		if v.Fault != "" && !slices.Contains(faults, v.Fault) {
			faults = append(faults, v.Fault)
		}
	}
	return faults
}

func TestChecksAreExplicit(t *testing.T) {
	for source, want := range map[string]string{
		"(s []int, i int) int { return s[i] }":                       indexFault,
		"(s string, i int64) byte { return s[i] }":                   indexFault,
		"(a *[4]int, i int) int { return a[i] }":                     nilFault + ", " + indexFault,
		"(s []int, i int) []int { return s[i:] }":                    sliceFault,
		"(p *element) int16 { return p.c }":                          nilFault,
		"(f func()) { f() }":                                         nilFault,
		"(x, y int) int { return x % y }":                            "integer divide by zero",
		"(x, y uint64) uint64 { return x / y }":                      "integer divide by zero",
		"(x, y int) int { return x << y }":                           "negative shift amount",
		"(s []float32) { _ = spu.Vectors[spu.Float4](s) }":           "an address is not aligned for its type",
		"(x int, y uint) int { return x<<y/3 + int(elements[1].a) }": "",
	} {
		got := strings.Join(faultsOf(lowered(t, source)), ", ")
		if got != want {
			t.Errorf("func F%s checks for %q; want %q", source, got, want)
		}
	}
}

func TestResultsKeepToTheirTypes(t *testing.T) {
	for source, want := range map[string]ir.Range{
		"(x, y uint8) uint8 { return x + y }": {Min: 0, Max: 255},
		"(x, y int16) int16 { return x * y }": {Min: -32768, Max: 32767},
		"(x int) int8 { return int8(x) }":     {Min: -128, Max: 127},
		"(x uint16) uint16 { return ^x }":     {Min: 0, Max: 65535},
		"(x, y int64) bool { return x == y }": {Min: -1, Max: 0},
		"(s []int) int { return len(s) }":     {Min: 0, Max: ir.MaxLength},
	} {
		f := lowered(t, source)
		opt.Promote(f) // a load would have the range whatever was stored
		opt.Simplify(f)
		got := f.Blocks[len(f.Blocks)-1].Controls[0].Range
		if got != want {
			t.Errorf("func F%s returns %v; want %v", source, got, want)
		}
	}
}

func TestProductsAreFusedUnlessConverted(t *testing.T) {
	for expression, want := range map[string][]isa.Op{
		"x*y + z":             {isa.Fma},
		"z - x*y":             {isa.Fnms},
		"float32(x*y) + z":    {isa.Fm, isa.Fa},
		"float32(+(x*y)) + z": {isa.Fm, isa.Fa},
	} {
		f := lowered(t, "(x, y, z float32) float32 { return "+expression+" }")
		f.RemoveDeadValues()
		var got []isa.Op
		for v := range f.Values {
			if v.Op == ir.Machine {
				got = append(got, v.Inst)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is %v; want %v", expression, got, want)
		}
	}
}

func TestConstantTablesNeedNoCode(t *testing.T) {
	for literal, want := range map[string]bool{
		"[12]int16{1, 11: 2}":                       true,
		"[2][12]int16{{1, 11: 2}, {3}}":             true,
		`[12]string{"a", "b"}`:                      true,
		"[12]int16{1, elements[0].c}":               false,
		"[2][12]int16{{1, 11: 2}, {elements[0].c}}": false,
	} {
		source := loaded(t, "var table = "+literal)
		got := true
		for v := range Routines(source, []string{"Nothing"}).function(source.Main.Func("init")).Values {
			got = got && !v.HasEffect()
		}
		if got != want {
			t.Errorf("%s needs no code: %v", literal, got)
		}
	}
}

func TestEntries(t *testing.T) {
	entry := func(signatureAndBody string) (outcome string) {
		defer func() {
			if refusal := recover(); refusal != nil {
				outcome = refusal.(*ir.Refusal).Error()
			}
		}()
		f := Routines(loaded(t, "func F"+signatureAndBody), []string{"F"}).Entries[0]
		return fmt.Sprint(f.Params, " words ", faultsOf(f))
	}
	for source, want := range map[string]string{
		"(a int8, b int64, c float64, d bool) {}": "6 words []",
		"(s []int32) {}":        "2 words [an address is not aligned for its type a slice's length",
		"(p *[4]byte) {}":       "1 words []",
		"(s string) {}":         "cannot pass s",
		"(s []*int) {}":         "can share only numbers",
		"() int64 { return 0 }": "only one result",
	} {
		got := entry(source)
		if !strings.Contains(got, want) {
			t.Errorf("func F%s gives %q; want %q", source, got, want)
		}
	}
}
