package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// whatIfFindings holds the values that prose/what-if.tmpl shows: the effects of changes to the machine or the code. A
// field is nil if none of the kernels that it needs is in the report.
type whatIfFindings struct {
	Stores    []storeFindings
	Unroll    *unrollFindings
	QS22      *qs22Findings
	Bandwidth *bandwidthFindings
}

// writeWhatIfs fills the section of what-ifs. It leaves the section empty if the chosen studies have no workloads.
func writeWhatIfs(s *section, chosen []study) {
	results := runWorkloads(s.source, chosen)
	if results == nil {
		return
	}
	f := whatIfFindings{
		QS22:      findQS22(s.source, results),
		Bandwidth: findBandwidths(s.source, fastest(results)),
	}
	for _, sw := range storeSweeps {
		if covers(chosen, sw.kernel) {
			f.Stores = append(f.Stores, findStores(s.source, sw))
		}
	}
	if covers(chosen, "gemm") {
		f.Unroll = findUnrolling(s.source)
	}
	s.Write(f)
}

// unrollFindings holds the effect of unrolling gemm's vector loop.
type unrollFindings struct {
	Plot  plots.Lines
	Cases []unrollEffect
}

// An unrollEffect holds one product's speed-ups over the loop that is not unrolled.
type unrollEffect struct {
	Name     string
	Thesis   float64 // the speed-up of the variant unrolled, which has the BIC thesis's final unroll factor
	Best     float64 // the greatest speed-up with any factor
	BestWith int     // the unroll factor that gives Best
}

// findUnrolling runs gemm's vector loop with a range of unroll factors.
func findUnrolling(s *source) *unrollFindings {
	f := &unrollFindings{Plot: plots.Lines{
		Title: "gemm's vector loop on one SPE of the ps3",
		X:     plots.Axis{Label: "Pairs of terms per trip"},
		Y:     flopsAxis,
	}}
	products := []struct{ key, name string }{{key: "atb", name: "AᵀB"}, {key: "ab", name: "AB"}}
	for _, product := range products {
		results := s.Sweep("gemm/case=%s/variant=simd/spes=1/unroll=1,2,5,10,20,25,40,50", product.key)
		curve := plots.Curve{Name: product.name}
		for _, r := range results {
			curve.Points = append(curve.Points, plots.XY{X: r.Experiment.Float("unroll"), Y: r.Rate()})
		}
		f.Plot.Curves = append(f.Plot.Curves, curve)

		rolled := results[0]        // unroll=1
		best := fastest(results)[0] // the results are all of one problem
		thesis := s.Run("gemm/case=%s/variant=unrolled/spes=1", product.key)
		f.Cases = append(f.Cases, unrollEffect{
			Name:     product.name,
			Thesis:   rolled.Seconds / thesis.Seconds,
			Best:     rolled.Seconds / best.Seconds,
			BestWith: best.Experiment.Int("unroll"),
		})
	}
	return f
}

// rerun runs each result's experiment again, with the key=value parts that keys returns for that experiment.
func (s *source) rerun(results []*kernels.Result, keys func(kernels.Experiment) string) []*kernels.Result {
	var experiments []kernels.Experiment
	for _, r := range results {
		name := bench.With(r.Experiment.String(), keys(r.Experiment))
		experiments = append(experiments, s.parse(name))
	}
	return s.runAll(experiments)
}

// qs22Findings holds the speed-ups of the BIC thesis's kernels when they move from the PS3 to the QS22, a blade with
// faster double precision.
type qs22Findings struct {
	Peak    float64 // the QS22's peak rate divided by the PS3's, in double precision
	SpeedUp valueRange
	SPEs    int // the number that every run uses, on both machines
	Table   table.Table
	Command string // the arguments with which cellbench repeats the last kernel's runs
}

// findQS22 reruns the optimised variants of gemm and bic on the QS22. The workloads have those kernels on their
// default machine, the PS3. It returns nil if the workloads have neither kernel.
func findQS22(s *source, workloads []*kernels.Result) *qs22Findings {
	var onPS3 []*kernels.Result
	for _, r := range workloads {
		fromThesis := slices.Contains([]string{"gemm", "bic"}, r.Experiment.Kernel.Name)
		optimised := slices.Contains([]string{"unrolled", "tuned"}, r.Experiment.Variant())
		if fromThesis && optimised {
			onPS3 = append(onPS3, r)
		}
	}
	if onPS3 == nil {
		return nil
	}
	t := table.Table{Header: []string{"Kernel", "Variant", "PS3", "QS22", "Speed-up", "Waiting for DMA on the QS22"}}
	var speedUps []float64
	moved := s.rerun(onPS3, func(kernels.Experiment) string { return "machine=qs22" })
	for i, r := range moved {
		speedUp := onPS3[i].Seconds / r.Seconds
		speedUps = append(speedUps, speedUp)
		t.Add(problemName(r), r.Experiment.Variant(), table.Seconds(onPS3[i].Seconds), table.Seconds(r.Seconds),
			table.Times(speedUp), table.Percent(share(r, trace.DMAWait)))
	}
	last := onPS3[len(onPS3)-1].Experiment
	return &qs22Findings{
		Peak:    peakGain(s, "qs22", "ps3"),
		SpeedUp: rangeOf(speedUps),
		SPEs:    last.SPEs(),
		Table:   t,
		Command: "sweep " + last.Kernel.Name + "/case=all/variant=unrolled,tuned/machine=ps3,qs22",
	}
}

// bandwidthFindings holds the effect on each problem of halving and of doubling the memory's bandwidth.
type bandwidthFindings struct {
	Problems int      // how many problems were run
	Gainers  []string // the problems whose time falls by more than a tenth with twice the bandwidth
	Table    table.Table
	Command  string // the arguments with which cellbench regenerates the table's first row
}

// findBandwidths reruns each result with half and with twice the memory's bandwidth.
func findBandwidths(s *source, best []*kernels.Result) *bandwidthFindings {
	scaled := func(by float64) []*kernels.Result {
		return s.rerun(best, func(e kernels.Experiment) string {
			return fmt.Sprint("memory.peak_gbs=", e.Machine.Memory.PeakGBs*by)
		})
	}
	half := scaled(0.5)
	double := scaled(2)
	first := best[0].Experiment
	peak := first.Machine.Memory.PeakGBs
	f := &bandwidthFindings{
		Problems: len(best),
		Command:  fmt.Sprintf("sweep %s --set memory.peak_gbs=%g,%g,%g", bench.ShortName(first), peak/2, peak, 2*peak),
	}
	f.Table.Header = []string{
		"Kernel", "Fastest variant", "Time", "With half", "Change with half", "With double", "Change with double",
	}
	// A problem gains if its time falls below this fraction of the usual time. The threshold is our own choice, and
	// the template states it as saving "more than a tenth".
	const gainerTime = 0.9
	for i, r := range best {
		variant := cmp.Or(r.Experiment.Variant(), table.None)
		change := func(other *kernels.Result) string { return table.Signed(relativeChange(other.Seconds, r.Seconds)) }
		f.Table.Add(problemName(r), variant, table.Seconds(r.Seconds),
			table.Seconds(half[i].Seconds), change(half[i]),
			table.Seconds(double[i].Seconds), change(double[i]))
		if double[i].Seconds < gainerTime*r.Seconds {
			f.Gainers = append(f.Gainers, problemName(r))
		}
	}
	return f
}
