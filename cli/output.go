package cli

import (
	"fmt"
	"io"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/reports"
)

// writeResult writes r as readable tables: its time and metrics, and its SPEs' cycles by cause if it used any.
func writeResult(out io.Writer, r *kernels.Result) error {
	verification := "no output computed"
	if r.Verified {
		verification = "output verified"
	}
	var t table.Table
	t.Add("mode", r.Mode+", "+verification)
	t.Add("time", table.Seconds(r.Seconds))
	t.Add("rate", table.SI(r.Rate(), r.Work.Unit.PerSecond()))
	for _, m := range r.Metrics[1:] { // the first is the rate
		t.Add(m.Name, reports.Spell(m.Name, m.Value))
	}
	if r.Experiment.OnHost() {
		return t.WriteText(out)
	}
	total := r.Region.Total()
	moved := table.SI(float64(total.MemoryBytes), "B")
	t.Add("main memory", moved+" at "+table.SI(r.MemoryRate(), "B/s"))
	t.Add("instructions", table.Count(r.Instructions))
	t.Add("simulated in", table.Seconds(r.HostSeconds))
	if err := t.WriteText(out); err != nil {
		return err
	}
	spes := len(r.Region.SPEs)
	if spes == 0 { // the PPE did all the work
		return nil
	}
	fmt.Fprintln(out)
	return cyclesTable(total.Cycles, spes).WriteText(out)
}

// cyclesTable returns a table of the mean cycles per SPE for each cause. cycles is the total over spes SPEs.
func cyclesTable(cycles trace.Breakdown, spes int) table.Table {
	t := table.Table{Header: []string{"Cause", "Cycles per SPE", "Share"}}
	for cause := range trace.NumCauses {
		perSPE := cycles[cause] / int64(spes)
		t.Add(cause.String(), table.Count(perSPE), table.Percent(cycles.Share(cause)))
	}
	return t
}
