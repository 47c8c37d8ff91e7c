// Command gen writes package fft's routines: assembly for AVX2 and AVX-512, and Go for other processors. Package
// fft's documentation defines the terms leaf, merge, leg, block and group.
//
// Each routine that families.go lists is described once, as a graph of straight-line arithmetic on vectors (graph.go,
// dft.go, routines.go, whole.go). The graph is then printed as assembly (asm.go, instructions.go, alloc.go) or as Go
// (golang.go).
//
// A lane is one float of a vector. Complex numbers are packed if their real and imaginary parts alternate in one
// vector, and split if the parts are in two vectors.
package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A backend prints routines in one language. Each method returns the routine's
// name and its cost, in instructions for one trip of its loop.
type backend interface {
	// whole prints a complete transform of one small size.
	whole(shape wholeShape, dir direction) (name string, cost int)
	// leaf prints a first pass.
	leaf(shape leafShape, dir direction) (name string, cost int)
	// merge prints a pass between the first and the last, which serves both directions.
	merge(lanes, radix int) (name string, cost int)
	// last prints a final merge, which also interleaves the real and imaginary parts.
	last(lanes, radix int, dir direction) (name string, cost int)
}

// describe prints the whole routines and the family's passes with b. It returns the source of a literal that lists
// them, of type fft.routines.
func describe(b backend, wholes []wholeShape, f family) string {
	var s strings.Builder
	s.WriteString("routines{\nwholes: map[int][2]wholeFunc{\n")
	for _, shape := range wholes {
		// A size that has a whole routine always uses it, so its cost is not needed.
		names, _ := bothDirections(func(dir direction) (string, int) { return b.whole(shape, dir) })
		fmt.Fprintf(&s, "%d: {%s},\n", shape.n, names)
	}
	fmt.Fprintf(&s, "},\nlanes: %d,\nleaves: []leafRoutine{\n", f.lanes)
	for _, shape := range f.leafShapes() {
		names, cost := bothDirections(func(dir direction) (string, int) { return b.leaf(shape, dir) })
		fmt.Fprintf(&s, "{%d, %d, %d, [2]leafFunc{%s}},\n", shape.radix, shape.columns(), cost, names)
	}
	s.WriteString("},\nmerges: []mergeRoutine{\n")
	for _, radix := range f.merges {
		name, cost := b.merge(f.lanes, radix)
		// The planner takes the merge's cost for the last merge too.
		lasts, _ := bothDirections(func(dir direction) (string, int) { return b.last(f.lanes, radix, dir) })
		fmt.Fprintf(&s, "{%d, %d, %s, [2]lastFunc{%s}},\n", radix, cost, name, lasts)
	}
	s.WriteString("},\n}")
	return s.String()
}

// bothDirections prints the forward and the inverse form of a routine. It returns their names, separated by a comma,
// and the forward routine's cost, which stands for both since one plan serves both directions.
func bothDirections(routine func(direction) (string, int)) (names string, cost int) {
	forwardName, cost := routine(forward)
	inverseName, _ := routine(inverse)
	return forwardName + ", " + inverseName, cost
}

func main() {
	registration := "import \"github.com/cellbench/cellbench/internal/simd\"\n\nfunc init() {\n"
	constants := make(constantPool)
	avogen.Main("fft", func(w avogen.Width) {
		asm := assembler{width: w, constants: constants}
		literal := describe(asm, vectorWholes[w], vectorFamilies[w])
		registration += fmt.Sprintf("routinesFor[simd.%v] = %s\n", w, literal)
	})
	registration += "}\n"
	if err := writeGo("zroutines_amd64.go", registration); err != nil {
		log.Fatal(err)
	}

	var code goPrinter
	literal := describe(&code, portableWholes, portableFamily)
	declarations := "var portableRoutines = " + literal + "\n" + code.String()
	if err := writeGo("zportable.go", declarations); err != nil {
		log.Fatal(err)
	}
}
