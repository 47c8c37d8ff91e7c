// Command gen writes package fft's routines: assembly for AVX2 and AVX-512, and
// Go for other processors. Each routine is described once, as a graph of
// straight-line arithmetic (dft.go, routines.go), and then printed in either
// language (asm.go, alloc.go, golang.go).
package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/avogen"
)

// A family is the set of passes for one vector width. Its leaves must cover every size that is not covered by a whole
// routine or by a narrower family.
type family struct {
	lanes               int
	leaves, splitLeaves []int // radices of the first pass; see leafShape
	merges              []int // radices of the later passes
}

var (
	portable = family{lanes: 1, splitLeaves: []int{3, 4, 5, 8}, merges: []int{2, 3, 4, 5}}
	vector   = map[avogen.Width]family{
		avogen.AVX2: {
			lanes:       8,
			leaves:      []int{8, 9, 10, 15, 16, 25, 27},
			splitLeaves: []int{16},
			merges:      []int{2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 16},
		},
		avogen.AVX512: {
			lanes:       16,
			leaves:      []int{16},
			splitLeaves: []int{16},
			merges:      []int{2, 3, 4, 5, 6, 8, 9, 10, 16},
		},
	}

	// portableWholes and vectorWholes list the sizes that a single routine transforms whole.
	portableWholes = []wholeShape{
		{n: 1, lanes: 1}, {n: 2, lanes: 1}, {n: 3, lanes: 1}, {n: 4, lanes: 1}, {n: 5, lanes: 1},
	}
	vectorWholes = map[avogen.Width][]wholeShape{
		avogen.AVX2: {
			{n: 5, lanes: packedLanes},
			{n: 6, lanes: packedLanes},
			{n: 8, lanes: 4, leafRadix: 4},
			{n: 9, lanes: packedLanes},
			{n: 10, lanes: packedLanes},
			{n: 12, lanes: 4, leafRadix: 4},
			{n: 15, lanes: packedLanes},
			{n: 16, lanes: 4, leafRadix: 4},
			{n: 18, lanes: packedLanes},
			{n: 20, lanes: 4, leafRadix: 4},
			{n: 24, lanes: 4, leafRadix: 4},
			{n: 25, lanes: 4, leafRadix: 5},
			{n: 27, lanes: packedLanes},
			{n: 30, lanes: 4, leafRadix: 15},
			{n: 32, lanes: 8, leafRadix: 8},
			{n: 36, lanes: 4, leafRadix: 12},
			{n: 40, lanes: 8, leafRadix: 8},
			{n: 45, lanes: 4, leafRadix: 15},
			{n: 48, lanes: 8, leafRadix: 8},
			{n: 50, lanes: 8, leafRadix: 10},
			{n: 54, lanes: 8, leafRadix: 9},
			{n: 60, lanes: 8, leafRadix: 15},
			{n: 64, lanes: 8, leafRadix: 8},
			{n: 75, lanes: 8, leafRadix: 15},
			{n: 80, lanes: 8, leafRadix: 8},
			{n: 96, lanes: 8, leafRadix: 8},
			{n: 128, lanes: 8, leafRadix: 16},
		},
		avogen.AVX512: {
			{n: 128, lanes: 16, leafRadix: 16},
			{n: 256, lanes: 16, leafRadix: 16},
		},
	}
)

// A backend prints routines in one language. Each method returns the routine's
// name and its cost, in instructions for one trip of its loop.
type backend interface {
	whole(shape wholeShape, dir direction) (name string, cost int)
	leaf(shape leafShape, dir direction) (name string, cost int)
	merge(lanes, radix int) (name string, cost int)
	last(lanes, radix int, dir direction) (name string, cost int)
}

// describe has b print the routines, and returns the Go literal that lists them.
func describe(b backend, wholes []wholeShape, f family) string {
	var s strings.Builder
	s.WriteString("routines{\nwholes: map[int][2]wholeFunc{\n")
	for _, shape := range wholes {
		// A size that has a whole routine always uses it, so its cost is not needed.
		names, _ := bothDirections(func(dir direction) (string, int) { return b.whole(shape, dir) })
		fmt.Fprintf(&s, "%d: {%s},\n", shape.n, names)
	}
	fmt.Fprintf(&s, "},\nlanes: %d,\nleaves: []leafRoutine{\n", f.lanes)
	for i, radix := range slices.Concat(f.leaves, f.splitLeaves) {
		shape := leafShape{lanes: f.lanes, radix: radix, split: i >= len(f.leaves)}
		names, cost := bothDirections(func(dir direction) (string, int) { return b.leaf(shape, dir) })
		fmt.Fprintf(&s, "{%d, %d, %d, [2]leafFunc{%s}},\n", radix, shape.columns(), cost, names)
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
		literal := describe(assembler{width: w, constants: constants}, vectorWholes[w], vector[w])
		registration += fmt.Sprintf("routinesFor[simd.%v] = %s\n", w, literal)
	})
	if err := writeGo("zroutines_amd64.go", registration+"}\n"); err != nil {
		log.Fatal(err)
	}

	var code goPrinter
	literal := describe(&code, portableWholes, portable)
	if err := writeGo("zportable.go", "var portableRoutines = "+literal+"\n"+code.String()); err != nil {
		log.Fatal(err)
	}
}
