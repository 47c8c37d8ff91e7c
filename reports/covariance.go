package reports

import (
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// A run is compute-bound if its SPEs hardly wait for data, and bandwidth-bound
// if they wait much while the memory is nearly full.
func computeBound(r *kernels.Result) bool { return share(r, trace.DMAWait) < 0.05 }

func bandwidthBound(r *kernels.Result) bool {
	return share(r, trace.DMAWait) > 0.25 && memoryRate(r) > 0.85*peakBandwidth(r.Experiment)
}

func writeCovariance(s *section) {
	const pattern = "covariance/case=all/variant=unrolled,tuned/machine=qs20,qs22"
	results := s.Sweep(pattern)
	run := func(problem, variant, machine string) *kernels.Result {
		return s.Run("covariance/case=%s/variant=%s/machine=%s", problem, variant, machine)
	}
	gain := func(problem, variant string) string {
		return table.Times(run(problem, variant, "qs20").Seconds / run(problem, variant, "qs22").Seconds)
	}
	s.Text("The slides move R's `cov` from the QS20 to the QS22, which has %s the peak rate in double precision and the same bandwidth. Their plots are lost, so there are no published values. On eight SPEs, the move makes Pearson's method %s as fast, Kendall's %s, and Kendall's without its call of `sign` %s. Blocked as a matrix product, Pearson's gains %s.",
		table.Times(peakFlops(s.Preset("qs22"), true)/peakFlops(s.Preset("qs20"), true)),
		gain("pearson", "unrolled"), gain("kendall", "unrolled"), gain("kendall-inline", "unrolled"), gain("pearson", "tuned"))

	t := table.Table{Header: []string{"Case", "Variant", "Machine", "Time", "Rate", "Of the memory's peak", "Waiting for DMA"}}
	for _, r := range results {
		e := r.Experiment
		t.Add(e.Case(), e.Variant(), e.Machine.Name, table.Seconds(r.Seconds), table.SI(r.Rate(), "FLOP/s"),
			table.Percent(memoryRate(r)/peakBandwidth(e)), table.Percent(share(r, trace.DMAWait)))
	}
	s.Table("Pearson on 1,024 items of 8,192 samples, and Kendall on 128 of 4,096", "sweep "+pattern, t)

	rates := plots.Grid{Title: "Covariance on eight SPEs"}
	for _, machine := range []string{"qs20", "qs22"} {
		g := s.Grid(s.Sweep("covariance/case=all/variant=unrolled,tuned/machine=%s", machine), "gflops", "variant", "case")
		top := 1.15 * s.Metric(run("pearson", "tuned", "qs22"), "gflops") // one scale for both, with room for a label
		rates.Figures = append(rates.Figures, plots.Bars{Title: machine, Groups: g.groups, Y: plots.Axis{Label: "Rate", Unit: "Gflop/s", Max: top}, Series: g.Series()})
	}
	s.Figure("covariance-rates", "Rates count the definition's flops, so the tuned Kendall gets credit for the terms that symmetry saves it. No published values exist.", rates)
	s.Figure("covariance-cycles", "The unrolled variant's cycles, by cause.",
		breakdown("Covariance: where the cycles go", s.Sweep("covariance/case=all/variant=unrolled/machine=qs20,qs22"), "case", "machine"))

	const evidence = "The SPEs wait for DMA %s of the time, with the memory at %s of its peak."
	onQS20, onQS22 := run("pearson", "unrolled", "qs20"), run("pearson", "unrolled", "qs22")
	s.Claim("Pearson's covariance is compute-bound on the QS20", holdsIf(computeBound(onQS20)), evidence,
		table.Percent(share(onQS20, trace.DMAWait)), table.Percent(memoryRate(onQS20)/peakBandwidth(onQS20.Experiment)))
	s.Claim("Pearson's covariance is bandwidth-bound on the QS22", holdsIf(bandwidthBound(onQS22)), evidence,
		table.Percent(share(onQS22, trace.DMAWait)), table.Percent(memoryRate(onQS22)/peakBandwidth(onQS22.Experiment)))
	for _, c := range [][2]string{{"kendall", "Kendall's covariance"}, {"kendall-inline", "Kendall's covariance without the sign call"}} {
		onQS20, onQS22 := run(c[0], "unrolled", "qs20"), run(c[0], "unrolled", "qs22")
		s.Claim(c[1]+" is compute-bound on both machines", holdsIf(computeBound(onQS20) && computeBound(onQS22)),
			"The SPEs wait for DMA %s of the time on the QS20, and %s on the QS22.",
			table.Percent(share(onQS20, trace.DMAWait)), table.Percent(share(onQS22, trace.DMAWait)))
	}
}
