package reports

import (
	"strings"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/cellss/cellsscell"
)

// cellssTraced is the experiment that we assume the slides' Table 2 describes. The slides do not say how long
// that run's tasks were. Of Table 1's durations, this one comes nearest to Table 2's share of time in tasks.
const cellssTraced = "cellss/case=matmul/task=117.47us/spes=4"

// cellssPhases compares the model with the slides' Table 2, which divides each thread's time into phases.
type cellssPhases struct {
	Rows  comparisonSet
	Table table.Table

	Duration float64 // the seconds for which a task of cellssTraced executes

	// These are in seconds per task, and are derived from the slides' numbers.
	Master  float64 // the master's work in Table 2
	Helper  float64 // the helper's work in Table 2
	Fastest float64 // the interval between tasks at the best rate in Table 1

	ModelledHelper float64 // the helper's work on the model, in seconds per task
}

// findCellSsPhases runs cellssTraced, and converts the threads' shares of time to seconds per task.
func findCellSsPhases(s *source) cellssPhases {
	r := s.Run(cellssTraced)
	published := func(metric string) float64 { return s.Published(metric, cellssTraced) }

	// A period is the mean interval between task completions, in seconds.
	period := completionInterval(s, r, published("gflops"))
	modelledPeriod := r.Seconds / s.Metric(r, "tasks")

	masterWorking := (published("master-add-percent") + published("master-remove-percent")) / 100
	helperWaiting := published("helper-wait-percent") / 100
	bestRate := s.Published("gflops", "%s/spes=4", cellssSDK) // the highest entry of Table 1
	metrics := strings.Join(publishedPhaseMetrics(), ",")
	return cellssPhases{
		Rows:           s.CompareSet("%s/metric=%s", cellssTraced, metrics),
		Table:          phaseTable(s, r),
		Duration:       taskSeconds(s, r),
		Master:         period * masterWorking,
		Helper:         period * (1 - helperWaiting),
		Fastest:        completionInterval(s, r, bestRate), // every entry of Table 1 has the same flops per task
		ModelledHelper: modelledPeriod * (1 - s.Fraction(r, "helper-wait-percent")),
	}
}

// publishedPhaseMetrics lists the metrics of the phases that Table 2 gives.
func publishedPhaseMetrics() (metrics []string) {
	for _, phase := range cellsscell.Shares {
		if _, ok := publishedRow(cellssTraced, phase.Metric); ok {
			metrics = append(metrics, phase.Metric)
		}
	}
	return metrics
}

// phaseTable tabulates each phase's percentage of its thread's time, in Table 2 and in r, the run of cellssTraced.
func phaseTable(s *source, r *kernels.Result) table.Table {
	t := table.Table{Header: []string{"Thread", "Phase", "Published", "Modelled", "Error", "Role"}}
	for _, phase := range cellsscell.Shares {
		thread, name := phase.Thread, phase.Phase.String()
		modelled := s.Metric(r, phase.Metric)
		row, ok := publishedRow(cellssTraced, phase.Metric)
		if !ok {
			t.Add(thread, name, table.None, table.Digits(modelled, 3), table.None, table.None)
			continue
		}
		c := Comparison{Row: row, Modelled: modelled}
		t.Add(thread, name, table.Digits(c.Value, 3), table.Digits(modelled, 3), c.outcome(), string(c.Role))
	}
	return t
}
