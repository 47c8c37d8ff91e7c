package fast

import "github.com/cellbench/cellbench/cellmodel/trace"

// workDone counts what a thread, and the SPEs that it has joined, have done. Waits
// are left out.
type workDone struct {
	busy, instructions, commands, requests, interactions int64
}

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

func (w workDone) since(before workDone) workDone {
	return workDone{
		busy:         w.busy - before.busy,
		instructions: w.instructions - before.instructions,
		commands:     w.commands - before.commands,
		requests:     w.requests - before.requests,
		interactions: w.interactions - before.interactions,
	}
}
