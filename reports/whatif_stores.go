package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/plots"
)

// A storeSweep describes the runs of one kernel with several sizes of local store, an SPE's private memory.
type storeSweep struct {
	kernel  string
	problem string // for the plot's title
	keys    string // the key=value parts that all the curves share
	// curves has a variant for each curve. The plot's title describes the first. The others may differ from it in
	// further key=value parts, as in "tuned/machine=qs22".
	curves []string
}

var storeSweeps = []storeSweep{
	{kernel: "gemm", problem: "AᵀB", keys: "case=atb", curves: []string{"unrolled", "tuned", "tuned/machine=qs22"}},
	// The published transform length fits in every size of local store. Only `tuned` also runs a longer transform,
	// because the twiddle factors that `simd` needs for that length do not fit even in the largest store.
	{kernel: "fft", problem: "8,192 points", keys: "case=forward", curves: []string{"simd", "tuned", "tuned/n=262144"}},
	// This is a quarter of one plane of the default image. Its rows are as long, and it is far quicker to simulate.
	{
		kernel:  "dwt",
		problem: "lossless, one plane of 3800 x 650",
		keys:    "planes=1/height=650",
		curves:  []string{"overlapped", "tuned"},
	},
	{kernel: "warp", problem: "one frame", keys: "spes=8", curves: []string{"simd", "tuned"}},
	{kernel: "tdfir", problem: "set 1", keys: "case=set1", curves: []string{"unrolled", "tuned"}},
}

// storeFindings holds the effect of the local store's size on one kernel.
type storeFindings struct {
	Kernel string
	Plot   plots.Lines
	Curves []storeEffect
}

// A storeEffect is the change in a curve's rate, relative to the rate with the real 256 KiB local store.
type storeEffect struct {
	Name              string
	Smallest, Largest float64 // with the smallest store and the largest, as fractions
}

// experiment returns the name of the experiment for one of the sweep's curves, with the real local store.
func (sw storeSweep) experiment(curve string) string {
	return fmt.Sprintf("%s/%s/variant=%s", sw.kernel, sw.keys, curve)
}

// emptyPlot returns the sweep's plot without its curves. The title describes the first curve's experiment.
func (sw storeSweep) emptyPlot(s *source) plots.Lines {
	first := s.Run("%s", sw.experiment(sw.curves[0]))
	e := first.Experiment
	title := fmt.Sprintf("%s, %s, on %d SPEs of the %s", sw.kernel, sw.problem, e.SPEs(), e.Machine.Name)
	hasMoreKeys := func(curve string) bool { return strings.Contains(curve, "/") }
	if slices.ContainsFunc(sw.curves, hasMoreKeys) {
		title += ", unless marked"
	}
	return plots.Lines{
		Title: title,
		X:     plots.Axis{Label: "Local store", Unit: "B", Scale: plots.Log2},
		Y:     plots.Axis{Label: "Rate", Unit: first.Work.Unit.PerSecond()},
	}
}

// findStores runs a sweep with local stores from 64 KiB to 1 MiB.
func findStores(s *source, sw storeSweep) storeFindings {
	f := storeFindings{Kernel: sw.kernel, Plot: sw.emptyPlot(s)}
	for _, name := range sw.curves {
		results := s.Sweep("%s/spu.local_store_kib=64,128,256,512,1024", sw.experiment(name))
		usual := s.Run("%s", sw.experiment(name))
		curve := plots.Curve{Name: name, Colour: usual.Experiment.Variant()}
		for _, r := range results {
			store := r.Experiment.Machine.SPU.LocalStore()
			curve.Points = append(curve.Points, plots.XY{X: float64(store), Y: r.Rate()})
		}
		f.Plot.Curves = append(f.Plot.Curves, curve)
		smallest, largest := results[0], results[len(results)-1]
		f.Curves = append(f.Curves, storeEffect{
			Name:     name,
			Smallest: relativeChange(smallest.Rate(), usual.Rate()),
			Largest:  relativeChange(largest.Rate(), usual.Rate()),
		})
	}
	return f
}
