// Package bench is the catalogue of experiments, and runs many of them at once.
//
// A kernel is a workload, and an experiment is a kernel with a value for each of its keys, named as in
// gemm/case=atb/spes=4. A [Suite] is a list of kernels, such as the [Catalogue]. [Suite.Parse] turns a name into an
// experiment, and [Suite.Expand] turns a name that lists several values into many experiments. A [Runner] runs
// experiments on all cores.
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

// An Entry is one kernel of a suite, with the settings for its benchmarks and tests. Only Kernel is required.
type Entry struct {
	// Name is the kernel's name in Go benchmarks: "GEMM" for BenchmarkGEMM. If it is empty, Kernel.Name is used, with
	// its first letter in upper case.
	Name   string
	Kernel *kernels.Kernel
	// Benchmarks lists the experiments to benchmark, as patterns for [Suite.Expand] without the kernel's name. The
	// patterns should include each variant of each case with all other keys at their defaults, because the report's
	// roofline plot draws those experiments. They should also include machine=host if the kernel has host variants. If
	// Benchmarks is nil, it stands for each variant of each case, on the model and, if there are any, on the host.
	Benchmarks []string
	// Small holds key=value parts, joined by slashes, that shrink the problem. Tests use them where the default size
	// would take too long to verify or to interpret.
	Small string
}

// Title returns the kernel's name in Go benchmarks; see [Entry.Name].
func (entry Entry) Title() string {
	if entry.Name != "" {
		return entry.Name
	}
	name := entry.Kernel.Name
	return strings.ToUpper(name[:1]) + name[1:]
}

// patterns returns entry.Benchmarks, or the default patterns if that is nil.
func (entry Entry) patterns() []string {
	if entry.Benchmarks != nil {
		return entry.Benchmarks
	}
	k := entry.Kernel
	var cases, variants string // each stays empty if the kernel lacks that key; an empty part of a pattern is ignored
	if len(k.Cases) > 0 {
		cases = "case=all"
	}
	if len(k.Variants) > 0 {
		variants = "variant=all"
	}
	patterns := []string{cases + "/" + variants}
	if len(k.HostVariants) > 0 {
		patterns = append(patterns, cases+"/variant=all/machine="+kernels.Host)
	}
	return patterns
}

// Experiments returns the experiments that the entry benchmarks, without duplicates.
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

// distinct removes each experiment that has the same name as an earlier one. It reuses the slice's memory.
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
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(e kernels.Experiment) bool { return !IsStandard(e) }), nil
}

// IsStandard reports whether e has the default value for every key except case and variant. The keys include the
// sizes, the number of SPEs and the machine.
func IsStandard(e kernels.Experiment) bool {
	standard, err := e.Kernel.Parse(ShortName(e))
	return err == nil && standard.String() == e.String()
}
