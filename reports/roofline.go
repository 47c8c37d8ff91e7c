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

// rooflineFindings set each kernel against its machine's peak rate and bandwidth.
type rooflineFindings struct {
	Machines []*roofline
	Absent   []string // kernels that have no place on a roofline
	Nearness table.Table
}

// A roofline has the results for one number of SPEs of one machine.
type roofline struct {
	File string
	Plot plots.Roofline
}

func writeRoofline(s *section, chosen []study) {
	results := s.workloads(chosen)
	if results == nil {
		return
	}
	best := fastest(results)
	f := rooflineFindings{Nearness: nearness(best)}
	for _, r := range results {
		e := r.Experiment
		if r.Work.Unit == kernels.Sample || r.Work.Unit == kernels.Byte || memoryRate(r) == 0 {
			f.Absent = append(f.Absent, "`"+e.Kernel.Name+"`")
			continue
		}
		point := plots.Point{
			X:      r.Rate() / memoryRate(r),
			Y:      r.Rate(),
			Colour: cmp.Or(e.Variant(), "unrolled"),
			Shape:  e.Kernel.Name,
		}
		if slices.Contains(best, r) {
			point.Label = problemName(r)
		}
		plot := f.plotFor(e)
		plot.Points = append(plot.Points, point)
	}
	f.Absent = slices.Compact(f.Absent)
	s.Write(f)
}

// plotFor returns the roofline of an experiment's SPEs, which it adds if need be.
func (f *rooflineFindings) plotFor(e kernels.Experiment) *plots.Roofline {
	file := fmt.Sprintf("roofline-%s-%d", e.Machine.Name, e.SPEs())
	for _, r := range f.Machines {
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
		Bandwidths: []plots.Level{{Name: table.Digits(bandwidth/1e9, 3) + " GB/s", Value: bandwidth}},
	}}
	f.Machines = append(f.Machines, r)
	return &r.Plot
}

// nearness tabulates the share of each limit that results reach.
func nearness(results []*kernels.Result) table.Table {
	t := table.Table{Header: []string{
		"Kernel", "Fastest variant", "SPEs", "Rate", "Of the peak rate", "Of the memory's peak", "Waiting for DMA",
	}}
	for _, r := range results {
		e := r.Experiment
		ofPeak := table.None
		if r.Work.Unit == kernels.Flop {
			ofPeak = table.Percent(r.Rate() / peakFlops(e.Machine, r.Work.Double) / float64(e.SPEs()))
		}
		t.Add(problemName(r), cmp.Or(e.Variant(), table.None), strconv.Itoa(e.SPEs()),
			table.SI(r.Rate(), r.Work.Unit.PerSecond()), ofPeak,
			table.Percent(memoryRate(r)/peakBandwidth(e)), table.Percent(share(r, trace.DMAWait)))
	}
	return t
}

// covers reports whether any of the studies is scored on a kernel.
func covers(chosen []study, kernel string) bool {
	return slices.ContainsFunc(chosen, func(st study) bool { return slices.Contains(st.kernels, kernel) })
}

// workloads runs every case and variant of the studies' kernels at the papers'
// sizes. It leaves out the saturating loops, which are the limits themselves, and
// the codecs, which are near no limit and would have to be executed in full on each machine.
func (s *section) workloads(chosen []study) (results []*kernels.Result) {
	leftOut := []string{"peak", "gzip", "jpeg2000", "mpeg2"}
	for _, entry := range bench.Catalogue {
		name := entry.Kernel.Name
		if !slices.Contains(leftOut, name) && covers(chosen, name) {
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

// These are the values of peakFlops's second argument.
const singlePrecision, doublePrecision = false, true

// peakFlops is one SPE's rate of multiply-adds: four lanes of single precision
// each cycle, or two of double after each stall.
func peakFlops(m machine.Machine, double bool) float64 {
	const flopsPerLane, singleLanes, doubleLanes = 2, 4, 2
	hertz := m.ClockGHz * 1e9
	if double {
		return flopsPerLane * doubleLanes * hertz / float64(1+m.SPU.DPStall)
	}
	return flopsPerLane * singleLanes * hertz
}

// peakGain is one preset's peak rate over another's, in double precision.
func (s *section) peakGain(of, over string) float64 {
	return peakFlops(s.Preset(of), doublePrecision) / peakFlops(s.Preset(over), doublePrecision)
}

// peakBandwidth is that of the memories of the chips that an experiment runs on.
func peakBandwidth(e kernels.Experiment) float64 {
	chips := (e.SPEs() + e.Machine.SPEsPerChip - 1) / e.Machine.SPEsPerChip
	return e.Machine.Memory.PeakGBs * 1e9 * float64(chips)
}
