package hardware

import "github.com/cellbench/cellbench/cellmodel/trace"

// A switch of coroutines costs the host as much as a DMA command, since the host then mispredicts each return. A thread
// whose state is all in its SPU needs no switch: the coroutine that is running the queue takes its turn, by a call.

// RunInline calls turn, and again each time that the thread is woken, until it reports that it has finished. Turn must
// not suspend the thread. Where it would, it arranges to be woken, as by TrySync or BeginWait, and returns false.
func (t *Thread) RunInline(turn func() (finished bool)) {
	finished := turn()
	if finished {
		return
	}
	t.inline = turn
	t.park()
}

// takeInlineTurn takes the turn of a thread in RunInline, and reports whether that has finished.
func (t *Thread) takeInlineTurn() (finished bool) {
	finished = t.inline()
	if finished {
		t.inline = nil
	}
	return finished
}

// TrySync is Sync, if nothing else is due first. Otherwise it returns false, and the thread is woken to try again.
func (t *Thread) TrySync() bool {
	queue := t.Chip.Events
	if queue.Now >= t.Now || queue.Advance(t.Now) {
		return true
	}
	queue.Set(t.timer, t.Now)
	return false
}

// BeginWait has the thread woken once some tags are complete, of which one at least is Busy.
func (s *SPE) BeginWait(tags uint32) {
	s.awaited = tags
	s.waitBegan = s.Now
	s.waitsFor = "a DMA tag group"
}

// EndWait puts the time up to a wake down to the wait. If that has ended, it returns its whole length.
func (s *SPE) EndWait() (cycles int64, ended bool) {
	s.spendUntilWoken(trace.DMAWait)
	if s.MFC.Busy&s.awaited != 0 {
		return 0, false
	}
	s.awaited = 0
	s.waitsFor = ""
	return s.Now - s.waitBegan, true
}
