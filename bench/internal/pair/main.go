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

// A group is the results of one problem on one number of SPEs or threads.
type group struct {
	problem  kernels.Name
	workers  kernels.Part                  // such as spes=8 or threads=2
	variants []string                      // in the order of their first results
	results  map[string][]*benchfmt.Result // by variant
}

// base returns the variant that the other variants are compared with.
func (g *group) base() string {
	if slices.Contains(g.variants, "reference") {
		return "reference"
	}
	return g.variants[0]
}

// rows returns the variants that get a row of the table. The base gets a row only if it is the sole variant.
func (g *group) rows() []string {
	if len(g.variants) == 1 {
		return g.variants
	}
	return slices.DeleteFunc(slices.Clone(g.variants), func(variant string) bool { return variant == g.base() })
}

// pair reads results in the Go benchmark format from in, and writes the rearranged results to out.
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
		for _, variant := range g.rows() {
			if err := g.write(w, variant, g.base(), g.results[g.base()]); err != nil {
				return err
			}
		}
	}
	for _, g := range groups {
		for _, variant := range g.rows() {
			if variant == g.base() {
				continue
			}
			if err := g.write(w, variant, "variant", g.results[variant]); err != nil {
				return err
			}
		}
	}
	return nil
}

// write writes results under the names that make benchstat show them in the row of variant and in the given column.
func (g *group) write(w *benchfmt.Writer, variant, column string, results []*benchfmt.Result) error {
	table := g.problem.String()
	if g.base() != "reference" {
		table += ", against " + g.base()
	}
	// benchstat uses one order of rows for all tables. The kernel's name keeps each kernel's order independent.
	row := fmt.Sprintf("%s/variant=%s/%s", g.problem.Kernel, variant, g.workers)
	for _, r := range results {
		moved := &benchfmt.Result{Name: benchfmt.Name(row), Iters: r.Iters, Values: r.Values}
		moved.Config = []benchfmt.Config{
			{Key: "problem", Value: []byte(table), File: true},
			{Key: "code", Value: []byte(column), File: true},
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
			groups = add(groups, record.Clone())
		}
	}
	return groups, reader.Err()
}

// splitName parses a benchmark's name. It returns a group with that problem and workers but no results, and the
// variant, which is empty if the name has none.
func splitName(name benchfmt.Name) (g *group, variant string) {
	kernel, pieces := name.Parts()
	g = &group{problem: kernels.Name{Kernel: string(kernel)}, results: map[string][]*benchfmt.Result{}}
	for _, piece := range pieces {
		if strings.HasPrefix(string(piece), "-") { // the suffix that gives GOMAXPROCS
			continue
		}
		for _, part := range kernels.SplitParts(string(piece)) {
			switch part.Key {
			case "variant":
				variant = part.Value
			case "spes", "threads":
				g.workers = part
			default:
				g.problem.Parts = append(g.problem.Parts, part)
			}
		}
	}
	return g, variant
}

// add adds r to its group, creating the group if necessary, and returns the updated list. It ignores a result that has
// no variant.
func add(groups []*group, r *benchfmt.Result) []*group {
	g, variant := splitName(r.Name)
	if variant == "" {
		return groups
	}
	same := func(other *group) bool {
		return other.workers == g.workers && other.problem.String() == g.problem.String()
	}
	if i := slices.IndexFunc(groups, same); i >= 0 {
		g = groups[i]
	} else {
		groups = append(groups, g)
	}
	if g.results[variant] == nil {
		g.variants = append(g.variants, variant)
	}
	g.results[variant] = append(g.results[variant], r)
	return groups
}
