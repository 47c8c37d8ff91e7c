package hardware

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// AllTags is the mask of every tag group.
const AllTags = mfc.AllTags

// Check fails the thread if the MFC would refuse a command, and otherwise sets the command's Target. Most commands
// move whole quadwords of main memory, which a few comparisons show to be legal.
func (s *SPE) Check(c *mfc.Command) {
	chip, ea := s.Chip, EA(c.EA)
	if !c.IsPlain(len(s.Core.LS)) || !chip.isOrdinary(ea, c.Size) {
		s.checkInFull(c)
		return
	}
	c.Target = fabric.Memory(chip.home(ea))
	if !chip.NoData {
		chip.Memory.prefetch(ea, c.Size)
	}
}

// checkInFull is Check for any command.
func (s *SPE) checkInFull(c *mfc.Command) {
	err := c.Check(len(s.Core.LS))
	if err == nil && !c.Op.IsList() && c.Op < mfc.QueueBarrier {
		err = s.Admit(c.Transfer)
	}
	if err != nil {
		s.Fail(illegal(c, err))
	}
	c.Target = s.Chip.Port(EA(c.EA))
}

func illegal(c *mfc.Command, err error) error { return fmt.Errorf("illegal DMA: %v: %w", c, err) }

// Count adds a command that has passed Check to the SPE's counts. The MFC counts a list's elements, as it fetches them.
func (s *SPE) Count(c *mfc.Command) {
	s.Stats.Commands++
	if c.Op < mfc.QueueBarrier && !c.Op.IsList() {
		mfc.AddTraffic(&s.Stats.Traffic, c.Op, c.Transfer, c.Target)
	}
}

// Begin starts the SPE's counts afresh, for a new program.
func (s *SPE) Begin() {
	s.Stats = trace.Stats{}
	s.MFC.StopCountingQueued()
}

// Mark starts the SPE's counts afresh, within a program.
func (s *SPE) Mark() {
	s.Interact()
	s.Sync()
	s.Begin()
}

// Issue counts a command that has passed Check, and hands it to the MFC as soon as its queue has room. Unless there are no data, the
// command must have its Claim.
func (s *SPE) Issue(c *mfc.Command) {
	s.Count(c)
	s.Submit(c)
}

// Submit is Issue for a command that has been counted.
func (s *SPE) Submit(c *mfc.Command) {
	if s.MayDefer && s.tryDefer(c) {
		return
	}
	s.enqueue(c)
}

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
		s.WakeAt(at)
		s.BlockOnMFC(trace.DMAWait, "room in its DMA queue")
	}
}

// waitUntil waits for DMA that is known to be complete at a cycle.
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

// Wait blocks until every command of some tags is complete.
func (s *SPE) Wait(tags uint32) {
	if s.deferring != nil {
		s.MFC.DeferWait(tags, s.Now)
	} else {
		s.awaitTags(tags)
	}
	s.Release(tags)
}

func (s *SPE) awaitTags(tags uint32) {
	if s.MFC.Busy&tags != 0 {
		s.CheckTurn()
		s.BeginWait(tags)
		for ended := false; !ended; {
			s.park()
			_, ended = s.EndWait()
		}
	}
	s.waitUntil(s.MFC.DoneAt(tags))
}

// End waits for a program's last commands.
func (s *SPE) End() {
	s.Wait(AllTags)
	s.Sync()
}

// Admit returns the reason, if any, why nothing answers at a transfer's effective address.
func (s *SPE) Admit(t mfc.Transfer) error {
	c, ea := s.Chip, EA(t.EA)
	if _, offset, mapped := c.mapped(ea); mapped {
		inStore := offset+t.Size <= len(s.Core.LS)
		isRegister := t.Size == mfc.RegisterSize && c.isRegister(offset)
		if !inStore && !isRegister {
			return errors.New("that address is in neither a local store nor a signal or mailbox register")
		}
		c.SPEsInContact = true
		return nil
	}
	if t.Size > 0 && !c.OpenMemory && !c.Memory.allocated(ea, t.Size) {
		return errors.New("that memory is not allocated")
	}
	if !c.NoData {
		c.Memory.prefetch(ea, t.Size)
	}
	return nil
}

// Move copies the bytes of a transfer whose requests have all been made.
func (s *SPE) Move(cmd *mfc.Command, t mfc.Transfer) {
	c, ea := s.Chip, EA(t.EA)
	other, offset, mapped := c.mapped(ea)
	switch {
	case mapped:
		s.moveBetweenSPEs(cmd, t, c.SPE(other), offset)
	case c.NoData:
	case cmd.Op.IsGet():
		c.Memory.Read(ea, s.Core.LS[t.LS:t.LS+t.Size])
		s.Core.Changed(t.LS, t.Size)
	default:
		c.Memory.Write(ea, s.Core.LS[t.LS:t.LS+t.Size])
		c.wrote(ea, t.Size)
		if c.OpenMemory && c.Memory.chunks > MaxWritten/chunkSize {
			(*mover)(s).Fail(cmd, errMemoryFull)
		}
	}
}

// moveBetweenSPEs is Move for an address that is at an offset from another SPE's local store.
func (s *SPE) moveBetweenSPEs(cmd *mfc.Command, t mfc.Transfer, other *SPE, offset int) {
	c := s.Chip
	local := s.Core.LS[t.LS : t.LS+t.Size]
	get := cmd.Op.IsGet()
	switch {
	case c.isRegister(offset):
		if cmd.Op < mfc.Signal { // a signal command has its word already
			cmd.Word = binary.BigEndian.Uint32(local)
		}
		if !get {
			other.deliver(offset-c.registerWindow(), cmd.Word)
		}
	case c.NoData:
	case get:
		s.Core.Write(t.LS, other.Core.LS[offset:offset+t.Size])
	default:
		other.Core.Write(offset, local)
		c.wrote(EA(t.EA), t.Size)
	}
}

var errMemoryFull = fmt.Errorf("main memory is full: a program can write to %d MiB of it, in blocks of %d KiB",
	MaxWritten>>20, chunkSize>>10)

func (c *Chip) wrote(at EA, size int) {
	if c.OnWrite != nil {
		c.OnWrite(at, size)
	}
}

// A mover is an SPE as its MFC sees it: an [mfc.Owner].
type mover SPE

func (m *mover) Admit(t mfc.Transfer) error          { return (*SPE)(m).Admit(t) }
func (m *mover) Port(ea uint64) fabric.Port          { return m.Chip.Port(EA(ea)) }
func (m *mover) Move(c *mfc.Command, t mfc.Transfer) { (*SPE)(m).Move(c, t) }

// Notify puts a command in the timeline, and wakes the thread if that is what it waits for.
func (m *mover) Notify(c *mfc.Command, bytes int, at int64) {
	if m.dmaLane != nil {
		m.dmaLane.Record(trace.Span{Name: c.Op.String(), Begin: c.Issued, End: at, Bytes: bytes})
	}
	switch {
	case m.awaitsAny:
		m.WakeAt(at)
	case m.awaited != 0 && m.awaited&m.MFC.Busy == 0:
		m.WakeAt(max(at, m.MFC.DoneAt(m.awaited)))
	}
}

func (m *mover) Fail(c *mfc.Command, err error) {
	m.Chip.Fail(&Fault{Thread: m.Name, Place: "its MFC", Cause: illegal(c, err)})
}
