package reports

import (
	"context"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/probe"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
)

// hardwareFindings holds the values that prose/hardware.tmpl shows. The study runs microbenchmarks (probes) on the
// model, and compares them with measurements of real Cells.
type hardwareFindings struct {
	Peaks comparisonSet // the peak arithmetic rates

	Measurements table.Table
	Branches     Score // of the probes that time branches
	// Movement scores all the probes that move data. Predicted and Fitted score those that have each role.
	Movement, Predicted, Fitted Score
	Worst                       probeResult // the probe of data movement that has the largest error
	// These are the least and the greatest fraction of the hardware's speed that system software takes, among the
	// sources that show such a loss.
	LeastLoss, MostLoss float64

	BySize, ByDepth, BySPEs streamPlots
}

// A probeResult compares a measurement of real hardware with the model's value. A measurement is a range, so the
// comparison uses the point of the range that is nearest to the model's value.
type probeResult struct {
	Comparison
	Summary string // what the probe measures
}

func writeHardware(s *section) {
	f := hardwareFindings{Peaks: s.Beside("peak"), LeastLoss: 1}
	f.Measurements.Header = []string{
		"Microbenchmark", "Source", "Unit", "Measured", "Corrected", "Modelled", "Error", "Role",
	}
	var branches, movement []Comparison
	for _, m := range data.Hardware() {
		p := runProbe(s, m)
		s.measured = append(s.measured, p.Comparison)
		f.Measurements.Add(p.Summary, m.Source, m.Metric, spellRange(m.Low, m.High), spellRange(m.Corrected()),
			table.Number(p.Modelled), table.Signed(p.Miss()), string(m.Role))
		if m.Metric == "cycles" { // only the probes of branches count cycles
			branches = append(branches, p.Comparison)
			continue
		}
		movement = append(movement, p.Comparison)
		if len(movement) == 1 || math.Abs(p.Miss()) > math.Abs(f.Worst.Miss()) {
			f.Worst = p
		}
		loss := 1 - m.Efficiency
		if loss > 0 {
			f.LeastLoss = min(f.LeastLoss, loss)
			f.MostLoss = max(f.MostLoss, loss)
		}
	}
	f.Branches = comparisonSet{All: branches}.Scored()
	f.Movement = comparisonSet{All: movement}.Scored()
	f.Predicted = ScoreOf(movement, data.Predict)
	f.Fitted = ScoreOf(movement, data.Fit)
	f.BySize = streamsBySize(s)
	f.ByDepth = streamsByDepth(s)
	f.BySPEs = streamsBySPEs(s)
	s.Write(f)
}

// runProbe runs the probe that corresponds to a measurement, on the measurement's machine.
func runProbe(s *section, m data.Measurement) probeResult {
	p, ok := probe.Find(m.Experiment)
	if !ok {
		s.Check(fmt.Errorf("no probe is called %s", m.Experiment))
	}
	c := Comparison{Row: m.Row, Modelled: measureOn(s, m.Machine, p.Run)}
	c.Value = m.Nearest(c.Modelled)
	return probeResult{Comparison: c, Summary: p.Summary}
}

// measureOn runs a microbenchmark on the preset machine with the given name, and returns the measured value.
func measureOn(s *section, preset string, run func(context.Context, machine.Machine) (float64, error)) float64 {
	var value float64
	m := s.Preset(preset)
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		value, err = run(ctx, m)
		return err
	})
	return value
}

func spellRange(low, high float64) string {
	if low == high {
		return table.Number(low)
	}
	return table.Number(low) + " to " + table.Number(high)
}
