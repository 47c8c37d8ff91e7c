package cellsscell

import (
	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/kernels"
)

// A Share is a metric that gives one phase's part of a thread's time, in percent. The master and the helper are the
// runtime's two threads on the PPE: the master runs the program, and the helper hands its tasks to the SPEs.
type Share struct {
	Metric string // the metric's name
	Thread string // masterThread, helperThread or speThreads
	Phase  cellss.Phase
}

// The values of a Share's Thread.
const (
	masterThread = "master"
	helperThread = "helper"
	speThreads   = "SPE" // the share is the mean over the SPEs
)

// Shares are the metrics that break down the threads' time.
var Shares = []Share{
	{Metric: "master-add-percent", Thread: masterThread, Phase: cellss.AddTask},
	{Metric: "master-remove-percent", Thread: masterThread, Phase: cellss.RemoveTasks},
	{Metric: "master-wait-percent", Thread: masterThread, Phase: cellss.Wait},
	{Metric: "helper-schedule-percent", Thread: helperThread, Phase: cellss.Schedule},
	{Metric: "helper-prepare-percent", Thread: helperThread, Phase: cellss.PrepareBundle},
	{Metric: "helper-submit-percent", Thread: helperThread, Phase: cellss.SubmitBundle},
	{Metric: "helper-release-percent", Thread: helperThread, Phase: cellss.ReleaseTasks},
	{Metric: "helper-wait-percent", Thread: helperThread, Phase: cellss.Wait},
	{Metric: "wait-task-percent", Thread: speThreads, Phase: cellss.Wait},
	{Metric: "description-percent", Thread: speThreads, Phase: cellss.GetDescription},
	{Metric: "stage-in-percent", Thread: speThreads, Phase: cellss.StageIn},
	{Metric: "execute-percent", Thread: speThreads, Phase: cellss.Execute},
	{Metric: "stage-out-percent", Thread: speThreads, Phase: cellss.StageOut},
	{Metric: "notify-percent", Thread: speThreads, Phase: cellss.NotifyFinished},
	{Metric: "wait-dma-percent", Thread: speThreads, Phase: cellss.WaitDMA},
}

// metrics returns the runtime's counts, and then the Shares.
func metrics(stats *cellss.Stats) []kernels.Metric {
	list := []kernels.Metric{
		{Name: "tasks", Value: float64(stats.Tasks)},
		{Name: "bundles", Value: float64(stats.Bundles)},
		{Name: "renamed", Value: float64(stats.Renamed)},
	}
	byName := map[string][]cellss.Phases{
		masterThread: {stats.Master},
		helperThread: {stats.Helper},
		speThreads:   stats.SPEs,
	}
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
