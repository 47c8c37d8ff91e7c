package hardware

import "github.com/cellbench/cellbench/cellmodel/trace"

// This file lets a thread run without coroutine switches. One switch costs the host as much as simulating a DMA
// command, because the host's processor then mispredicts every function return. A thread that keeps no state on its Go
// stack, such as one that runs a whole SPU program, needs no switch: whichever coroutine is stepping the event queue
// runs the thread's turn as an ordinary function call. That is called an inline turn.

// RunInline calls turn now, and again each time that the thread is woken, until turn returns true. turn must not
// suspend the thread. When it has to wait, it arranges to be woken, with TrySync or BeginWait for example, and returns
// false.
func (t *Thread) RunInline(turn func() (finished bool)) {
	finished := turn()
	if finished {
		return
	}
	t.inline = turn
	t.park()
}

// TrySync is a Sync that never suspends the thread. It returns true if the event queue has reached the thread's time,
// or can jump there. If other events come first, it sets the thread to be woken at its own time, and returns false.
func (t *Thread) TrySync() bool {
	queue := t.Chip.Events
	if queue.Now >= t.Now {
		return true
	}
	jumped := queue.Advance(t.Now)
	if !jumped {
		queue.Set(t.timer, t.Now)
	}
	return jumped
}

// BeginWait arranges for the thread to be woken once all the tags in a mask are complete. At least one of them must be
// Busy in the MFC. Call EndWait after each wake-up.
func (s *SPE) BeginWait(tags uint32) {
	s.awaited = tags
	s.waitBegan = s.Now
	s.waitsFor = "a DMA tag group"
}

// EndWait counts the time until the current wake-up as a DMA wait, and reports whether the tags given to BeginWait are
// complete. If they are, cycles is the length of the whole wait.
func (s *SPE) EndWait() (cycles int64, ended bool) {
	s.spendUntilWoken(trace.DMAWait)
	if s.MFC.Busy&s.awaited != 0 {
		return 0, false
	}
	s.awaited = 0
	s.waitsFor = ""
	return s.Now - s.waitBegan, true
}
