package reports

import (
	"slices"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// covarianceFindings holds the values that prose/covariance.tmpl shows. The study compares two Cell servers: the
// QS20, and the later QS22, whose double precision is faster. Pearson's method adds up products of deviations from the
// mean. Kendall's method adds up products of signs over all pairs of samples, and so computes far more for each byte
// that it reads.
type covarianceFindings struct {
	Pearson, Kendall covarianceRuns // the two methods in the variant `unrolled`
	Inline           covarianceRuns // Kendall's method in `unrolled`, with the sign function inlined
	Blocked          covarianceRuns // Pearson's method in `tuned`, which is a blocked matrix product
	PeakGain         float64        // the QS22's peak rate divided by the QS20's, in double precision

	Runs   table.Table
	Rates  plots.Grid
	Cycles plots.Stack
}

// covarianceRuns describes the runs of one method and variant on the QS20 and on the QS22.
type covarianceRuns struct {
	Items, Samples int // the input's columns and rows
	QS20, QS22     memoryUse
	Gain           float64 // the speed-up of the QS22 over the QS20
}

// ComputeBound reports whether the SPEs hardly wait for data on either machine.
func (c covarianceRuns) ComputeBound() bool { return c.QS20.ComputeBound() && c.QS22.ComputeBound() }

func writeCovariance(s *section) {
	results := s.Sweep("covariance/case=all/variant=unrolled,tuned/machine=qs20,qs22")
	unrolled := s.Sweep("covariance/case=all/variant=unrolled/machine=qs20,qs22")
	s.Write(covarianceFindings{
		Pearson:  findCovarianceRuns(s.source, "pearson", "unrolled"),
		Kendall:  findCovarianceRuns(s.source, "kendall", "unrolled"),
		Inline:   findCovarianceRuns(s.source, "kendall-inline", "unrolled"),
		Blocked:  findCovarianceRuns(s.source, "pearson", "tuned"),
		PeakGain: peakGain(s.source, "qs22", "qs20"),
		Runs:     covarianceTable(results),
		Rates:    covarianceRates(s.source, results),
		Cycles:   breakdown("Covariance: where the cycles go", unrolled, "case", "machine"),
	})
}

// covarianceTable tabulates each result's time, rate and use of memory.
func covarianceTable(results []*kernels.Result) table.Table {
	t := table.Table{Header: []string{
		"Case", "Variant", "Machine", "Time", "Rate", "Of the memory's peak", "Waiting for DMA",
	}}
	for _, r := range results {
		e := r.Experiment
		use := memoryUseOf(r)
		t.Add(e.Case(), e.Variant(), e.Machine.Name, table.Seconds(r.Seconds), table.SI(r.Rate(), "FLOP/s"),
			table.Percent(use.OfPeak), table.Percent(use.Waiting))
	}
	return t
}

// covarianceRates plots the results' rates, with a panel for each machine. The panels share one scale.
func covarianceRates(s *source, results []*kernels.Result) plots.Grid {
	// The axis's top, as a multiple of the tallest bar. It must exceed the room that plots.Bars leaves for a bar's
	// label, or the panel with that bar would get a longer axis than the others.
	const labelRoom = 1.15
	rate := gflopsAxis
	for _, r := range results {
		rate.Max = max(rate.Max, labelRoom*s.Metric(r, "gflops"))
	}

	figure := plots.Grid{Title: "Covariance on eight SPEs"}
	for _, machine := range valuesOf(results, "machine") {
		elsewhere := func(r *kernels.Result) bool { return r.Experiment.Setting("machine") != machine }
		onMachine := slices.DeleteFunc(slices.Clone(results), elsewhere)
		g := s.Grid(onMachine, "gflops", "variant", "case")
		figure.Figures = append(figure.Figures, plots.Bars{
			Title:  machine,
			Groups: g.groups,
			Y:      rate,
			Series: g.Series(),
		})
	}
	return figure
}

// findCovarianceRuns runs one method and variant on both machines. method is the value of the key "case".
func findCovarianceRuns(s *source, method, variant string) covarianceRuns {
	qs20 := s.Run("covariance/case=%s/variant=%s/machine=qs20", method, variant)
	qs22 := s.Run("covariance/case=%s/variant=%s/machine=qs22", method, variant)
	return covarianceRuns{
		Items:   qs20.Experiment.Int("items"),
		Samples: qs20.Experiment.Int("samples"),
		QS20:    memoryUseOf(qs20),
		QS22:    memoryUseOf(qs22),
		Gain:    qs20.Seconds / qs22.Seconds,
	}
}
