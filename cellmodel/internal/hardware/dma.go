package hardware

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file issues DMA commands to an SPE's MFC, its DMA engine, and waits for them, on behalf of the SPE's thread. A
// command passes through Check, then Claim if races are to be detected, and then Issue.
//
// A claim is the range of the local store that a command is using; see race.go. A backlog holds short commands that are
// deferred, to be simulated in a batch; see backlog.go.

// AllTags is the mask of every tag. Each command has a tag, and a thread waits for commands by a mask of their tags.
const AllTags = mfc.AllTags

// Check fails the thread if the MFC would refuse a command. Otherwise it sets the command's Target, and prepares for
// the transfer as [SPE.Admit] does. It has a fast path for the common command, which moves whole quadwords to or from
// main memory.
func (s *SPE) Check(c *mfc.Command) {
	chip := s.Chip
	ea := EA(c.EA)
	isCommon := c.MovesQuadwords(len(s.Core.LS)) && ea < speBase && chip.isUsable(ea, c.Size)
	if !isCommon {
		s.checkInFull(c)
		return
	}
	c.Target = fabric.Memory(chip.home(ea))
	if !chip.NoData {
		chip.Memory.prefetch(ea, c.Size)
	}
}

// checkInFull is the slow path of Check, which handles every kind of command.
func (s *SPE) checkInFull(c *mfc.Command) {
	err := c.Check(len(s.Core.LS))
	if err == nil && c.IsSingle() {
		err = s.Admit(c.Transfer)
	}
	if err != nil {
		s.Fail(illegal(c, err))
	}
	c.Target = s.Chip.Port(EA(c.EA))
}

// illegal returns the error for a command that the MFC refuses because of err.
func illegal(c *mfc.Command, err error) error { return fmt.Errorf("illegal DMA: %v: %w", c, err) }

// Count adds a command that has passed Check to the SPE's counts. The MFC counts a list's elements, as it fetches them.
func (s *SPE) Count(c *mfc.Command) {
	s.Stats.Commands++
	if c.IsSingle() {
		mfc.AddTraffic(&s.Stats.Traffic, c.Op, c.Transfer, c.Target)
	}
}

// Issue counts a command that has passed Check, and hands it to the MFC as soon as its queue has room.
func (s *SPE) Issue(c *mfc.Command) {
	s.Count(c)
	s.Submit(c)
}

// Submit is Issue for a command that has been counted.
func (s *SPE) Submit(c *mfc.Command) {
	deferred := s.MayDefer && s.tryDefer(c)
	if !deferred {
		s.enqueue(c)
	}
}

// enqueue waits for room in the MFC's queue and adds c to it, bypassing any backlog.
func (s *SPE) enqueue(c *mfc.Command) {
	s.AwaitRoom()
	c.Issued = s.Now
	s.MFC.Enqueue(c)
}

// AwaitRoom blocks while the MFC's queue is full.
func (s *SPE) AwaitRoom() {
	for {
		at, ok := s.MFC.MakeRoom(s.Now)
		if ok {
			s.waitUntil(at)
			return
		}
		s.WakeAt(at) // to try again then, or sooner if the MFC reports a completed command
		s.BlockOnMFC(trace.DMAWait, "room in its DMA queue")
	}
}

// waitUntil advances the thread's clock to cycle, if that is in the future, and counts the time as a DMA wait.
func (s *SPE) waitUntil(cycle int64) {
	if cycle > s.Now {
		s.Spend(trace.DMAWait, cycle-s.Now, trace.DMAWait.String())
	}
}

// BlockOnMFC is like Block, and the thread is also woken when any of its commands completes or stalls.
func (s *SPE) BlockOnMFC(cause trace.Cause, what string) {
	s.awaitsAny = true
	s.Block(cause, what)
	s.awaitsAny = false
}

// Wait blocks until every command of the tags in a mask is complete, and releases those commands' claims. If a backlog
// is open, it records the wait there and does not block.
func (s *SPE) Wait(tags uint32) {
	if s.deferring != nil {
		s.MFC.DeferWait(tags, s.Now)
	} else {
		s.awaitTags(tags)
	}
	s.Release(tags)
}

// awaitTags blocks until every command of the tags in a mask is complete. Unlike Wait, it bypasses any backlog and
// releases no claims.
func (s *SPE) awaitTags(tags uint32) {
	if s.MFC.Busy&tags != 0 {
		s.CheckTurn()
		s.BeginWait(tags)
		ended := false
		for !ended {
			s.park()
			_, ended = s.EndWait()
		}
	}
	// The MFC may clear a tag in Busy as soon as it knows the cycle of completion, which can still lie ahead.
	s.waitUntil(s.MFC.DoneAt(tags))
}
