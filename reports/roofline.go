package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// rooflineFindings holds the values that prose/roofline.tmpl shows. They compare each kernel with its machine's peak
// arithmetic rate and peak memory bandwidth.
type rooflineFindings struct {
	Rooflines []*roofline
	Absent    []string // kernels with runs that are not plotted, as they count no operations or use no main memory
	Limits    table.Table
}

// A roofline plots each result's rate against its operations per byte of memory traffic, under the lines of the peak
// rates and the peak bandwidth. Its results all use the same machine and number of SPEs.
type roofline struct {
	File string // the name of the plot's file
	Plot plots.Roofline
}

// writeRoofline fills the section on the machines' limits. It leaves the section empty if the chosen studies have no
// workloads.
func writeRoofline(s *section, chosen []study) {
	results := runWorkloads(s.source, chosen)
	if results == nil {
		return
	}
	best := fastest(results)
	f := rooflineFindings{Limits: limitsTable(best)}
	for _, r := range results {
		e := r.Experiment
		countsOperations := r.Work.Unit == kernels.Flop || r.Work.Unit == kernels.Op
		if !countsOperations || r.MemoryRate() == 0 {
			f.Absent = append(f.Absent, "`"+e.Kernel.Name+"`")
			continue
		}
		point := plots.Point{
			X:      r.Rate() / r.MemoryRate(), // operations per byte
			Y:      r.Rate(),
			Colour: e.Variant(),
			Shape:  e.Kernel.Name,
		}
		if slices.Contains(best, r) {
			point.Label = problemName(r)
		}
		plot := f.plotFor(e)
		plot.Points = append(plot.Points, point)
	}
	f.Absent = slices.Compact(f.Absent) // a kernel's results are consecutive, so this lists each kernel once
	s.Write(f)
}

// plotFor returns the plot for an experiment's machine and number of SPEs. It creates the plot if there is none yet.
func (f *rooflineFindings) plotFor(e kernels.Experiment) *plots.Roofline {
	file := fmt.Sprintf("roofline-%s-%d", e.Machine.Name, e.SPEs())
	for _, r := range f.Rooflines {
		if r.File == file {
			return &r.Plot
		}
	}
	spes := float64(e.SPEs())
	bandwidth := peakBandwidth(e)
	r := &roofline{File: file, Plot: plots.Roofline{
		Title: fmt.Sprintf("Roofline of %d SPEs of the %s", e.SPEs(), e.Machine.Name),
		X:     plots.Axis{Label: "Operations per byte of main memory"},
		Y:     plots.Axis{Label: "Rate", Unit: "op/s"},
		Peaks: []plots.Level{
			{Name: "single precision", Value: spes * peakFlops(e.Machine, singlePrecision)},
			{Name: "double precision", Value: spes * peakFlops(e.Machine, doublePrecision)},
		},
		Bandwidths: []plots.Level{{Name: table.Digits(bandwidth/giga, 3) + " GB/s", Value: bandwidth}},
	}}
	f.Rooflines = append(f.Rooflines, r)
	return &r.Plot
}

// limitsTable tabulates the fractions of the peak rate and of the peak bandwidth that each result reaches.
func limitsTable(results []*kernels.Result) table.Table {
	t := table.Table{Header: []string{
		"Kernel", "Fastest variant", "SPEs", "Rate", "Of the peak rate", "Of the memory's peak", "Waiting for DMA",
	}}
	for _, r := range results {
		e := r.Experiment
		variant := cmp.Or(e.Variant(), table.None)
		rate := table.SI(r.Rate(), r.Work.Unit.PerSecond())
		use := memoryUseOf(r)
		ofPeak := table.None
		if r.Work.Unit == kernels.Flop {
			ofPeak = table.Percent(ofPeakFlops(r))
		}
		t.Add(problemName(r), variant, strconv.Itoa(e.SPEs()), rate, ofPeak,
			table.Percent(use.OfPeak), table.Percent(use.Waiting))
	}
	return t
}
