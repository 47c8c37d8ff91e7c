package hardware

import (
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A long run of short commands is far quicker to simulate in batches. The SPE's thread then puts its commands and waits
// in the MFC's backlog, and runs on as if it never had to wait. Its clock and its DMA wait lack those cycles until the
// backlog is closed, which happens before anything that could depend on them. Every cycle comes out the same.
//
// The bytes of such commands move in the order of issue, but out of step with those of other threads.

// deferAfter is how many short commands an SPE issues in a row before it opens a backlog. Fewer would not repay one.
const deferAfter = 32

// tryDefer puts a command in the backlog if it can, and reports whether it has. If not, there is no backlog.
func (s *SPE) tryDefer(c *mfc.Command) bool {
	if !s.MFC.CanDefer(c) {
		s.Resolve()
		s.shortCommands = 0
		return false
	}
	isOpen := s.deferring != nil || s.openBacklog()
	if !isOpen {
		return false
	}
	full := s.MFC.Defer(c, s.Now)
	if full {
		s.playBacklog()
	}
	return true
}

// openBacklog counts a short command, and reports whether a backlog has been opened for it.
func (s *SPE) openBacklog() bool {
	s.shortCommands++
	isRecorded := s.lane != nil || s.OnSpend != nil
	if s.shortCommands <= deferAfter || isRecorded {
		return false
	}
	opened := s.MFC.OpenBacklog(!s.Chip.NoData)
	if opened {
		s.deferring = s
	}
	return opened
}

// playBacklog suspends the thread, with its clock as it is, while the MFC plays what it can.
func (s *SPE) playBacklog() {
	began := s.MFC.PlayBacklog()
	if began {
		s.park()
	}
}

// Resolve closes any backlog of the thread's, so that its clock and its counts are true.
func (t *Thread) Resolve() {
	if t.deferring != nil {
		t.deferring.closeBacklog()
	}
}

// closeBacklog has the MFC play what it can, takes the remaining steps in the usual way, and charges all the waits.
func (s *SPE) closeBacklog() {
	s.CheckTurn()
	s.playBacklog()
	s.deferring = nil
	s.shortCommands = 0

	waited, rest := s.MFC.CloseBacklog()
	s.Stats.Cycles[trace.DMAWait] += waited
	end := s.Now          // without the waits
	for i := range rest { // the thread goes back to take each of these in its own time
		step := &rest[i]
		s.Now = step.At + waited
		if step.IsWait() {
			s.awaitTags(step.Awaits)
		} else {
			command := step.Command()
			s.enqueue(&command)
		}
		waited = s.Now - step.At
	}
	s.Now = end + waited
}
