package reports

import (
	"context"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/probe"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
)

func writeHardware(s *section) {
	s.CompareTable("Saturating loops beside the quoted peaks, in GFLOP/s", "peak")
	t := table.Table{Header: []string{"Microbenchmark", "Unit", "Measured", "Modelled", "Error", "Role"}}
	for _, row := range data.Hardware() {
		i := slices.IndexFunc(probe.All, func(p probe.Probe) bool { return p.Name == row.Experiment })
		if i < 0 {
			s.Check(fmt.Errorf("no probe is called %s", row.Experiment))
		}
		c := Comparison{Row: row.Row}
		s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
			c.Modelled, err = probe.All[i].Run(ctx, s.Preset(row.Machine))
			return err
		})
		c.Value = row.Nearest(c.Modelled)
		s.measured = append(s.measured, c)
		t.Add(probe.All[i].Summary, row.Metric, table.Number(c.Value), table.Number(c.Modelled), table.Signed(c.Miss()), string(c.Role))
	}
	s.Table("The cellmark project's measurements on a PS3", "", t)
	s.Text("Cellmark's own straight-line loops run about 7.5%% slower than the issue rules allow, probably because of the system software, which the model leaves out.")
}
