package reports

import (
	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// defaultFindings holds the values that prose/default.tmpl shows. They can be computed for any kernel.
type defaultFindings struct {
	runsFindings
	Rows       comparisonSet // empty if nothing is published
	CyclesName string        // the file name of the plot Cycles
}

// runsFindings holds a table of a kernel's runs, and a plot of their cycles by cause.
type runsFindings struct {
	Kernel string
	Runs   table.Table
	Cycles plots.Stack
}

// findRuns tabulates and plots results of the named kernel, which differ in their case or variant.
func findRuns(kernel string, results []*kernels.Result) runsFindings {
	return runsFindings{
		Kernel: kernel,
		Runs:   runsTable(results),
		Cycles: breakdown(kernel+": where the cycles go", results, "case", "variant"),
	}
}

// defaultStudy returns a generic study, for a kernel that no entry of [studies] covers.
func defaultStudy(entry bench.Entry) study {
	k := entry.Kernel
	return study{
		id:      k.Name,
		name:    entry.Title(),
		title:   k.Heading(),
		kernels: []string{k.Name},
		write:   func(s *section) { s.writeTemplate(proseFiles, "default.tmpl", findDefault(s.source, entry)) },
	}
}

// findDefault runs a kernel's standard benchmarks, and compares the model with any published rows of the kernel.
func findDefault(s *source, entry bench.Entry) defaultFindings {
	name := entry.Kernel.Name
	results := s.standard(entry)
	f := defaultFindings{runsFindings: findRuns(name, results), CyclesName: name + "-cycles"}
	published := publishedRows(name)
	if len(published) > 0 {
		f.Rows = s.CompareSet("%s", name)
	}
	return f
}

// runsTable tabulates each result's time, rate and memory traffic, and the share of its cycles spent waiting for DMA.
func runsTable(results []*kernels.Result) table.Table {
	t := table.Table{Header: []string{"Experiment", "Time", "Rate", "Main memory", "Waiting for DMA"}}
	for _, r := range results {
		name := "`" + r.Experiment.String() + "`"
		rate := table.SI(r.Rate(), r.Work.Unit.PerSecond())
		traffic := table.SI(r.MemoryRate(), "B/s")
		waiting := table.Percent(share(r, trace.DMAWait))
		t.Add(name, table.Seconds(r.Seconds), rate, traffic, waiting)
	}
	return t
}
