package reports

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// cellssSDK is the experiment with the shortest task in Table 1 of the slides on CellSs. The task lasts as long as the
// product of two blocks takes in IBM's software development kit (SDK).
const cellssSDK = "cellss/case=matmul/task=21.86us"

// cellssFindings holds the values that prose/cellss.tmpl shows. CellSs is a task runtime with two threads on the PPE:
// the master adds tasks to a graph, and the helper hands ready tasks to the SPEs.
type cellssFindings struct {
	Table1  comparisonSet // the rates of matrix multiplication, by task length and SPE count
	Scaling plots.Lines
	Misses  []cellssMiss

	// These describe the experiment cellssSDK.
	On4, On8    Comparison // GFLOP/s on four SPEs and on eight
	MasterBusy  float64    // the fraction of the run on eight SPEs in which the master is busy
	Starved     float64    // the fraction of that run in which the SPEs wait for tasks
	QuickMaster float64    // the GFLOP/s of that run if the master's costs are halved

	Routines table.Table // see [cellssRoutines]
	Phases   cellssPhases
	LU       sparseLUFindings

	Features                      table.Table // see [cellssFindings.findFeatures]
	Bundling, Locality, Buffering float64     // the speed-ups from three features, on matrix multiplication
}

// A cellssMiss is an entry of the slides' Table 1 that the model does not reproduce.
type cellssMiss struct {
	Filter              string  // selects the entry's published row; see [Select]
	Published, Modelled float64 // the overhead per task on each SPE, in seconds
	MasterBound         bool    // whether the master thread limits the modelled rate
}

func writeCellSs(s *section) {
	f := cellssFindings{
		Table1:   s.CompareSet("cellss/metric=gflops"),
		Routines: cellssRoutines(s.source),
		Phases:   findCellSsPhases(s.source),
		LU:       findSparseLU(s.source),
	}
	f.Scaling = cellssScaling(s.source, f.Table1)
	f.Misses = findCellSsMisses(s.source, f.Table1)
	f.findPlateau(s.source)
	f.findFeatures(s.source)
	s.Write(f)
}

// masterBusy returns the fraction of a run in which the master thread adds or removes tasks.
func masterBusy(s *source, r *kernels.Result) float64 {
	return s.Fraction(r, "master-add-percent") + s.Fraction(r, "master-remove-percent")
}

// completionInterval returns the mean seconds between task completions, over all SPEs, if the work of r were done at
// the given rate in GFLOP/s.
func completionInterval(s *source, r *kernels.Result, gflops float64) float64 {
	return flopsPerTask(s, r) / (gflops * giga)
}

// flopsPerTask returns the mean number of floating-point operations in one of a run's tasks.
func flopsPerTask(s *source, r *kernels.Result) float64 { return r.Work.Amount / s.Metric(r, "tasks") }

// taskSeconds returns the mean execution time of one of a run's tasks.
func taskSeconds(s *source, r *kernels.Result) float64 {
	speSeconds := r.Seconds * float64(r.Experiment.SPEs())
	executing := speSeconds * s.Fraction(r, "execute-percent")
	return executing / s.Metric(r, "tasks")
}

// cellssScaling plots the modelled and the published rates of Table 1.
func cellssScaling(s *source, table1 comparisonSet) plots.Lines {
	var results []*kernels.Result
	for _, c := range table1.All {
		results = append(results, s.Run("%s", c.Experiment))
	}
	return plots.Lines{
		Title:  "CellSs: matrix multiplication",
		X:      speAxis,
		Y:      gflopsAxis,
		Curves: s.Grid(results, "gflops", "task", "spes").Curves(),
	}
}

// findCellSsMisses describes the entries of Table 1 that the model should reproduce but does not.
func findCellSsMisses(s *source, table1 comparisonSet) (misses []cellssMiss) {
	const saturated = 0.9 // the master limits the rate if it is busy for more than this fraction of a run
	for _, c := range table1.All {
		if !c.Role.Scored() || c.Agrees() {
			continue
		}
		r := s.Run("%s", c.Experiment)
		overhead := func(gflops float64) float64 {
			intervalOnOneSPE := float64(r.Experiment.SPEs()) * completionInterval(s, r, gflops)
			return intervalOnOneSPE - taskSeconds(s, r)
		}
		misses = append(misses, cellssMiss{
			Filter:      c.Experiment + "/metric=gflops",
			Published:   overhead(c.Value),
			Modelled:    overhead(c.Modelled),
			MasterBound: masterBusy(s, r) > saturated,
		})
	}
	return misses
}

// findPlateau measures why the rate stops growing with the SPE count when the tasks are short.
func (f *cellssFindings) findPlateau(s *source) {
	f.On4 = s.CompareOne("%s/spes=4/metric=gflops", cellssSDK)
	f.On8 = s.CompareOne("%s/spes=8/metric=gflops", cellssSDK)
	eight := s.Run("%s", f.On8.Experiment)
	f.MasterBusy = masterBusy(s, eight)
	f.Starved = s.Fraction(eight, "wait-task-percent")

	costs := eight.Experiment.Machine.CellSs
	halved := fmt.Sprintf("cellss.add_us=%g/cellss.remove_us=%g", costs.AddUs/2, costs.RemoveUs/2)
	quick := s.Run("%s/%s", f.On8.Experiment, halved)
	f.QuickMaster = s.Metric(quick, "gflops")
}

// cellssRoutines tabulates the speed of each variant's block product, and of the routine in IBM's SDK.
func cellssRoutines(s *source) table.Table {
	t := table.Table{Header: []string{"Routine", "One task", "Of an SPE's peak", "GFLOP/s on 8 SPEs", "Master busy"}}
	add := func(name string, r *kernels.Result) {
		taskRate := flopsPerTask(s, r) / taskSeconds(s, r)
		ofPeak := taskRate / peakFlops(r.Experiment.Machine, singlePrecision)
		t.Add(name, table.Seconds(taskSeconds(s, r)), table.Percent(ofPeak),
			table.Number(s.Metric(r, "gflops")), table.Percent(masterBusy(s, r)))
	}
	for _, r := range s.Sweep("cellss/case=matmul/variant=all/spes=8") {
		add("`"+r.Experiment.Variant()+"`", r)
	}
	add("the SDK's, as published", s.Run("%s/spes=8", cellssSDK))
	return t
}

// findFeatures measures the speed-up from each of the runtime's features, by turning them off one at a time.
func (f *cellssFindings) findFeatures(s *source) {
	// matmul and sparselu run on 2 SPEs, because on more the master could limit the rate and hide a gain.
	const matmul = "case=matmul/variant=tuned/spes=2"
	features := []string{
		"renaming",        // an output that earlier tasks still need goes to new memory
		"bundling",        // an SPE gets several tasks at a time
		"locality",        // an SPE keeps recently used blocks, and is given the tasks that need them
		"doublebuffering", // the transfers of the next and previous tasks overlap the running one
	}
	programs := []string{matmul, "case=sparselu/variant=tuned/spes=2", "case=scratch/variant=simd/spes=8"}
	gain := func(program, feature string) float64 {
		with := s.Run("cellss/%s", program)
		without := s.Run("cellss/%s/%s=off", program, feature)
		return with.Rate() / without.Rate()
	}
	f.Features.Header = slices.Concat([]string{"Program", "GFLOP/s", "Outputs renamed"}, features)
	for _, program := range programs {
		r := s.Run("cellss/%s", program)
		renamed := int(s.Metric(r, "renamed"))
		cells := []string{"`" + program + "`", table.Number(s.Metric(r, "gflops")), table.Count(renamed)}
		for _, feature := range features {
			cells = append(cells, table.Times(gain(program, feature)))
		}
		f.Features.Add(cells...)
	}
	f.Bundling = gain(matmul, "bundling")
	f.Locality = gain(matmul, "locality")
	f.Buffering = gain(matmul, "doublebuffering")
}
