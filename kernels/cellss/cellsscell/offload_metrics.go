package cellsscell

import (
	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/kernels"
)

// A Share is a metric that gives one phase's part of a thread's time, in percent. The master and the helper are the
// runtime's two threads on the PPE: the master runs the program, and the helper hands its tasks to the SPEs.
type Share struct {
	Metric string // the metric's name
	Thread string // "master", "helper", or "SPE" for the mean of the SPEs
	Phase  cellss.Phase
}

// Shares are the metrics that break down the threads' time.
var Shares = []Share{
	{Metric: "master-add-percent", Thread: "master", Phase: cellss.AddTask},
	{Metric: "master-remove-percent", Thread: "master", Phase: cellss.RemoveTasks},
	{Metric: "master-wait-percent", Thread: "master", Phase: cellss.Wait},
	{Metric: "helper-schedule-percent", Thread: "helper", Phase: cellss.Schedule},
	{Metric: "helper-prepare-percent", Thread: "helper", Phase: cellss.PrepareBundle},
	{Metric: "helper-submit-percent", Thread: "helper", Phase: cellss.SubmitBundle},
	{Metric: "helper-release-percent", Thread: "helper", Phase: cellss.ReleaseTasks},
	{Metric: "helper-wait-percent", Thread: "helper", Phase: cellss.Wait},
	{Metric: "wait-task-percent", Thread: "SPE", Phase: cellss.Wait},
	{Metric: "description-percent", Thread: "SPE", Phase: cellss.GetDescription},
	{Metric: "stage-in-percent", Thread: "SPE", Phase: cellss.StageIn},
	{Metric: "execute-percent", Thread: "SPE", Phase: cellss.Execute},
	{Metric: "stage-out-percent", Thread: "SPE", Phase: cellss.StageOut},
	{Metric: "notify-percent", Thread: "SPE", Phase: cellss.NotifyFinished},
	{Metric: "wait-dma-percent", Thread: "SPE", Phase: cellss.WaitDMA},
}

// metrics returns the runtime's counts, and then the Shares.
func metrics(stats *cellss.Stats) []kernels.Metric {
	list := []kernels.Metric{
		{Name: "tasks", Value: float64(stats.Tasks)},
		{Name: "bundles", Value: float64(stats.Bundles)},
		{Name: "renamed", Value: float64(stats.Renamed)},
	}
	byName := map[string][]cellss.Phases{"master": {stats.Master}, "helper": {stats.Helper}, "SPE": stats.SPEs}
	for _, s := range Shares {
		threads := byName[s.Thread]
		m := kernels.Metric{Name: s.Metric}
		for _, phases := range threads {
			m.Value += 100 * phases.Share(s.Phase) / float64(len(threads))
		}
		list = append(list, m)
	}
	return list
}
