package reports

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/cellss"
	"github.com/cellbench/cellbench/plots"
)

func writeSparseLU(s *section) {
	const small = "cellss/case=sparselu/blocks=8/spes=4"
	s.Heading("Sparse LU")
	s.Text("The slides' plots of sparse LU are lost, so there are no published values. " +
		"The pattern of blocks is that of a later version of the same example.")
	writeSparseLUScaling(s)

	e, timeline := s.Run(small).Experiment, new(trace.Timeline)
	figure := plots.Graph{Title: "Sparse LU: the tasks of 8 by 8 blocks"}
	s.Do(func(ctx context.Context, options cellmodel.Options) error {
		graph, err := cellss.TaskGraph(ctx, e)
		if err != nil {
			return err
		}
		for i, routine := range graph.Tasks {
			figure.Nodes = append(figure.Nodes, plots.Node{Label: strconv.Itoa(i + 1), Kind: routine})
		}
		for _, edge := range graph.Edges {
			figure.Edges = append(figure.Edges, plots.Edge{From: edge.From, To: edge.To})
		}
		options.Timeline = timeline
		_, err = kernels.Run(ctx, e, kernels.Options{Options: options})
		return err
	})
	s.Figure("cellss-graph", fmt.Sprintf("The %d tasks, numbered in the program's order. `cellbench run %s --graph lu.dot` writes this graph.", len(figure.Nodes), small), figure)
	s.Figure("cellss-timeline", fmt.Sprintf("The same tasks on 4 SPEs; a gap is a wait for another thread. `cellbench run %s --trace lu.json` writes this timeline, with its DMA.", small),
		drawTasks(timeline))
}

func writeSparseLUScaling(s *section) {
	figure := plots.Grid{Title: "Sparse LU: speed-up over one SPE"}
	best := map[string][]float64{} // by variant, for each size
	for _, variant := range []string{"simd", "unrolled"} {
		curves := s.Grid(s.Sweep("cellss/case=sparselu/variant=%s/blocks=8,16,32/spes=%s", variant, cellssSPEs), "gflops", "blocks", "spes").Curves()
		for i := range curves {
			c := &curves[i]
			c.Name = fmt.Sprintf("%s by %[1]s blocks", c.Name)
			for j := range slices.Backward(c.Points) {
				c.Points[j].Y /= c.Points[0].Y
			}
			best[variant] = append(best[variant], c.Points[len(c.Points)-1].Y)
		}
		figure.Figures = append(figure.Figures, plots.Lines{
			Title: variant + " routines", X: cellssSPEAxis, Y: plots.Axis{Label: "Speed-up"}, Curves: curves,
			Guides: []plots.Guide{{Name: "ideal", Points: []plots.XY{{X: 1, Y: 1}, {X: 8, Y: 8}}}},
		})
	}
	s.Figure("cellss-sparselu", "Sparse LU for three sizes of matrix, with long tasks and with short ones.", figure)
	s.Text("With `simd` routines, 8 SPEs are %s as fast as one on the smallest matrix and %s on the largest. "+
		"With `unrolled` ones the largest reaches %s, and the master is busy for %s of that run.",
		table.Times(best["simd"][0]), table.Times(best["simd"][2]), table.Times(best["unrolled"][2]),
		table.Percent(masterBusy(s, s.Run("cellss/case=sparselu/variant=unrolled/blocks=32/spes=8"))))
}

// drawTasks draws the threads of a sparse LU, with the runtime's phases as one kind.
func drawTasks(timeline *trace.Timeline) plots.Timeline {
	const runtime = "runtime"
	figure := plots.Timeline{
		Title: "Sparse LU: a timeline", X: plots.Axis{Label: "Time", Unit: "s"},
		Kinds: []string{"lu0", "fwd", "bdiv", "bmod", runtime, trace.DMAWait.String()},
	}
	for _, kind := range []trace.Kind{trace.PPE, trace.SPE} {
		for _, l := range timeline.Lanes {
			if l.Kind != kind {
				continue
			}
			lane := plots.Lane{Name: l.Name}
			for _, span := range l.Spans {
				if span.Name == trace.ChannelWait.String() || span.Name == trace.Idle.String() {
					continue
				}
				if !slices.Contains(figure.Kinds, span.Name) {
					span.Name = runtime
				}
				lane.Spans = append(lane.Spans, plots.Span{Start: float64(span.Begin) / timeline.ClockHz, End: float64(span.End) / timeline.ClockHz, Kind: span.Name})
			}
			figure.Lanes = append(figure.Lanes, lane)
		}
	}
	return figure
}
