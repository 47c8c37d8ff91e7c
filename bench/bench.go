// Package bench is the catalogue of experiments, and runs many of them at once.
//
// A [Suite] is some kernels, such as those of the [Catalogue]. [Suite.Parse] reads
// the name of an experiment of any of them, [Suite.Expand] a name whose keys list
// several values, and a [Runner] carries experiments out on all cores.
//
// The package's benchmarks run the catalogue:
//
//	go test -run '^$' -bench GEMM/case=atb ./bench
package bench

import (
	"slices"
	"strings"

	"github.com/cellbench/cellbench/kernels"
)

// An Entry is a kernel's place in a suite. Only Kernel is required.
type Entry struct {
	// Name is the kernel's name as its benchmark spells it: "GEMM" for
	// BenchmarkGEMM. If empty, it is the kernel's, with a capital.
	Name   string
	Kernel *kernels.Kernel
	// Benchmarks are patterns for [Suite.Expand], without the kernel's name. They must
	// include each variant of each case with all other keys at their defaults, because
	// the report's roofline draws those, and machine=host if the kernel runs there.
	// If nil, they are just those.
	Benchmarks []string
	// Small is key=value parts, joined by slashes, that shrink the problem. Tests use
	// them where the paper's size would take too long to verify or to interpret.
	Small string
}

// Title is the entry's Name, or its default.
func (entry Entry) Title() string {
	if entry.Name != "" {
		return entry.Name
	}
	name := entry.Kernel.Name
	return strings.ToUpper(name[:1]) + name[1:]
}

// patterns are the entry's Benchmarks, or their default.
func (entry Entry) patterns() []string {
	if entry.Benchmarks != nil {
		return entry.Benchmarks
	}
	k := entry.Kernel
	cases := ""
	if len(k.Cases) > 0 {
		cases = "case=all/"
	}
	onCell := cases
	if len(k.Variants) > 0 {
		onCell += "variant=all"
	}
	patterns := []string{onCell}
	if len(k.HostVariants) > 0 {
		patterns = append(patterns, cases+"variant=all/machine="+kernels.Host)
	}
	return patterns
}

// Experiments lists what the entry benchmarks.
func (entry Entry) Experiments() ([]kernels.Experiment, error) {
	var all []kernels.Experiment
	for _, parts := range entry.patterns() {
		pattern := kernels.Name{Kernel: entry.Kernel.Name, Parts: kernels.SplitParts(parts)}
		experiments, err := Suite{entry}.Expand(pattern, "")
		if err != nil {
			return nil, err
		}
		all = append(all, experiments...)
	}
	return distinct(all), nil
}

// distinct drops each experiment that has the name of an earlier one, in place.
func distinct(experiments []kernels.Experiment) []kernels.Experiment {
	kept := experiments[:0]
	seen := map[string]bool{}
	for _, e := range experiments {
		name := e.String()
		if !seen[name] {
			seen[name] = true
			kept = append(kept, e)
		}
	}
	return kept
}

// Standard lists the entry's standard experiments; see [IsStandard].
func (entry Entry) Standard() ([]kernels.Experiment, error) {
	all, err := entry.Experiments()
	return slices.DeleteFunc(all, func(e kernels.Experiment) bool { return !IsStandard(e) }), err
}

// IsStandard reports whether an experiment differs from its kernel's default in
// its case and variant alone: it has the paper's sizes, SPEs and machine.
func IsStandard(e kernels.Experiment) bool {
	standard, err := e.Kernel.Parse(ShortName(e))
	return err == nil && standard.String() == e.String()
}
