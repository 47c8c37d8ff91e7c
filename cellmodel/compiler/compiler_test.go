package compiler

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// mainWith returns a program whose line 3 is the body of main, with declarations on line 5.
func mainWith(body, declarations string) File {
	return File{Name: "t.go", Source: fmt.Appendf(nil, "package main\nfunc main() {\n%s\n}\n%s\n", body, declarations)}
}

func TestRefusalsNameTheLine(t *testing.T) {
	for _, c := range []struct{ body, declarations, want string }{
		{"defer main()", "", "t.go:3: .*no defer"},
		{"go main()", "", "t.go:3: .*no goroutines"},
		{"m := map[int]int{}; m[1] = 2", "", "t.go:3: .*no type map"},
		{"var c chan int; <-c", "", "t.go:3: .*no type chan"},
		{"var e error; _ = e.Error()", "", "t.go:3: .*no interfaces"},
		{"c := 1i; c *= c", "", "t.go:3: .*no type complex"},
		{"n := 3; println(make([]int, n)[0])", "", "t.go:3: .*no heap"},
		{`s := "a"; println(s + s)`, "", "t.go:3: .*no heap"},
		{"println(*f())", "func f() *int { x := 1; return &x }", "t.go:5: x may outlive"},
		{
			"f()", "var p []int; func keep(s []int) { p = s }; func f() { var a [2]int; keep(a[:]) }",
			"t.go:5: a may outlive",
		},
		{"var p *int; for i := range 2 { x := i; p = &x }; println(*p)", "", "t.go:3: x may outlive"},
		{"a[1] = 1", "var a [1 << 20]int", "t.go:3: .*local store"},
		{"println(1 << 40)", "", "t.go:3:.*overflows"},
	} {
		_, err := execute(mainWith(c.body, c.declarations))
		if err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", c.body, err, c.want)
		}
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	const declarations = "var a [4]int; var n int; var p *int; func f(x int) int { return f(x+1) * 3 }"
	for body, want := range map[string]string{
		"for i := range 9 { a[i+n] = 1; n++ }": "(t.go:3): index out of range",
		"n++; println(len(a[n+4:]))":           "(t.go:3): slice bounds out of range",
		"println(*p)":                          "(t.go:3): nil pointer dereference",
		"n *= 2; println(1 / n)":               "(t.go:3): integer divide by zero",
		"n--; println(1 << n)":                 "(t.go:3): negative shift amount",
		`if n++; n > 0 { panic("no") }`:        "(t.go:3): panic: no",
		"_ = append(a[:], 1)":                  "(t.go:3): append beyond",
		"println(f(1))":                        "(t.go:5): stack overflow",
	} {
		_, err := execute(mainWith(body, declarations))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

const routines = `package k

import "github.com/cellbench/cellbench/cellmodel/spu"

var total, names = first(), []string{"ab", "cde"}
var fetched [4]int32

//go:noinline
func first() int32 { return int32(len(names[1])) }

func Scale(x []int32, by int8) {
	for i := range x {
		x[i] *= int32(by)
		total += x[i]
	}
}

func Total() int32 { return total }

func At(x []int32, i int) int32 { return x[i] }

func Fetch(ea uint64) int32 {
	spu.MfcGet(fetched[:], ea, 3)
	spu.MfcWriteTagMask(1 << 3)
	spu.MfcReadTagStatusAll()
	return fetched[2]
}
`

func TestControlCodeCallsRoutines(t *testing.T) {
	r := Compile(fstest.MapFS{"k.go": {Data: []byte(routines)}}, Options{}, "Scale", "Total", "At", "Fetch")
	m, _ := machine.Preset("ps3")
	chip := cellmodel.New(m, cellmodel.Options{})
	far := chip.Alloc(16)
	cellmodel.Put(chip, far, []int32{5, 6, 7, 8})
	got := make([]int32, 3)
	err := chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
		ppe.Offload(1, func(spe *cellmodel.SPE) {
			buffer := spe.Alloc(16)
			cellmodel.Store(spe, buffer, []int32{1, 2, 3})
			spe.Call(r[0], buffer, 3, -2)
			cellmodel.Load(spe, buffer, got)
			got = append(got, int32(spe.Call(r[1])), int32(spe.Call(r[3], 0, int(far))))
			spe.Call(r[2], buffer, 3, 3)
		})
	})
	want := []int32{-2, -4, -6, 3 - 12, 7}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var fault *cellmodel.Fault
	if !errors.As(err, &fault) || !strings.Contains(err.Error(), "(k.go:20): index out of range") {
		t.Errorf("got %v", err)
	}
}

// Fast mode can reuse the cycles of a routine whose branches and checks see no data.
func TestShapesAreFound(t *testing.T) {
	const source = "package k\n" +
		"func Fill(x []int32, v int32) { for i := range x { x[i] += v } }\n" +
		"func Look(x []uint8) { x[x[0]]++ }"
	r := Compile(fstest.MapFS{"k.go": {Data: []byte(source)}}, Options{}, "Fill", "Look")
	fill, look := r[0], r[1]
	if fill.Err() != nil || fill.DataDependent || !fill.Shapes[1] || fill.Shapes[2] || !look.DataDependent {
		t.Errorf("%v: %v %v %v", fill.Err(), fill.DataDependent, fill.Shapes, look.DataDependent)
	}
}

func TestRecursiveParameterTypesAreRefused(t *testing.T) {
	for _, definition := range []string{"*T", "[]T", "[1]*T", "[2][]T", "struct{ next *T }"} {
		source := "package k\ntype T " + definition + "\nfunc F(p *T) bool { return p == nil }"
		r := Compile(fstest.MapFS{"k.go": {Data: []byte(source)}}, Options{}, "F")[0]
		if r.Err() == nil || !strings.Contains(r.Err().Error(), "can share only numbers") {
			t.Errorf("type T %s: %v", definition, r.Err())
		}
	}
}

func TestInlineDirective(t *testing.T) {
	large := "func f(x int) int { " + strings.Repeat("x = x*x + 1; ", 100) + "return x }\n"
	instructions := func(declaration string) int {
		source := "package k\n" + declaration + "func F(x int) int { return f(f(f(x))) }"
		r := Compile(fstest.MapFS{"k.go": {Data: []byte(source)}}, Options{}, "F")[0]
		if r.Err() != nil {
			t.Fatal(r.Err())
		}
		return len(r.Code) / 4
	}
	called, inlined := instructions(large), instructions("//go:inline\n"+large)
	if inlined < 2*called {
		t.Errorf("three calls take %d instructions, and three copies %d", called, inlined)
	}
	agreeWithGo(t, []File{mainWith("println(f(9))",
		"//go:inline\nfunc f(n int) int { if n < 2 { return n }; return f(n-1) + f(n-2) }")})
}

func TestLargeVariablesStartALine(t *testing.T) {
	source := mainWith("i := int(a[0]); println(b[i], c[i]); a[i], b[i], c[i] = 1, 2, 3",
		"var a [17]byte; var b [1040]byte; var c [2000]byte")
	image, err := Program([]File{source}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	aligned := 0
	for _, s := range image.Symbols {
		if !s.Routine && !strings.HasSuffix(s.Name, "a") && s.Address%cellmodel.Line == 0 {
			aligned++
		}
	}
	if aligned != 2 {
		t.Errorf("the symbols are %v", image.Symbols)
	}
}

// A word without a line would be taken for data, and its function's name would be lost from listings and profiles.
func TestEveryFunctionStartsWithCode(t *testing.T) {
	source := mainWith("println(f(g) + f(g+1)); g++",
		"var g int\n//go:noinline\nfunc f(i int) int { var a [20]int; a[g] = 1; return a[i] + g }")
	image, err := Program([]File{source}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(image.Symbols, func(s object.Symbol) bool { return s.Name == "f" && s.Routine }) {
		t.Errorf("the symbols are %v", image.Symbols)
	}
}

func TestLargeLoopVariableKeepsItsValue(t *testing.T) {
	agreeWithGo(t, []File{mainWith("for a := [20]int{1, 7}; a[0] < 4; a[0]++ { show(&a) }",
		"//go:noinline\nfunc show(a *[20]int) { println(a[0], a[1]) }")})
}

func TestIteratorCanSwapLargeVariables(t *testing.T) {
	agreeWithGo(t, []File{mainWith("for x, y = range swapped { println(x[0], y[0]) }",
		"var x, y = [20]int{1}, [20]int{2}\nfunc swapped(yield func(a, b [20]int) bool) { yield(y, x) }")})
}

func TestSpills(t *testing.T) {
	const values = 200
	var declare, update, sum string
	for i := range values {
		declare += fmt.Sprintf("v%d := uint32(%[1]d); ", i)
		update += fmt.Sprintf("v%d += v%d ^ i; ", i, (i+7)%values)
		sum += fmt.Sprintf("v%d + ", i)
	}
	body := declare + "for i := range uint32(99) { " + update + "if i%9 == 0 { println(i) } }; println(" + sum + "0)"
	agreeWithGo(t, []File{mainWith(body, "")})
}

// A trip loads two vectors, stores one and has three instructions for the even pipe, so that any copy or step would
// show.
func TestPipelinedTripsHaveLittleOverhead(t *testing.T) {
	const trips, pipeCycles = 2000, 3
	source := fmt.Appendf(nil, `package main
import "github.com/cellbench/cellbench/cellmodel/spu"
var x, y, z [%d]spu.Float4
func main() {
	var before spu.Float4
	for i := range z {
		here := y[i]
		z[i] = spu.Mul(spu.Add(before, x[i]), spu.Sub(here, before))
		before = here
	}
	x[0], y[0] = z[1], z[2]
}`, trips)
	run, err := execute(File{Name: "t.go", Source: source})
	if err != nil {
		t.Fatal(err)
	}
	perTrip := float64(run.Cycles()) / trips
	if perTrip > pipeCycles+1.5 {
		t.Errorf("a trip takes %.1f cycles", perTrip)
	}
}

// The cycles are those of GCC 4.1.2's code for the C files beside the Go ones.
func TestNoSlowerThanGCC(t *testing.T) {
	for name, gcc := range map[string]int64{"crc": 158_869, "sort": 370_629} {
		run, err := execute(readPrograms(t, "testdata/yardstick/"+name+".go")[0])
		if err != nil {
			t.Fatal(err)
		}
		cycles := run.Cycles() - run.SPEs[0].Cycles[trace.ChannelWait] // the PPE's time to print; the C prints nothing
		if cycles > gcc {
			t.Errorf("%s takes %d cycles, and GCC's code %d", name, cycles, gcc)
		}
	}
}

// Any file gives a program, or an error that names it.
func FuzzProgram(f *testing.F) {
	for _, program := range readPrograms(f, "testdata/yardstick/*.go") {
		f.Add(program.Source)
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		_, err := Program([]File{{Name: "t.go", Source: source}}, Options{})
		moved := strings.Contains(string(source), "line ") // by a directive
		if err != nil && !moved && !strings.Contains(err.Error(), "t.go") {
			t.Error(err)
		}
	})
}

// BenchmarkCompile compiles a dense random program, and reports its lines.
func BenchmarkCompile(b *testing.B) {
	program := randomProgramOf(1, 40)
	for b.Loop() {
		if _, err := Program([]File{program}, Options{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(strings.Count(string(program.Source), "\n")), "lines")
}
