package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// workloads runs every case and variant of the studies' kernels at the papers'
// sizes. It leaves out the saturating loops, which are the limits themselves.
func (s *section) workloads(chosen []study) (results []*kernels.Result) {
	for _, entry := range bench.Catalogue {
		name := entry.Kernel.Name
		if name != "peak" && slices.ContainsFunc(chosen, func(st study) bool { return slices.Contains(st.kernels, name) }) {
			results = append(results, s.standard(entry)...)
		}
	}
	return results
}

// problemName is a result's kernel and case.
func problemName(r *kernels.Result) string {
	return strings.TrimSpace(r.Experiment.Kernel.Name + " " + r.Experiment.Case())
}

// fastest keeps the best variant of each kernel and case.
func fastest(results []*kernels.Result) (best []*kernels.Result) {
	for _, r := range results {
		i := slices.IndexFunc(best, func(b *kernels.Result) bool { return problemName(b) == problemName(r) })
		if i < 0 {
			best = append(best, r)
		} else if r.Seconds < best[i].Seconds {
			best[i] = r
		}
	}
	return best
}

// peakFlops is one SPE's rate of multiply-adds: four lanes of single precision
// each cycle, or two of double after each stall.
func peakFlops(m machine.Machine, double bool) float64 {
	if double {
		return 4 * m.ClockGHz * 1e9 / float64(1+m.SPU.DPStall)
	}
	return 8 * m.ClockGHz * 1e9
}

// peakBandwidth is that of the memories of the chips that an experiment runs on.
func peakBandwidth(e kernels.Experiment) float64 {
	chips := (e.SPEs() + e.Machine.SPEsPerChip - 1) / e.Machine.SPEsPerChip
	return e.Machine.Memory.PeakGBs * 1e9 * float64(chips)
}

func writeRoofline(s *section, chosen []study) {
	results := s.workloads(chosen)
	var panels []plots.Roofline
	var machines, absent []string
	for _, r := range results {
		e := r.Experiment
		if r.Work.Unit == kernels.Sample || memoryRate(r) == 0 {
			absent = append(absent, "`"+e.Kernel.Name+"`")
			continue
		}
		title := fmt.Sprintf("Roofline of %d SPEs of the %s", e.SPEs(), e.Machine.Name)
		i := slices.IndexFunc(panels, func(p plots.Roofline) bool { return p.Title == title })
		if i < 0 {
			machines = append(machines, fmt.Sprint(e.Machine.Name, "-", e.SPEs()))
			i, panels = len(panels), append(panels, plots.Roofline{
				Title: title,
				X:     plots.Axis{Label: "Operations for each byte of main memory"},
				Y:     plots.Axis{Label: "Rate", Unit: "op/s"},
				Peaks: []plots.Level{
					{Name: "single precision", Value: float64(e.SPEs()) * peakFlops(e.Machine, false)},
					{Name: "double precision", Value: float64(e.SPEs()) * peakFlops(e.Machine, true)},
				},
				Bandwidths: []plots.Level{{Name: table.Digits(peakBandwidth(e)/1e9, 3) + " GB/s", Value: peakBandwidth(e)}},
			})
		}
		point := plots.Point{X: r.Rate() / memoryRate(r), Y: r.Rate(), Colour: cmp.Or(e.Variant(), "unrolled"), Shape: e.Kernel.Name}
		if slices.Contains(fastest(results), r) {
			point.Label = problemName(r)
		}
		panels[i].Points = append(panels[i].Points, point)
	}
	if panels != nil {
		text := "Each variant at its paper's sizes, with one roofline for each paper's machine. The fastest of each case is labelled."
		if absent != nil {
			text += " Work that is counted in samples has no place here: " + strings.Join(slices.Compact(absent), ", ") + "."
		}
		s.Text("%s", text)
	}
	for i, p := range panels {
		s.Figure("roofline-"+machines[i], p.Title+".", p)
	}
	t := table.Table{Header: []string{"Kernel", "Fastest variant", "SPEs", "Rate", "Of the peak rate", "Of the memory's peak", "Waiting for DMA"}}
	for _, r := range fastest(results) {
		e, ofPeak := r.Experiment, table.None
		if r.Work.Unit == kernels.Flop {
			ofPeak = table.Percent(r.Rate() / peakFlops(e.Machine, r.Work.Double) / float64(e.SPEs()))
		}
		t.Add(problemName(r), cmp.Or(e.Variant(), table.None), strconv.Itoa(e.SPEs()), table.SI(r.Rate(), r.Work.Unit.PerSecond()),
			ofPeak, table.Percent(memoryRate(r)/peakBandwidth(e)), table.Percent(share(r, trace.DMAWait)))
	}
	if t.Rows != nil {
		s.Table("How near the limits each kernel comes", "report", t)
	}
}

func writeWhatIfs(s *section, chosen []study) {
	results := s.workloads(chosen)
	writeOnQS22(s, results)
	writeBandwidths(s, fastest(results))
}

// changed runs each result's experiment again, with other keys.
func (s *section) changed(results []*kernels.Result, keys func(kernels.Experiment) string) []*kernels.Result {
	var experiments []kernels.Experiment
	for _, r := range results {
		e, err := bench.Parse(bench.With(r.Experiment.String(), keys(r.Experiment)))
		s.Check(err)
		experiments = append(experiments, e)
	}
	again, err := s.runner.Results(experiments)
	s.Check(err)
	return again
}

func writeOnQS22(s *section, results []*kernels.Result) {
	results = slices.DeleteFunc(slices.Clone(results), func(r *kernels.Result) bool {
		e := r.Experiment
		return e.Kernel.Name != "gemm" && e.Kernel.Name != "bic" || e.Variant() != "unrolled" && e.Variant() != "tuned"
	})
	if len(results) == 0 {
		return
	}
	t := table.Table{Header: []string{"Kernel", "Variant", "PS3", "QS22", "Speed-up", "Waiting for DMA on the QS22"}}
	var gains []float64
	for i, r := range s.changed(results, func(kernels.Experiment) string { return "machine=qs22" }) {
		gains = append(gains, results[i].Seconds/r.Seconds)
		t.Add(problemName(r), r.Experiment.Variant(), table.Seconds(results[i].Seconds), table.Seconds(r.Seconds), table.Times(gains[i]), table.Percent(share(r, trace.DMAWait)))
	}
	s.Heading("BIC on the QS22")
	s.Text("The QS22's SPEs have %s the PS3's peak rate in double precision. With the same number of SPEs and the PS3's costs on the PPE, the thesis's workloads run %s to %s as fast on it.",
		table.Times(peakFlops(s.Preset("qs22"), true)/peakFlops(s.Preset("ps3"), true)), table.Times(slices.Min(gains)), table.Times(slices.Max(gains)))
	last := results[len(results)-1].Experiment
	s.Table(fmt.Sprintf("Time on %d SPEs", last.SPEs()), "sweep "+last.Kernel.Name+"/case=all/variant=unrolled,tuned/machine=ps3,qs22", t)
}

func writeBandwidths(s *section, best []*kernels.Result) {
	if best == nil {
		return
	}
	scaled := func(by float64) []*kernels.Result {
		return s.changed(best, func(e kernels.Experiment) string { return fmt.Sprint("memory.peak_gbs=", e.Machine.Memory.PeakGBs*by) })
	}
	half, double := scaled(0.5), scaled(2)
	t := table.Table{Header: []string{"Kernel", "Fastest variant", "Time", "With half", "Change", "With double", "Change"}}
	var gainers []string
	for i, r := range best {
		t.Add(problemName(r), cmp.Or(r.Experiment.Variant(), table.None), table.Seconds(r.Seconds),
			table.Seconds(half[i].Seconds), table.Signed(half[i].Seconds/r.Seconds-1), table.Seconds(double[i].Seconds), table.Signed(double[i].Seconds/r.Seconds-1))
		if double[i].Seconds < 0.9*r.Seconds {
			gainers = append(gainers, problemName(r))
		}
	}
	s.Heading("Half and double the memory bandwidth")
	s.Text("Twice the bandwidth saves more than a tenth of the time on %d of the %d problems: %s.", len(gainers), len(best), cmp.Or(strings.Join(gainers, ", "), "none"))
	peak := best[0].Experiment.Machine.Memory.PeakGBs
	s.Table("Each kernel's fastest variant; the command gives the first row",
		fmt.Sprintf("sweep %s --set memory.peak_gbs=%g,%g,%g", bench.ShortName(best[0].Experiment), peak/2, peak, 2*peak), t)
}
