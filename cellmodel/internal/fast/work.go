package fast

import "github.com/cellbench/cellbench/cellmodel/trace"

// workDone counts what a thread, and the SPEs that it has joined, have done. It does not count waits.
type workDone struct {
	busy         int64 // cycles
	instructions int64 // SPU instructions
	commands     int64 // DMA commands
	requests     int64 // bus requests
	interactions int64 // messages to or from other threads
}

// workDone returns the thread's counts so far.
func (t *Thread) workDone() workDone {
	w := workDone{interactions: t.interactions}
	for _, s := range t.tallies {
		waits := s.Cycles[trace.DMAWait] + s.Cycles[trace.ChannelWait] + s.Cycles[trace.Idle]
		w.busy += s.Cycles.Total() - waits
		w.instructions += s.Instructions
		w.commands += s.Commands
		w.requests += s.Requests
	}
	return w
}

// since returns the work that was done between an earlier reading of the counts and w.
func (w workDone) since(before workDone) workDone {
	return workDone{
		busy:         w.busy - before.busy,
		instructions: w.instructions - before.instructions,
		commands:     w.commands - before.commands,
		requests:     w.requests - before.requests,
		interactions: w.interactions - before.interactions,
	}
}
