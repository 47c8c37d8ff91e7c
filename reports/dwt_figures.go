package reports

import (
	"strings"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file has the plots and tables of the study of the wavelet transform.

// dwtStepsPlot plots each variant's time on one SPE and on eight, with a panel for each wavelet.
func dwtStepsPlot(s *source, cases []dwtCase) plots.Figure {
	figure := plots.Grid{Title: "Wavelet transform: time by step", Columns: 1}
	for _, c := range cases {
		results := s.Sweep("dwt/case=%s/variant=%s/spes=1,8", c.Name, c.variants)
		g := s.Grid(results, "seconds", "variant", "spes")
		figure.Figures = append(figure.Figures, plots.Bars{
			Title:  c.title(),
			XLabel: "SPEs",
			Groups: g.groups,
			Y:      plots.Axis{Label: "Time", Unit: "s", Scale: plots.Log},
			Series: g.Series(),
		})
	}
	return figure
}

// dwtScalingPlot plots the speed-up against the number of SPEs, with a panel for each wavelet.
func dwtScalingPlot(s *source, cases []dwtCase) plots.Figure {
	figure := plots.Grid{Title: "Wavelet transform: speed-up over one SPE"}
	for _, c := range cases {
		results := s.Sweep("dwt/case=%s/variant=overlapped,tuned/spes=1,2,4,8,16", c.Name)
		curves := s.Grid(results, "seconds", "variant", "spes").Curves()
		for i, curve := range curves {
			curves[i].Points = speedUpsOf(curve.Points)
			curves[i].Original = speedUpsOf(curve.Original)
		}
		figure.Figures = append(figure.Figures, plots.Lines{
			Title:  c.title(),
			X:      speAxis,
			Y:      plots.Axis{Label: "Speed-up"},
			Curves: curves,
			Guides: linearSpeedUp("ideal", bladeSPEs),
		})
	}
	return figure
}

// dwtChipsTable tabulates the speed-up from a second chip, for each placement of the image in memory.
func dwtChipsTable(s *source, cases []dwtCase) table.Table {
	// Run the experiments in parallel, and cache the results for the calls below.
	s.Sweep("dwt/case=all/variant=overlapped/spes=8,16/memory=local,interleaved")
	t := table.Table{Header: []string{"Case", "The image lies in", "8 SPEs", "16 SPEs", "Gain"}}
	placements := []struct{ memory, words string }{
		{memory: "local", words: "chip 0's memory"},
		{memory: "interleaved", words: "both memories"},
	}
	for _, c := range cases {
		for _, p := range placements {
			on8 := c.runPlaced(s, p.memory, chipSPEs).Seconds
			on16 := c.runPlaced(s, p.memory, bladeSPEs).Seconds
			t.Add(c.Name, p.words, table.Seconds(on8), table.Seconds(on16), table.Times(on8/on16))
		}
	}
	return t
}

// dwtTrafficTable compares each variant's time with its memory bound, which is the time that the variant's traffic
// would take at the memory's peak bandwidth.
func dwtTrafficTable(s *source, cases []dwtCase) table.Table {
	t := table.Table{Header: []string{
		"Case", "Variant", "1 SPE", "8 SPEs", "Moved", "Memory bound", "Bound over time on 8",
	}}
	for _, c := range cases {
		for variant := range strings.SplitSeq(c.variants, ",") {
			one := c.run(s, variant, oneSPE)
			eight := c.run(s, variant, chipSPEs)
			bound := s.Metric(eight, "memory-bound-seconds")
			t.Add(c.Name, variant, table.Seconds(one.Seconds), table.Seconds(eight.Seconds),
				dwtBytesMoved(s, eight), table.Seconds(bound), table.Percent(bound/eight.Seconds))
		}
	}
	return t
}

// dwtBoundPlot divides each variant's time on eight SPEs into its memory bound and the rest, with a panel for each
// wavelet.
func dwtBoundPlot(s *source, cases []dwtCase) plots.Figure {
	figure := plots.Grid{Title: "Wavelet transform on 8 SPEs: time and memory bound", Columns: 1}
	for _, c := range cases {
		stack := plots.Stack{
			Title: c.title(),
			X:     plots.Axis{Label: "Time", Unit: "s"},
			Parts: []string{"memory bound", "above the bound"},
		}
		for variant := range strings.SplitSeq(c.variants, ",") {
			r := c.run(s, variant, chipSPEs)
			bound := s.Metric(r, "memory-bound-seconds")
			stack.Rows = append(stack.Rows, plots.Row{
				Name:   variant + ", " + dwtBytesMoved(s, r),
				Values: []float64{bound, r.Seconds - bound},
			})
		}
		figure.Figures = append(figure.Figures, stack)
	}
	return figure
}

// dwtBytesMoved formats a result's memory traffic.
func dwtBytesMoved(s *source, r *kernels.Result) string {
	return table.SI(mega*s.Metric(r, "megabytes-moved"), "B")
}
