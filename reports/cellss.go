package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/cellss/cellsscell"
	"github.com/cellbench/cellbench/plots"
)

const (
	// cellssSPEs are the numbers of SPEs in the slides' Table 1.
	cellssSPEs = "1,2,4,6,8"
	// cellssSDK is the task of Table 1 that stands for the block product in IBM's SDK.
	cellssSDK = "cellss/case=matmul/task=21.86us"
	// cellssTraced is the run that Table 2 is taken to describe.
	cellssTraced = "cellss/case=matmul/task=117.47us/spes=4"
)

// cellssFindings are what prose/cellss.tmpl shows. The master is the PPE thread that
// adds tasks, and the helper is the one that hands them to the SPEs.
type cellssFindings struct {
	Table1  comparisonSet
	Scaling plots.Lines
	Misses  []cellssMiss

	// These are of the SDK's routine.
	On4, On8    Comparison
	MasterBusy  float64 // on eight SPEs, as a share of the run
	Starved     float64 // the share of that run in which SPEs wait for tasks
	QuickMaster float64 // its GFLOP/s with the master's costs halved

	Routines table.Table
	Phases   cellssPhases
	LU       sparseLUFindings

	Features                      table.Table
	Bundling, Locality, Buffering float64 // what each gains on matrix multiplication
}

// A cellssMiss is a cell of Table 1 that the model misses.
type cellssMiss struct {
	Filter              string  // selects the cell's row
	Published, Modelled float64 // the overhead per task on each SPE, in seconds
	MasterBound         bool    // whether the model's master is the limit
}

func writeCellSs(s *section) {
	f := cellssFindings{
		Table1:   s.Beside("cellss/metric=gflops"),
		Routines: cellssRoutines(s),
		Phases:   findCellSsPhases(s),
		LU:       findSparseLU(s),
	}
	f.findScaling(s)
	f.findPlateau(s)
	f.findFeatures(s)
	s.Write(f)
}

// masterBusy is the fraction of a run in which the master adds or removes tasks.
func masterBusy(s *section, r *kernels.Result) float64 {
	return (s.Metric(r, "master-add-percent") + s.Metric(r, "master-remove-percent")) / 100
}

// secondsPerTask is the time from one task to the next, if a run had a rate in GFLOP/s.
func secondsPerTask(s *section, r *kernels.Result, gflops float64) float64 {
	return flopsPerTask(s, r) / (gflops * giga)
}

func flopsPerTask(s *section, r *kernels.Result) float64 { return r.Work.Amount / s.Metric(r, "tasks") }

// taskSeconds is the mean time that a run's tasks execute for.
func taskSeconds(s *section, r *kernels.Result) float64 {
	speSeconds := r.Seconds * float64(r.Experiment.SPEs())
	executing := speSeconds * s.Fraction(r, "execute-percent")
	return executing / s.Metric(r, "tasks")
}

func (f *cellssFindings) findScaling(s *section) {
	const saturated = 0.9 // a master that is busy for more of a run than this is its limit
	var results []*kernels.Result
	for _, c := range f.Table1.All {
		r := s.Run("%s", c.Experiment)
		results = append(results, r)
		if !c.Role.Scored() || c.Agrees() {
			continue
		}
		overhead := func(gflops float64) float64 {
			onEachSPE := float64(r.Experiment.SPEs()) * secondsPerTask(s, r, gflops)
			return onEachSPE - taskSeconds(s, r)
		}
		f.Misses = append(f.Misses, cellssMiss{
			Filter:      c.Experiment + "/metric=gflops",
			Published:   overhead(c.Value),
			Modelled:    overhead(c.Modelled),
			MasterBound: masterBusy(s, r) > saturated,
		})
	}
	f.Scaling = plots.Lines{
		Title:  "CellSs: matrix multiplication",
		X:      speAxis,
		Y:      gflopsAxis,
		Curves: s.Grid(results, "gflops", "task", "spes").Curves(),
	}
}

// findPlateau asks what limits the shortest tasks.
func (f *cellssFindings) findPlateau(s *section) {
	f.On4 = s.Compare("%s/spes=4/metric=gflops", cellssSDK)[0]
	f.On8 = s.Compare("%s/spes=8/metric=gflops", cellssSDK)[0]
	eight := s.Run("%s", f.On8.Experiment)
	f.MasterBusy = masterBusy(s, eight)
	f.Starved = s.Fraction(eight, "wait-task-percent")

	costs := eight.Experiment.Machine.CellSs
	halved := fmt.Sprintf("cellss.add_us=%g/cellss.remove_us=%g", costs.AddUs/2, costs.RemoveUs/2)
	f.QuickMaster = s.Metric(s.Run("%s/%s", f.On8.Experiment, halved), "gflops")
}

func cellssRoutines(s *section) table.Table {
	t := table.Table{Header: []string{"Routine", "One task", "Of an SPE's peak", "GFLOP/s on 8 SPEs", "Master busy"}}
	add := func(name string, r *kernels.Result) {
		taskRate := flopsPerTask(s, r) / taskSeconds(s, r)
		ofPeak := taskRate / peakFlops(r.Experiment.Machine, singlePrecision)
		t.Add(name, table.Seconds(taskSeconds(s, r)), table.Percent(ofPeak),
			table.Number(s.Metric(r, "gflops")), table.Percent(masterBusy(s, r)))
	}
	for _, r := range s.Sweep("cellss/variant=all") {
		add("`"+r.Experiment.Variant()+"`", r)
	}
	add("the SDK's, as published", s.Run(cellssSDK))
	return t
}

// cellssPhases is the slides' Table 2, of where each thread's time goes.
type cellssPhases struct {
	Rows  comparisonSet
	Table table.Table

	// Seconds per task, by the slides' own numbers.
	Duration float64 // of the task that the table is taken to describe
	Master   float64 // the master's work in Table 2
	Helper   float64 // the helper's work in Table 2
	Fastest  float64 // from one task to the next at Table 1's best rate

	ModelledHelper float64 // the helper's work per task on the model
}

func findCellSsPhases(s *section) cellssPhases {
	r := s.Run(cellssTraced)
	var f cellssPhases
	var metrics []string
	f.Table.Header = []string{"Thread", "Phase", "Published", "Modelled", "Error", "Role"}
	for _, share := range cellsscell.Shares {
		c := Comparison{Row: data.Row{Value: math.NaN(), Role: table.None}, Modelled: s.Metric(r, share.Metric)}
		if row, ok := publishedRow(cellssTraced, share.Metric); ok {
			c.Row = row
			metrics = append(metrics, share.Metric)
		}
		f.Table.Add(share.Thread, share.Phase.String(), table.Digits(c.Value, 3), table.Digits(c.Modelled, 3),
			c.outcome(), string(c.Role))
	}
	f.Rows = s.Beside("%s/metric=%s", cellssTraced, strings.Join(metrics, ","))

	published := func(metric string) float64 { return s.Published(metric, cellssTraced) }
	period := secondsPerTask(s, r, published("gflops"))
	f.Duration = taskSeconds(s, r)
	masterPercent := published("master-add-percent") + published("master-remove-percent")
	f.Master = period * masterPercent / 100
	helperWaiting := published("helper-wait-percent") / 100
	f.Helper = period * (1 - helperWaiting)
	f.Fastest = secondsPerTask(s, r, s.Published("gflops", "%s/spes=4", cellssSDK))
	modelledPeriod := r.Seconds / s.Metric(r, "tasks")
	f.ModelledHelper = modelledPeriod * (1 - s.Fraction(r, "helper-wait-percent"))
	return f
}

// findFeatures turns each of the runtime's features off in turn.
func (f *cellssFindings) findFeatures(s *section) {
	const matmul = "case=matmul/variant=tuned/spes=2"
	features := []string{"renaming", "bundling", "locality", "doublebuffering"}
	gain := func(program, feature string) float64 {
		return s.Run("cellss/%s", program).Rate() / s.Run("cellss/%s/%s=off", program, feature).Rate()
	}
	f.Features.Header = slices.Concat([]string{"Program", "GFLOP/s", "Outputs renamed"}, features)
	for _, program := range []string{matmul, "case=sparselu/variant=tuned/spes=2", "case=scratch/variant=simd/spes=8"} {
		r := s.Run("cellss/%s", program)
		cells := []string{
			"`" + program + "`", table.Number(s.Metric(r, "gflops")), table.Count(int(s.Metric(r, "renamed"))),
		}
		for _, feature := range features {
			cells = append(cells, table.Times(gain(program, feature)))
		}
		f.Features.Add(cells...)
	}
	f.Bundling = gain(matmul, "bundling")
	f.Locality = gain(matmul, "locality")
	f.Buffering = gain(matmul, "doublebuffering")
}
