package reports

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/cellss/cellsscell"
	"github.com/cellbench/cellbench/plots"
)

type sparseLUFindings struct {
	Scaling plots.Grid
	// The speed-ups of eight SPEs over one, on the smallest and the largest matrix.
	SIMDSmall, SIMDLarge, UnrolledLarge float64
	MasterBusy                          float64 // in the last of those runs

	Drawn    string // the experiment whose tasks are drawn
	Graph    plots.Graph
	Timeline plots.Timeline
}

func findSparseLU(s *section) sparseLUFindings {
	run := func(variant string, blocks, spes int) *kernels.Result {
		return s.Run("cellss/case=sparselu/variant=%s/blocks=%d/spes=%d", variant, blocks, spes)
	}
	speedUp := func(variant string, blocks int) float64 {
		return run(variant, blocks, 1).Seconds / run(variant, blocks, 8).Seconds
	}
	f := sparseLUFindings{
		Scaling: plots.Grid{
			Title:   "Sparse LU: speed-up over one SPE",
			Figures: []plots.Figure{sparseLUSpeedUps(s, "simd"), sparseLUSpeedUps(s, "unrolled")},
		},
		SIMDSmall:     speedUp("simd", 8),
		SIMDLarge:     speedUp("simd", 32),
		UnrolledLarge: speedUp("unrolled", 32),
		MasterBusy:    masterBusy(s, run("unrolled", 32, 8)),
		Drawn:         "cellss/case=sparselu/blocks=8/spes=4",
	}
	e := s.Run("%s", f.Drawn).Experiment
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		f.Graph, err = drawTaskGraph(ctx, e)
		return err
	})
	timeline := new(trace.Timeline)
	s.Do(func(ctx context.Context, options cellmodel.Options) error {
		options.Timeline = timeline
		_, err := kernels.Run(ctx, e, kernels.Options{Options: options})
		return err
	})
	f.Timeline = drawTasks(timeline)
	return f
}

func sparseLUSpeedUps(s *section, variant string) plots.Lines {
	lines := plots.Lines{
		Title:  variant + " routines",
		X:      speAxis,
		Y:      plots.Axis{Label: "Speed-up"},
		Guides: []plots.Guide{{Name: "ideal", Points: []plots.XY{{X: 1, Y: 1}, {X: 8, Y: 8}}}},
	}
	for _, blocks := range []int{8, 16, 32} {
		results := s.Sweep("cellss/case=sparselu/variant=%s/blocks=%d/spes=%s", variant, blocks, cellssSPEs)
		curve := plots.Curve{Name: fmt.Sprintf("%d by %d blocks", blocks, blocks)}
		for _, r := range results {
			curve.Points = append(curve.Points, plots.XY{
				X: float64(r.Experiment.SPEs()),
				Y: results[0].Seconds / r.Seconds,
			})
		}
		lines.Curves = append(lines.Curves, curve)
	}
	return lines
}

func drawTaskGraph(ctx context.Context, e kernels.Experiment) (plots.Graph, error) {
	figure := plots.Graph{Title: fmt.Sprintf("Sparse LU: the tasks of %d by %[1]d blocks", e.Int("blocks"))}
	graph, err := cellsscell.TaskGraph(ctx, e)
	if err != nil {
		return figure, err
	}
	for i, routine := range graph.Tasks {
		figure.Nodes = append(figure.Nodes, plots.Node{Label: strconv.Itoa(i + 1), Kind: routine})
	}
	for _, edge := range graph.Edges {
		figure.Edges = append(figure.Edges, plots.Edge{From: edge.From, To: edge.To})
	}
	return figure, nil
}

// runtimeKind stands for all the runtime's phases in a timeline.
const runtimeKind = "runtime"

// drawTasks draws the threads of a sparse LU, the PPE's first.
func drawTasks(timeline *trace.Timeline) plots.Timeline {
	figure := plots.Timeline{
		Title: "Sparse LU: a timeline",
		X:     plots.Axis{Label: "Time", Unit: "s"},
		Kinds: []string{"lu0", "fwd", "bdiv", "bmod", runtimeKind, trace.DMAWait.String()},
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
					span.Name = runtimeKind
				}
				lane.Spans = append(lane.Spans, plots.Span{
					Start: float64(span.Begin) / timeline.ClockHz,
					End:   float64(span.End) / timeline.ClockHz,
					Kind:  span.Name,
				})
			}
			figure.Lanes = append(figure.Lanes, lane)
		}
	}
	return figure
}
