package hardware

import (
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file is the thread's side of a backlog; package mfc has the other side. A long run of short DMA commands is far
// quicker to simulate in batches. The SPE's thread records its commands and waits in the MFC's backlog, and carries on
// as if it never had to wait. The MFC later plays these steps, which is to say that it simulates them.
//
// The thread's clock and its count of DMA wait are therefore too low while the backlog is open. Resolve closes the
// backlog and adds the missing cycles, and is called before anything that could depend on them. So a backlog changes no
// modelled time.
//
// The commands' bytes are copied in issue order, but not at the modelled time, which a thread that polls memory could
// notice.

// deferAfter is how many short commands an SPE issues in a row before it opens a backlog. The value is a choice, and
// affects only the host's time: a few commands do not repay opening and closing a backlog.
const deferAfter = 32

// tryDefer puts c in the backlog if it can, and reports whether it did. When it returns false, no backlog is open.
func (s *SPE) tryDefer(c *mfc.Command) bool {
	if !s.MFC.CanDefer(c) {
		s.Resolve()
		s.shortCommands = 0
		return false
	}
	if s.deferring == nil {
		s.shortCommands++
		opened := s.tryOpenBacklog()
		if !opened {
			return false
		}
	}
	full := s.MFC.Defer(c, s.Now)
	if full {
		s.playBacklog()
	}
	return true
}

// tryOpenBacklog opens a backlog if there have been enough short commands in a row and the MFC allows one, and reports
// whether it did. A timeline or a profile needs each wait when it happens, and so rules out a backlog.
func (s *SPE) tryOpenBacklog() bool {
	if s.shortCommands <= deferAfter || s.isRecorded() {
		return false
	}
	opened := s.MFC.OpenBacklog(!s.Chip.NoData)
	if opened {
		s.deferring = s
	}
	return opened
}

// playBacklog suspends the thread while the MFC plays all of the backlog but its last few commands. The thread's clock
// does not change.
func (s *SPE) playBacklog() {
	began := s.MFC.PlayBacklog()
	if began {
		s.park() // until mfcOwner.Played
	}
}

// Resolve closes the thread's backlog, if it has one, which brings Now and Stats up to date.
func (t *Thread) Resolve() {
	if t.deferring != nil {
		t.deferring.closeBacklog()
	}
}

// closeBacklog plays the backlog, issues the steps that the MFC left unplayed in the ordinary way, and adds all the
// waits to the thread's clock and counts.
func (s *SPE) closeBacklog() {
	s.CheckTurn()
	s.playBacklog()
	s.deferring = nil
	s.shortCommands = 0

	waited, rest := s.MFC.CloseBacklog()
	s.Stats.Cycles[trace.DMAWait] += waited
	end := s.Now // the thread's time, not counting the backlog's waits
	for i := range rest {
		step := &rest[i]
		s.Now = step.At + waited // the step's true time
		if step.IsWait() {
			s.awaitTags(step.Awaits)
		} else {
			command := step.Command()
			s.enqueue(&command)
		}
		waited = s.Now - step.At // now with any wait of this step
	}
	s.Now = end + waited
}
