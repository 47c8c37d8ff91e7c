// Pair rewrites benchmark results so that benchstat sets each variant beside its
// problem's reference, in two columns however many variants there are:
//
//	pair <results | benchstat -table problem -col code -
//
// A problem is a name without its variant and its SPEs or threads. If it has no
// variant "reference", the others are compared with its first variant.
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

// base is the variant that the others are compared with.
func (g *group) base() string {
	if slices.Contains(g.variants, "reference") {
		return "reference"
	}
	return g.variants[0]
}

// rows lists the variants that get a row: all but the base, unless it is alone.
func (g *group) rows() []string {
	if len(g.variants) == 1 {
		return g.variants
	}
	return slices.DeleteFunc(slices.Clone(g.variants), func(variant string) bool { return variant == g.base() })
}

func pair(out io.Writer, in io.Reader) error {
	w := benchfmt.NewWriter(out)
	groups, err := readGroups(in, w)
	if err != nil {
		return err
	}
	if groups == nil {
		return errors.New("no benchmark with a variant was run")
	}
	// benchstat's base is the column that it meets first, so every row gets its base before any gets its variant.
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

// write puts some results in a variant's row, under a column.
func (g *group) write(w *benchfmt.Writer, variant, column string, results []*benchfmt.Result) error {
	table := g.problem.String()
	if g.base() != "reference" {
		table += ", against " + g.base()
	}
	// benchstat orders the rows of all tables together, so each kernel needs names of its own.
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

// readGroups gathers the results that have a variant, and passes on the units' declarations.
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

// splitName returns an empty group for a benchmark's name, and the name's variant or "".
func splitName(name benchfmt.Name) (g *group, variant string) {
	kernel, pieces := name.Parts()
	g = &group{problem: kernels.Name{Kernel: string(kernel)}, results: map[string][]*benchfmt.Result{}}
	for _, piece := range pieces {
		if strings.HasPrefix(string(piece), "-") { // GOMAXPROCS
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

// add puts a result in its group, which it appends if need be. It ignores one that has no variant.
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
