package reports

import (
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// creditFindings holds the values that prose/creditmetrics.tmpl shows. CreditMetrics estimates the losses on a
// portfolio of loans by Monte Carlo simulation. In finance, a borrower is called a name.
type creditFindings struct {
	Names, Scenarios int // the numbers of borrowers and of Monte Carlo trials
	QS20, QS22       creditMachine
	PeakGain         float64 // the QS22's peak rate divided by the QS20's, in double precision
	ProductGain      float64 // the speed-up of the QS22 over the QS20 in the matrix product of `unrolled`
	VectorGain       float64 // the speed-up of `unrolled` over `reference`, on the QS20

	Runs    table.Table
	Scaling plots.Lines
	Cycles  plots.Stack
}

// A creditMachine describes the run of `unrolled` on eight SPEs of one machine.
type creditMachine struct {
	Seconds      float64    // the run's time
	Longest      string     // the step that takes most time
	LongestShare float64    // that step's fraction of the time
	Stall        causeShare // see [largestStall]

	GainOn8, GainOn16 float64 // the speed-ups of 8 and 16 SPEs over one
	TunedGain         float64 // the speed-up of `tuned` over `unrolled`
}

// creditSteps lists the steps of a run. Each has the metric that times the step, a heading for a table's column, and
// the words that name the step in a sentence.
var creditSteps = []struct{ metric, heading, words string }{
	{metric: "factor-seconds", heading: "Factor", words: "the Cholesky factor"},
	{metric: "draw-seconds", heading: "Draw", words: "drawing the variates"},
	{metric: "product-seconds", heading: "Product", words: "the matrix product"},
	{metric: "revalue-seconds", heading: "Revalue", words: "revaluing the names"},
}

func writeCreditMetrics(s *section) {
	runs := s.Sweep("creditmetrics/machine=qs20/variant=all")
	runs = append(runs, s.Sweep("creditmetrics/machine=qs22/variant=unrolled,tuned")...)
	scaling := s.Sweep("creditmetrics/variant=unrolled/machine=qs20,qs22/spes=1,8,16")
	productSeconds := func(machine string) float64 {
		return s.Metric(creditRun(s.source, machine, "unrolled", chipSPEs), "product-seconds")
	}
	f := creditFindings{
		Names:       runs[0].Experiment.Int("names"),
		Scenarios:   runs[0].Experiment.Int("scenarios"),
		QS20:        findCreditMachine(s.source, "qs20"),
		QS22:        findCreditMachine(s.source, "qs22"),
		PeakGain:    peakGain(s.source, "qs22", "qs20"),
		ProductGain: productSeconds("qs20") / productSeconds("qs22"),
		Runs:        creditStepTable(s.source, runs),
		Cycles:      breakdown("CreditMetrics: where the cycles go", runs, "machine", "variant"),
		Scaling: plots.Lines{
			Title:  "CreditMetrics on the two blades",
			X:      speAxis,
			Y:      plots.Axis{Label: "Scenarios", Unit: "millions per second"},
			Curves: s.Grid(scaling, sampleRate, "machine", "spes").Curves(),
		},
	}
	reference := creditRun(s.source, "qs20", "reference", chipSPEs)
	f.VectorGain = reference.Seconds / f.QS20.Seconds
	s.Write(f)
}

// creditStepTable tabulates each result's time, and the time of each of its steps.
func creditStepTable(s *source, results []*kernels.Result) table.Table {
	t := table.Table{Header: []string{"Machine", "Variant", "Time"}}
	for _, step := range creditSteps {
		t.Header = append(t.Header, step.heading)
	}
	for _, r := range results {
		cells := []string{r.Experiment.Machine.Name, r.Experiment.Variant(), table.Seconds(r.Seconds)}
		for _, step := range creditSteps {
			cells = append(cells, table.Seconds(s.Metric(r, step.metric)))
		}
		t.Add(cells...)
	}
	return t
}

// creditRun returns the result of one experiment at the default size.
func creditRun(s *source, machine, variant string, spes int) *kernels.Result {
	return s.Run("creditmetrics/machine=%s/variant=%s/spes=%d", machine, variant, spes)
}

// findCreditMachine measures the preset machine with the given name.
func findCreditMachine(s *source, machine string) creditMachine {
	one := creditRun(s, machine, "unrolled", oneSPE)
	eight := creditRun(s, machine, "unrolled", chipSPEs)
	sixteen := creditRun(s, machine, "unrolled", bladeSPEs)
	tuned := creditRun(s, machine, "tuned", chipSPEs)
	m := creditMachine{
		Seconds:   eight.Seconds,
		Stall:     largestStall(eight),
		GainOn8:   one.Seconds / eight.Seconds,
		GainOn16:  one.Seconds / sixteen.Seconds,
		TunedGain: eight.Seconds / tuned.Seconds,
	}
	for _, step := range creditSteps {
		part := s.Metric(eight, step.metric) / eight.Seconds
		if part > m.LongestShare {
			m.Longest = step.words
			m.LongestShare = part
		}
	}
	return m
}
