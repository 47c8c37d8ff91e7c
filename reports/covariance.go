package reports

import (
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// covarianceFindings holds the values that prose/covariance.tmpl shows. The study compares two blades: the QS20, and
// the later QS22, whose double precision is faster.
type covarianceFindings struct {
	Pearson, Kendall covarianceRuns
	Inline           covarianceRuns // Kendall's method, with the sign function inlined
	Blocked          covarianceRuns // Pearson's method in `tuned`
	PeakGain         float64        // the QS22's peak rate divided by the QS20's, in double precision

	Runs   table.Table
	Rates  plots.Grid
	Cycles plots.Stack
}

// covarianceRuns describes the runs of one method and variant on the QS20 and on the QS22.
type covarianceRuns struct {
	Items, Samples int // the size of the problem
	QS20, QS22     memoryUse
	Gain           float64 // the speed-up of the QS22 over the QS20
}

// ComputeBound reports whether the SPEs hardly wait for data on either machine.
func (c covarianceRuns) ComputeBound() bool { return c.QS20.ComputeBound() && c.QS22.ComputeBound() }

func writeCovariance(s *section) {
	results := s.Sweep("covariance/case=all/variant=unrolled,tuned/machine=qs20,qs22")
	unrolled := s.Sweep("covariance/case=all/variant=unrolled/machine=qs20,qs22")
	f := covarianceFindings{
		Pearson:  findCovarianceRuns(s, "pearson", "unrolled"),
		Kendall:  findCovarianceRuns(s, "kendall", "unrolled"),
		Inline:   findCovarianceRuns(s, "kendall-inline", "unrolled"),
		Blocked:  findCovarianceRuns(s, "pearson", "tuned"),
		PeakGain: s.peakGain("qs22", "qs20"),
		Rates:    plots.Grid{Title: "Covariance on eight SPEs"},
		Cycles:   breakdown("Covariance: where the cycles go", unrolled, "case", "machine"),
	}
	f.Runs.Header = []string{"Case", "Variant", "Machine", "Time", "Rate", "Of the memory's peak", "Waiting for DMA"}
	rate := gflopsAxis
	for _, r := range results {
		e := r.Experiment
		use := memoryUseOf(r)
		f.Runs.Add(e.Case(), e.Variant(), e.Machine.Name, table.Seconds(r.Seconds), table.SI(r.Rate(), "FLOP/s"),
			table.Percent(use.OfPeak), table.Percent(use.Waiting))
		// The two machines' plots share one scale, which leaves room for a label above the tallest bar.
		const labelRoom = 1.15
		rate.Max = max(rate.Max, labelRoom*s.Metric(r, "gflops"))
	}
	for _, machine := range []string{"qs20", "qs22"} {
		onMachine := s.Sweep("covariance/case=all/variant=unrolled,tuned/machine=%s", machine)
		g := s.Grid(onMachine, "gflops", "variant", "case")
		f.Rates.Figures = append(f.Rates.Figures, plots.Bars{
			Title:  machine,
			Groups: g.groups,
			Y:      rate,
			Series: g.Series(),
		})
	}
	s.Write(f)
}

func findCovarianceRuns(s *section, method, variant string) covarianceRuns {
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
