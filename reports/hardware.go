package reports

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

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
	// Movement scores all the probes that move data. Predicted and Fitted score those of them whose role is
	// [data.Predict] and [data.Fit].
	Movement, Predicted, Fitted Score
	Worst                       probeResult // the probe of data movement that has the largest error
	Loss                        valueRange  // see [softwareLoss]

	BySize, ByDepth, BySPEs streamPlots
}

// A probeResult compares a measurement of real hardware with the model's value. A measurement is a range, so the
// comparison uses the point of the range that is nearest to the model's value.
type probeResult struct {
	Comparison
	Summary     string // what the probe measures
	measurement data.Measurement
}

func writeHardware(s *section) {
	var all, branches, movement []probeResult
	for _, m := range data.Hardware() {
		p := runProbe(s.source, m)
		all = append(all, p)
		if m.Metric == "cycles" { // only the probes of branches count cycles
			branches = append(branches, p)
		} else {
			movement = append(movement, p)
		}
	}
	s.measured = comparisonsOf(all)

	byError := func(a, b probeResult) int { return cmp.Compare(math.Abs(a.Miss()), math.Abs(b.Miss())) }
	s.Write(hardwareFindings{
		Peaks:        s.CompareSet("peak"),
		Measurements: measurementTable(all),
		Branches:     scoreAgainstModel(comparisonsOf(branches)),
		Movement:     scoreAgainstModel(comparisonsOf(movement)),
		Predicted:    ScoreOf(comparisonsOf(movement), data.Predict),
		Fitted:       ScoreOf(comparisonsOf(movement), data.Fit),
		Worst:        slices.MaxFunc(movement, byError),
		Loss:         softwareLoss(movement),
		BySize:       streamsBySize(s.source),
		ByDepth:      streamsByDepth(s.source),
		BySPEs:       streamsBySPEs(s.source),
	})
}

func comparisonsOf(probes []probeResult) (comparisons []Comparison) {
	for _, p := range probes {
		comparisons = append(comparisons, p.Comparison)
	}
	return comparisons
}

// measurementTable tabulates each probe's measured and modelled values. For the column "Corrected", see
// [data.Measurement.Corrected].
func measurementTable(probes []probeResult) table.Table {
	t := table.Table{Header: []string{
		"Microbenchmark", "Source", "Unit", "Measured", "Corrected", "Modelled", "Error", "Role",
	}}
	for _, p := range probes {
		m := p.measurement
		t.Add(p.Summary, m.Source, m.Metric, spellRange(m.Low, m.High), spellRange(m.Corrected()),
			table.Number(p.Modelled), table.Signed(p.Miss()), string(m.Role))
	}
	return t
}

// softwareLoss returns the least and the greatest fraction of its speed that a real machine lost to system software.
// It covers only the measurements that show such a loss, of which there must be at least one.
func softwareLoss(probes []probeResult) valueRange {
	var losses []float64
	for _, p := range probes {
		if p.measurement.Efficiency < 1 {
			losses = append(losses, 1-p.measurement.Efficiency)
		}
	}
	return rangeOf(losses)
}

// runProbe runs the probe that corresponds to a measurement, on the measurement's machine.
func runProbe(s *source, m data.Measurement) probeResult {
	p, ok := probe.Find(m.Experiment)
	if !ok {
		s.Check(fmt.Errorf("no probe is called %s", m.Experiment))
	}
	modelled := measureOn(s, m.Machine, p.Run)
	c := Comparison{Row: m.Row, Modelled: modelled}
	c.Value = m.Nearest(modelled)
	return probeResult{Comparison: c, Summary: p.Summary, measurement: m}
}

// measureOn runs a microbenchmark on the preset machine with the given name, and returns its result.
func measureOn(s *source, preset string, run func(context.Context, machine.Machine) (float64, error)) float64 {
	var value float64
	m := s.Preset(preset)
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		value, err = run(ctx, m)
		return err
	})
	return value
}

// spellRange formats a range as "low to high", or as one number if its ends are equal.
func spellRange(low, high float64) string {
	if low == high {
		return table.Number(low)
	}
	return table.Number(low) + " to " + table.Number(high)
}
