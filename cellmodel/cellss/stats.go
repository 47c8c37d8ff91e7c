package cellss

import "github.com/cellbench/cellbench/cellmodel"

// Stats say what a runtime did between Start and Finish.
type Stats struct {
	Region    cellmodel.Region
	Tasks     int // calls that the program made
	Bundles   int // sequences of tasks that the helper thread handed to SPEs
	Renamed   int // outputs that were given new memory
	PeakTasks int // the most tasks in the graph at once

	// Master, Helper and SPEs say how each thread spent its time.
	Master, Helper Phases
	SPEs           []Phases
}

// A Phase is what one of the runtime's threads is doing.
type Phase uint8

const (
	// Phases of the master thread.
	UserCode Phase = iota
	AddTask
	RemoveTasks

	// Phases of the helper thread.
	Schedule
	PrepareBundle
	SubmitBundle
	ReleaseTasks

	// Phases of an SPE. Staging in and out is starting the DMA of a task's inputs and outputs.
	GetDescription
	StageIn
	Execute
	StageOut
	NotifyFinished
	WaitDMA

	// Wait is any thread's wait for another.
	Wait
	NumPhases
)

var phaseNames = [NumPhases]string{
	UserCode:       "user code",
	AddTask:        "add task",
	RemoveTasks:    "remove tasks",
	Schedule:       "schedule",
	PrepareBundle:  "prepare bundle",
	SubmitBundle:   "submit bundle",
	ReleaseTasks:   "release tasks",
	GetDescription: "get description",
	StageIn:        "stage in",
	Execute:        "execute",
	StageOut:       "stage out",
	NotifyFinished: "notify",
	WaitDMA:        "wait for DMA",
	Wait:           "wait",
}

func (p Phase) String() string { return phaseNames[p] }

// Phases counts a thread's cycles by phase.
type Phases [NumPhases]int64

// Share returns the fraction of the thread's time that a phase took.
func (p *Phases) Share(phase Phase) float64 {
	var total int64
	for _, cycles := range p {
		total += cycles
	}
	return float64(p[phase]) / float64(max(total, 1))
}

// A thread is the master or the helper, which both run on the PPE, or an SPE.
type thread interface {
	Now() int64
	Work(name string, cycles int64)
	Chip() *cellmodel.Chip
}

// A stopwatch counts each of a thread's cycles under a phase.
type stopwatch struct {
	thread thread
	phases *Phases
	last   int64 // the cycle at which the last lap ended
}

func startStopwatch(t thread, phases *Phases) stopwatch {
	return stopwatch{thread: t, phases: phases, last: t.Now()}
}

// lap adds the cycles since the previous lap to a phase.
func (w *stopwatch) lap(phase Phase) {
	now := w.thread.Now()
	w.phases[phase] += now - w.last
	w.last = now
}

// charge makes the thread work for the given microseconds per task, and counts the lap under phase.
func (w *stopwatch) charge(phase Phase, microseconds float64, tasks int) {
	if tasks > 0 {
		cyclesEach := w.thread.Chip().Machine.CyclesOfUs(microseconds)
		w.thread.Work(phase.String(), int64(tasks)*cyclesEach)
	}
	w.lap(phase)
}
