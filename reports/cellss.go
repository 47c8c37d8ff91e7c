package reports

import (
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/cellss"
	"github.com/cellbench/cellbench/plots"
)

const (
	cellssSPEs = "1,2,4,6,8"
	// cellssSDK is the duration of the SDK's routine, the shortest of Table 1.
	cellssSDK = "21.86us"
)

var cellssSPEAxis = plots.Axis{Label: "SPEs"}

func writeCellSs(s *section) {
	s.Text("CellSs runs a sequential program's tasks on the SPEs. A master thread builds their dependency graph, " +
		"and a helper thread schedules them in bundles. Here the runtime, its DMA and its tasks all run on the model of a QS20. " +
		"The runtime's own work is charged as named costs a task, fitted to three cells of Table 1.")
	writeCellSsScaling(s)
	writeCellSsRoutines(s)
	writeCellSsPhases(s)
	writeSparseLU(s)
	writeCellSsFeatures(s)
}

// masterBusy is the fraction of a run in which the master adds or removes tasks.
func masterBusy(s *section, r *kernels.Result) float64 {
	return (s.Metric(r, "master-add-percent") + s.Metric(r, "master-remove-percent")) / 100
}

func writeCellSsScaling(s *section) {
	s.Heading("Matrix multiplication, by the task's duration")
	s.Text("The matrices are 16 by 16 blocks of 64 by 64 floats. The paper varies how long a block product takes, so `task=` charges that time.")
	results := s.Sweep("cellss/task=117.47us,58.46us,27.87us,%s/spes=%s", cellssSDK, cellssSPEs)
	comparisons := s.CompareTable("Table 1, in GFLOP/s", "cellss/metric=gflops")
	s.Figure("cellss-scaling", "Matrix multiplication for each duration of a task.", plots.Lines{
		Title: "CellSs: matrix multiplication", X: cellssSPEAxis, Y: plots.Axis{Label: "Rate", Unit: "GFLOP/s"},
		Curves: s.Grid(results, "gflops", "task", "spes").Curves(),
	})

	four, eight := s.Run("cellss/task=%s/spes=4", cellssSDK), s.Run("cellss/task=%s/spes=8", cellssSDK)
	costs := eight.Experiment.Machine.CellSs
	quicker := s.Run("cellss/task=%s/spes=8/cellss.add_us=%g/cellss.remove_us=%g", cellssSDK, costs.AddUs/2, costs.RemoveUs/2)
	score := ScoreOf(comparisons, data.Predict)
	s.Text("The %d predicted cells are off by %s on average, and by %s at worst. "+
		"With the shortest task on 8 SPEs the master is busy for %s of the run, and the SPEs wait for tasks for %s of it. "+
		"Halving the master's costs takes the rate from %s to %s GFLOP/s.",
		score.Count, table.Percent(score.Mean), table.Percent(score.Worst), table.Percent(masterBusy(s, eight)),
		table.Percent(s.Metric(eight, "wait-task-percent")/100), table.Number(eight.Rate()/1e9), table.Number(quicker.Rate()/1e9))
	s.Claim("CellSs: with the SDK's routine, SPEs beyond four add nothing, because the master is busy adding tasks.",
		holdsIf(eight.Rate() < 1.05*four.Rate() && masterBusy(s, eight) > 0.9 && quicker.Rate() > 1.25*eight.Rate()),
		"8 SPEs give %s the rate of 4, and %s with a master twice as quick. Its costs are fitted to this plateau.",
		table.Times(eight.Rate()/four.Rate()), table.Times(quicker.Rate()/four.Rate()))
	s.Claim("CellSs: four SPEs are faster than eight with the SDK's routine.", holdsIf(four.Rate() > 1.02*eight.Rate()),
		"%s and %s GFLOP/s. The model's master costs the same whatever the number of SPEs.", table.Number(four.Rate()/1e9), table.Number(eight.Rate()/1e9))

	s.Explain("cellss/metric=gflops/task=117.47us,58.46us/spes=4,6,8",
		"The real runtime's overhead a task grew with the SPE count, and unevenly; the model's costs are the same for any count.")
	s.Explain("cellss/metric=gflops/task=27.87us,21.86us/spes=4",
		"The real master was quicker with 4 SPEs than with the 8 that its cost is fitted to.")
	s.Explain("cellss/metric=gflops/task=27.87us/spes=2",
		"The published rate leaves under 0.3 µs of overhead a task, and its column's one-SPE rate is impossible; the duration is probably misstated.")
}

func writeCellSsRoutines(s *section) {
	s.Heading("The routines")
	s.Text("Without `task=`, a block product takes its routine's own cycles.")
	t := table.Table{Header: []string{"Routine", "One task", "Of an SPE's peak", "GFLOP/s on 8 SPEs", "Master busy"}}
	for _, r := range append(s.Sweep("cellss/variant=all"), s.Run("cellss/task=%s", cellssSDK)) {
		e, name := r.Experiment, "`"+r.Experiment.Variant()+"`"
		if e.Value("task") == cellssSDK {
			name = "the SDK's, as published"
		}
		executing := s.Metric(r, "execute-percent") / 100 * r.Seconds * float64(e.SPEs())
		t.Add(name, table.Seconds(executing/s.Metric(r, "tasks")), table.Percent(r.Work.Amount/executing/peakFlops(e.Machine, false)),
			table.Number(r.Rate()/1e9), table.Percent(masterBusy(s, r)))
	}
	s.Table("A product of two 64 by 64 blocks", "", t)
}

// cellssTable2 is the slides' Table 2 in the model's phases, in percent. An SPE's
// figure is the mean of four. The three that are published data are left out.
var cellssTable2 = map[string]float64{
	"master-add-percent":      69.51,
	"master-remove-percent":   25.76,
	"helper-schedule-percent": 7.36,
	"helper-prepare-percent":  2.56 + 0.76, // the bundle, and its submission
	"helper-submit-percent":   1.97,
	"helper-release-percent":  4.09 + 12.51, // attending to finished tasks, and removing them
	"helper-wait-percent":     70.76,
	"description-percent":     0.09,
	"stage-in-percent":        0.89 + 0.27, // with the arguments' alignment
	"stage-out-percent":       0.43,
	"notify-percent":          0.05,
}

func writeCellSsPhases(s *section) {
	const name = "cellss/case=matmul/task=117.47us/spes=4"
	s.Heading("Where each thread's time goes")
	r := s.Run(name)
	t := table.Table{Header: []string{"Thread", "Phase", "Published", "Modelled"}}
	for _, share := range cellss.Shares {
		published, ok := cellssTable2[share.Metric]
		if !ok {
			published = s.Published(share.Metric, name)
		}
		t.Add(share.Thread, share.Phase.String(), table.Percent(published/100), table.Percent(s.Metric(r, share.Metric)/100))
	}
	s.Table("Table 2: matrix multiplication on 4 SPEs", "", t)
	gigaflops := r.Work.Amount / s.Metric(r, "tasks") / 1e9 // in a task
	perTask := gigaflops / s.Published("gflops", name)
	s.Text("The slides do not say how long this run's tasks were; 117.47 µs fits its share of execution. "+
		"Its master never waits, and spends %s a task on adding and removing, yet Table 1's plateau needs one task every %s. "+
		"So those two phases must include waiting for room in the graph, or the cost of tracing, and the model shows the wait apart. "+
		"The model takes only the proportions of the helper's and SPEs' costs from this table.",
		table.Seconds(perTask*(cellssTable2["master-add-percent"]+cellssTable2["master-remove-percent"])/100),
		table.Seconds(gigaflops/s.Published("gflops", "cellss/task=%s/spes=8", cellssSDK)))
}

func writeCellSsFeatures(s *section) {
	s.Heading("What each feature is worth")
	features := []string{"renaming", "bundling", "locality", "doublebuffering"}
	t := table.Table{Header: append([]string{"Program", "GFLOP/s", "Outputs renamed"}, features...)}
	gain := func(program, feature string) float64 {
		return s.Run("cellss/%s", program).Rate() / s.Run("cellss/%s/%s=off", program, feature).Rate()
	}
	const matmul = "case=matmul/variant=tuned/spes=2"
	for _, program := range []string{matmul, "case=sparselu/variant=tuned/spes=2", "case=scratch/variant=simd/spes=8"} {
		r := s.Run("cellss/%s", program)
		cells := []string{"`" + program + "`", table.Number(r.Rate() / 1e9), table.Count(int(s.Metric(r, "renamed")))}
		for _, feature := range features {
			cells = append(cells, table.Times(gain(program, feature)))
		}
		t.Add(cells...)
	}
	s.Text("Each feature is a key that can be `off`. The paper's programs run on 2 SPEs here, so that the master is not the limit. " +
		"`scratch` is a matrix multiplication whose products all pass through one temporary block. " +
		"Without bundles there is no double buffering either.")
	s.Table("The rate with every feature, and its ratio to the rate without each one", "", t)

	bundling, locality, buffering := gain(matmul, "bundling"), gain(matmul, "locality"), gain(matmul, "doublebuffering")
	s.Claim("CellSs: bundles, locality and double buffering each reduce the runtime's overhead.", holdsIf(min(bundling, locality, buffering) > 1.01),
		"On 2 SPEs they speed up matrix multiplication by %s, %s and %s.", table.Times(bundling), table.Times(locality), table.Times(buffering))
}
