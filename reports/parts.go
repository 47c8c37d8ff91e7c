package reports

import (
	"strings"
	"sync"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file has the tables and figures that most studies need.

// canonical is an experiment's one name, or for one that cannot be run, its name as given.
func canonical(name string) string {
	if e, err := bench.Parse(name); err == nil {
		return e.String()
	}
	return name
}

var publishedByName = sync.OnceValue(func() map[[2]string]data.Row {
	rows := map[[2]string]data.Row{}
	for _, r := range data.Published() {
		rows[[2]string{canonical(r.Experiment), r.Metric}] = r
	}
	return rows
})

func publishedRow(name, metric string) (data.Row, bool) {
	row, ok := publishedByName()[[2]string{canonical(name), metric}]
	return row, ok
}

// breakdown draws the share of each result's cycles that had each cause. A row
// is named by its values of the keys.
func breakdown(title string, results []*kernels.Result, keys ...string) plots.Stack {
	stack := plots.Stack{Title: title, X: plots.Axis{Label: "Share of the SPEs' cycles", Unit: "%"}, Share: true}
	for cause := range trace.NumCauses {
		stack.Parts = append(stack.Parts, cause.String())
	}
	for _, r := range results {
		var row plots.Row
		for _, key := range keys {
			row.Name = strings.TrimSpace(row.Name + " " + r.Experiment.Setting(key))
		}
		for _, cycles := range r.Region.Total().Cycles {
			row.Values = append(row.Values, float64(cycles))
		}
		stack.Rows = append(stack.Rows, row)
	}
	return stack
}

// share is the fraction of a result's cycles that had any of the causes.
func share(r *kernels.Result, causes ...trace.Cause) float64 {
	return r.Region.Total().Cycles.Share(causes...)
}

// memoryRate is the bytes a second that a result moves through main memory.
func memoryRate(r *kernels.Result) float64 { return float64(r.Region.Total().MemoryBytes) / r.Seconds }

// defaultSection is that of a kernel that no study covers.
func defaultSection(entry bench.Entry) func(*section) {
	return func(s *section) {
		name := entry.Kernel.Name
		if _, err := Select(name); err == nil {
			s.CompareTable("Published beside modelled", name)
		}
		results := s.standard(entry)
		t := table.Table{Header: []string{"Experiment", "Time", "Rate", "Main memory", "Waiting for DMA"}}
		for _, r := range results {
			t.Add("`"+r.Experiment.String()+"`", table.Seconds(r.Seconds), table.SI(r.Rate(), r.Work.Unit.PerSecond()),
				table.SI(memoryRate(r), "B/s"), table.Percent(share(r, trace.DMAWait)))
		}
		s.Table("At the paper's sizes", "", t)
		if results != nil {
			s.Figure(name+"-cycles", "The cycles of each variant, by cause.", breakdown(name+": where the cycles go", results, "case", "variant"))
		}
	}
}

// standard runs each case and variant of a kernel at the paper's sizes.
func (s *section) standard(entry bench.Entry) []*kernels.Result {
	experiments, err := entry.Standard()
	s.Check(err)
	results, err := s.runner.Results(experiments)
	s.Check(err)
	return results
}
