// Package bench is the catalogue of experiments, and runs many of them at once.
//
// [Parse] reads the name of any kernel's experiment, [Expand] a name whose keys
// list several values, and a [Runner] carries experiments out on all cores.
//
// The package's benchmarks run the catalogue:
//
//	go test -run '^$' -bench GEMM/case=atb ./bench
package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/suggest"
	"github.com/cellbench/cellbench/kernels"
)

// An Entry is a kernel's place in the catalogue.
type Entry struct {
	// Name is the kernel's name as its benchmark spells it: "GEMM" for BenchmarkGEMM.
	Name   string
	Kernel *kernels.Kernel
	// Benchmarks are patterns for [Expand], less the kernel's name. They cover
	// each variant of each case with all other keys at their defaults, which
	// the report's roofline draws, and machine=host if the kernel runs there.
	Benchmarks []string
	// Small is keys that shrink a problem too long to verify at the paper's size,
	// or to interpret.
	Small string
}

// Experiments lists what the entry benchmarks.
func (entry Entry) Experiments() (all []kernels.Experiment, err error) {
	seen := map[string]bool{}
	for _, pattern := range entry.Benchmarks {
		experiments, err := Expand(entry.Kernel.Name+"/"+pattern, "")
		if err != nil {
			return nil, err
		}
		for _, e := range experiments {
			if name := e.String(); !seen[name] {
				seen[name], all = true, append(all, e)
			}
		}
	}
	return all, nil
}

// Standard lists those of the Experiments that differ from the kernel's default
// in their case and variant alone: the paper's sizes, SPEs and machine.
func (entry Entry) Standard() ([]kernels.Experiment, error) {
	all, err := entry.Experiments()
	return slices.DeleteFunc(all, func(e kernels.Experiment) bool {
		standard, err := entry.Kernel.Parse(ShortName(e))
		return err != nil || standard.String() != e.String()
	}), err
}

// ShortName is an experiment's kernel, case and variant.
func ShortName(e kernels.Experiment) string {
	name := e.Kernel.Name
	for _, key := range []string{"case", "variant"} {
		if value := e.Value(key); value != "" {
			name += "/" + key + "=" + value
		}
	}
	return name
}

// Names lists the catalogue's kernels.
func Names() (names []string) {
	for _, entry := range Catalogue {
		names = append(names, entry.Kernel.Name)
	}
	return names
}

// Find returns the entry of the kernel that a name begins with.
func Find(name string) (Entry, error) {
	kernel, _, _ := strings.Cut(strings.ToLower(name), "/")
	kernel = strings.TrimSpace(kernel)
	i := slices.Index(Names(), kernel)
	if i < 0 {
		return Entry{}, fmt.Errorf("there is no kernel %q; %s", kernel, suggest.OneOf(kernel, Names()))
	}
	return Catalogue[i], nil
}

// Parse reads the name of an experiment of any kernel.
func Parse(name string) (kernels.Experiment, error) { return ParseOn(name, "") }

// ParseOn is like Parse, with the text of a machine file.
func ParseOn(name, machineFile string) (kernels.Experiment, error) {
	entry, err := Find(name)
	if err != nil {
		return kernels.Experiment{}, err
	}
	return entry.Kernel.ParseOn(name, machineFile)
}

// With returns a name in which each of the key=value parts, joined by slashes,
// replaces any that has the same key.
func With(name, keys string) string {
	parts := strings.Split(name, "/")
	for part := range strings.SplitSeq(keys, "/") {
		if key, _, _ := strings.Cut(part, "="); key != "" {
			parts = append(slices.DeleteFunc(parts, func(p string) bool { return strings.HasPrefix(p, key+"=") }), part)
		}
	}
	return strings.Join(parts, "/")
}
