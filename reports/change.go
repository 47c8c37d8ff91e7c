package reports

import (
	"slices"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/kernels"
)

// A Change modifies the experiments of published rows, to show the effect of another machine or setting. The zero
// value changes nothing.
type Change struct {
	Keys        string // key=value parts, joined by slashes, to add to each name or replace in it
	MachineFile string // the contents of a machine file, or ""
}

// experiment returns a row's experiment, with the change applied.
func (c Change) experiment(r data.Row) (kernels.Experiment, error) {
	return bench.Catalogue.Parse(c.withKeys(r), c.MachineFile)
}

// withKeys returns the name of a row's experiment, with the change's keys added or replaced.
func (c Change) withKeys(r data.Row) kernels.Name {
	return kernels.SplitName(r.Experiment).With(kernels.SplitParts(c.Keys)...)
}

// Name returns the name of a row's experiment with every key and machine parameter that the change overrides. Parsing
// the name gives the experiment that was actually run. If the row cannot be run, Name returns the row's name
// unchanged.
func (c Change) Name(r data.Row) string {
	published, err := bench.Parse(r.Experiment)
	if err != nil {
		return r.Experiment
	}
	changed, err := c.experiment(r)
	if err != nil {
		return r.Experiment
	}
	name := c.withKeys(r)
	// Add the parts in which the two experiments differ, such as the parameters that the machine file sets.
	before := published.FullName().Parts
	for _, part := range changed.FullName().Parts {
		if !slices.Contains(before, part) {
			name = name.With(part)
		}
	}
	return name.String()
}
