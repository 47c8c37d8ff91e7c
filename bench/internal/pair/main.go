// Pair rewrites benchmark results so that benchstat compares each variant of a problem with
// the variant "reference". Each table has two columns, however many variants there are:
//
//	pair <results | benchstat -table problem -col code -
//
// A problem is a benchmark's name without the keys variant, spes and threads. If a problem
// has no variant "reference", its first variant is the base of the comparison.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/cellbench/cellbench/kernels"
)

func main() {
	log.SetFlags(0)
	if err := pair(os.Stdout, os.Stdin); err != nil {
		log.Fatal(err)
	}
}

// reference is the variant that the others are compared with, if the problem has it.
const reference = "reference"

// othersHeading heads a table's second column, in which each row shows its own variant. The base heads the first.
const othersHeading = "variant"

// A group is the results of one problem on one number of SPEs or threads.
type group struct {
	problem  kernels.Name
	workers  kernels.Part                  // such as spes=8 or threads=2
	variants []string                      // in the order of their first results; never empty
	results  map[string][]*benchfmt.Result // by variant
}

// base returns the variant that the other variants are compared with.
func (g *group) base() string {
	if slices.Contains(g.variants, reference) {
		return reference
	}
	return g.variants[0]
}

// rows returns the variants that get a row of the table. The base gets a row only if it is the sole variant.
func (g *group) rows() []string {
	if len(g.variants) == 1 {
		return g.variants
	}
	return g.others()
}

// others returns every variant but the base.
func (g *group) others() []string {
	isBase := func(variant string) bool { return variant == g.base() }
	return slices.DeleteFunc(slices.Clone(g.variants), isBase)
}

// pair reads results in the Go benchmark format from its input, and writes them rearranged to its output.
func pair(out io.Writer, in io.Reader) error {
	w := benchfmt.NewWriter(out)
	groups, err := readGroups(in, w)
	if err != nil {
		return err
	}
	if groups == nil {
		return errors.New("no benchmark with a variant was run")
	}
	// benchstat compares with the first column that it reads, so write the base column of every row first.
	for _, g := range groups {
		base := g.base()
		for _, variant := range g.rows() {
			if err := g.write(w, position{row: variant, column: base}, g.results[base]); err != nil {
				return err
			}
		}
	}
	for _, g := range groups {
		for _, variant := range g.others() {
			if err := g.write(w, position{row: variant, column: othersHeading}, g.results[variant]); err != nil {
				return err
			}
		}
	}
	return nil
}

// A position is a place in the table of a group's problem.
type position struct {
	row    string // a variant
	column string // the column's heading
}

// write writes results under the names that make benchstat show them at the given position.
func (g *group) write(w *benchfmt.Writer, at position, results []*benchfmt.Result) error {
	table := g.problem.String()
	if g.base() != reference {
		table += ", against " + g.base()
	}
	// benchstat uses one order of rows for all tables. The kernel's name keeps each kernel's order independent.
	row := fmt.Sprintf("%s/variant=%s/%s", g.problem.Kernel, at.row, g.workers)
	for _, r := range results {
		moved := &benchfmt.Result{Name: benchfmt.Name(row), Iters: r.Iters, Values: r.Values}
		moved.Config = []benchfmt.Config{
			{Key: "problem", Value: []byte(table), File: true},
			{Key: "code", Value: []byte(at.column), File: true},
		}
		if err := w.Write(moved); err != nil {
			return err
		}
	}
	return nil
}

// readGroups reads the results that have a variant and groups them. It copies the "Unit" lines to w.
func readGroups(in io.Reader, w *benchfmt.Writer) ([]*group, error) {
	var groups []*group
	reader := benchfmt.NewReader(in, "results")
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return nil, record
		case *benchfmt.UnitMetadata:
			if err := w.Write(record); err != nil {
				return nil, err
			}
		case *benchfmt.Result:
			groups = add(groups, record.Clone()) // the reader reuses the record
		}
	}
	return groups, reader.Err()
}

// splitName splits a benchmark's name into its problem, its spes or threads, and its variant. The variant is empty if
// the name has none.
func splitName(name benchfmt.Name) (problem kernels.Name, workers kernels.Part, variant string) {
	kernel, pieces := name.Parts()
	problem.Kernel = string(kernel)
	for _, piece := range pieces {
		if strings.HasPrefix(string(piece), "-") { // the suffix that gives GOMAXPROCS
			continue
		}
		for _, part := range kernels.SplitParts(string(piece)) {
			switch part.Key {
			case "variant":
				variant = part.Value
			case "spes", "threads":
				workers = part
			default:
				problem.Parts = append(problem.Parts, part)
			}
		}
	}
	return problem, workers, variant
}

// add adds r to its group, creating the group if necessary, and returns the updated list. It ignores a result that has
// no variant.
func add(groups []*group, r *benchfmt.Result) []*group {
	problem, workers, variant := splitName(r.Name)
	if variant == "" {
		return groups
	}
	i := slices.IndexFunc(groups, func(g *group) bool {
		return g.workers == workers && g.problem.String() == problem.String()
	})
	if i < 0 {
		i = len(groups)
		groups = append(groups, &group{problem: problem, workers: workers, results: map[string][]*benchfmt.Result{}})
	}
	g := groups[i]
	if g.results[variant] == nil {
		g.variants = append(g.variants, variant)
	}
	g.results[variant] = append(g.results[variant], r)
	return groups
}
