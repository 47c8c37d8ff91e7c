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

// These are the sizes of the sparse matrix, in blocks along a side.
const (
	smallLU  = 8
	mediumLU = 16
	largeLU  = 32
)

// sparseLUFindings holds the findings for CellSs's LU factorisation of a sparse matrix of blocks.
type sparseLUFindings struct {
	Scaling plots.Grid
	// These are the speed-ups of eight SPEs over one, by variant and by the size of the matrix.
	SIMDSmall, SIMDLarge, UnrolledLarge float64
	// MasterBusy is the fraction of UnrolledLarge's eight-SPE run in which the master thread adds or removes tasks.
	MasterBusy float64

	Drawn    string // the name of the experiment that Graph and Timeline show
	Graph    plots.Graph
	Timeline plots.Timeline
}

// findSparseLU measures how the factorisation scales, and draws the tasks of a small one.
func findSparseLU(s *source) sparseLUFindings {
	run := func(variant string, blocks, spes int) *kernels.Result {
		return s.Run("cellss/case=sparselu/variant=%s/blocks=%d/spes=%d", variant, blocks, spes)
	}
	speedUp := func(variant string, blocks int) float64 {
		return run(variant, blocks, oneSPE).Seconds / run(variant, blocks, chipSPEs).Seconds
	}
	f := sparseLUFindings{
		Scaling: plots.Grid{
			Title:   "Sparse LU: speed-up over one SPE",
			Figures: []plots.Figure{sparseLUSpeedUps(s, "simd"), sparseLUSpeedUps(s, "unrolled")},
		},
		SIMDSmall:     speedUp("simd", smallLU),
		SIMDLarge:     speedUp("simd", largeLU),
		UnrolledLarge: speedUp("unrolled", largeLU),
		MasterBusy:    masterBusy(s, run("unrolled", largeLU, chipSPEs)),
		Drawn:         fmt.Sprintf("cellss/case=sparselu/blocks=%d/spes=4", smallLU),
	}
	e := s.parse(f.Drawn)
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		f.Graph, err = drawTaskGraph(ctx, e)
		return err
	})
	f.Timeline = drawTasks(recordTimeline(s, e))
	return f
}

// recordTimeline runs an experiment, and returns what each of its threads did when.
func recordTimeline(s *source, e kernels.Experiment) *trace.Timeline {
	timeline := new(trace.Timeline)
	s.Do(func(ctx context.Context, options cellmodel.Options) error {
		options.Timeline = timeline
		_, err := kernels.Run(ctx, e, kernels.Options{Options: options})
		return err
	})
	return timeline
}

// sparseLUSpeedUps plots one variant's speed-up against the SPE count, with a curve for each size of matrix.
func sparseLUSpeedUps(s *source, variant string) plots.Lines {
	lines := plots.Lines{
		Title:  variant + " routines",
		X:      speAxis,
		Y:      plots.Axis{Label: "Speed-up"},
		Guides: linearSpeedUp("ideal", chipSPEs),
	}
	for _, blocks := range []int{smallLU, mediumLU, largeLU} {
		results := s.Sweep("cellss/case=sparselu/variant=%s/blocks=%d/spes=1,2,4,6,8", variant, blocks)
		name := fmt.Sprintf("%d by %d blocks", blocks, blocks)
		lines.Curves = append(lines.Curves, speedUpCurve(name, results))
	}
	return lines
}

// drawTaskGraph returns the dependency graph of an experiment's tasks, which are numbered from 1.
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

// runtimeKind is the kind of span under which a timeline groups all the phases of the CellSs runtime.
const runtimeKind = "runtime"

// drawTasks returns the timeline figure of a sparse LU factorisation, with the PPE's threads above the SPEs.
func drawTasks(timeline *trace.Timeline) plots.Timeline {
	figure := plots.Timeline{
		Title: "Sparse LU: a timeline",
		X:     plots.Axis{Label: "Time", Unit: "s"},
		// The first four kinds are the tasks' routines: factor a block, solve a row, solve a column, and update.
		Kinds: []string{"lu0", "fwd", "bdiv", "bmod", runtimeKind, trace.DMAWait.String()},
	}
	for _, processor := range []trace.Kind{trace.PPE, trace.SPE} {
		for _, lane := range timeline.Lanes {
			if lane.Kind == processor {
				spans := taskSpans(lane.Spans, figure.Kinds, timeline.ClockHz)
				figure.Lanes = append(figure.Lanes, plots.Lane{Name: lane.Name, Spans: spans})
			}
		}
	}
	return figure
}

// taskSpans converts one thread's spans from cycles to seconds. It omits the spans in which the thread has no work. A
// span whose name is not in kinds gets the kind runtimeKind.
func taskSpans(spans []trace.Span, kinds []string, clockHz float64) (drawn []plots.Span) {
	for _, span := range spans {
		kind := span.Name
		if kind == trace.ChannelWait.String() || kind == trace.Idle.String() {
			continue
		}
		if !slices.Contains(kinds, kind) {
			kind = runtimeKind
		}
		drawn = append(drawn, plots.Span{
			Start: float64(span.Begin) / clockHz,
			End:   float64(span.End) / clockHz,
			Kind:  kind,
		})
	}
	return drawn
}
