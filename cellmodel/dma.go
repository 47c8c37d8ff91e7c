package cellmodel

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

const (
	// MaxDMA is the most bytes that one command or list element moves.
	MaxDMA = mfc.MaxTransfer
	// MaxList is the most elements that a list has.
	MaxList = mfc.MaxList
)

const allTags = 1<<mfc.Tags - 1 // as a mask

// A Tag names a group of DMA commands, from 0 to 31, to wait for together.
// Commands are otherwise unordered.
type Tag int

// Fenced returns the tag for a command that follows the group's earlier ones.
func (t Tag) Fenced() Tag { return t | Tag(mfc.Fence)<<16 }

// Barrier is like Fenced, and the group's later commands follow this one too.
func (t Tag) Barrier() Tag { return t | Tag(mfc.Barrier)<<16 }

func (t Tag) split() (group int, order mfc.Op) {
	order = mfc.Op(t>>16) & (mfc.Fence | mfc.Barrier)
	return int(t &^ (Tag(order) << 16)), order
}

// Get starts one DMA command that fills the local store from an effective
// address. It blocks only while the MFC's queue is full.
//
// The size is 1, 2, 4, 8 or a multiple of 16 up to MaxDMA. Both addresses are
// multiples of 16; for the small sizes, multiples of the size at the same
// place in a quadword.
func (s *SPE) Get(ls int, from EA, size int, tag Tag) { s.command(mfc.Get, ls, from, size, tag, 0) }

// Put is like Get, in the other direction.
func (s *SPE) Put(ls int, to EA, size int, tag Tag) { s.command(mfc.Put, ls, to, size, tag, 0) }

// GetAll is like Get for any size, in as few commands as the rules allow. The
// addresses must be at the same place in a quadword.
func (s *SPE) GetAll(ls int, from EA, size int, tag Tag) { s.commands(mfc.Get, ls, from, size, tag) }

// PutAll is like GetAll, in the other direction.
func (s *SPE) PutAll(ls int, to EA, size int, tag Tag) { s.commands(mfc.Put, ls, to, size, tag) }

func (s *SPE) commands(op mfc.Op, ls int, ea EA, size int, tag Tag) {
	for size != 0 {
		n := min(size&^15, MaxDMA)
		if size < 0 {
			n = size // to be refused
		} else if n == 0 || ls%16 != 0 {
			for n = 8; n > size || ls%n != 0; {
				n /= 2
			}
		}
		s.command(op, ls, ea, n, tag, 0)
		ls, ea, size = ls+n, ea.Add(n), size-n
	}
}

// A List is a DMA list in the local store: pieces of main memory that one
// command gathers into a buffer or scatters from it. Each piece takes whole
// quadwords of the buffer. Like a buffer, a list must not change until the
// command has been waited for.
type List struct {
	spe         *SPE
	layout      int // of the local store that it was made in
	ls          int
	length, max int
}

// NewList allocates a list with room for a number of elements.
func (s *SPE) NewList(elements int) *List {
	if elements < 0 {
		s.Fail(fmt.Errorf("a DMA list cannot have %d elements", elements))
	}
	return &List{spe: s, layout: s.layout, ls: s.reserve(RoundUp(elements*mfc.ElementSize, 16), 16, "a DMA list"), max: elements}
}

// address is where the list lies in the local store of the SPE that uses it.
func (l *List) address(user *SPE) int {
	if l.spe != user || l.layout != user.layout {
		user.Fail(errors.New("the DMA list has been freed, or is another SPE's; make one with NewList"))
	}
	return l.ls
}

// Reset empties the list.
func (l *List) Reset() {
	if l.spe.chip.Mode == Exact {
		l.spe.checkAccess(l.ls, l.length*mfc.ElementSize, true)
	}
	l.length = 0
}

// Add appends a piece, whose size and address follow the rules of Get.
func (l *List) Add(at EA, size int) {
	s := l.spe
	if l.length == l.max || size < 0 || size > MaxDMA || at >= 1<<32 {
		s.Fail(fmt.Errorf("illegal DMA: a list with room for %d elements cannot take %d bytes at %#x as element %d", l.max, size, at, l.length))
	}
	place := l.address(s) + l.length*mfc.ElementSize
	if l.length == 0 {
		s.access(place, l.max*mfc.ElementSize, true)
	}
	binary.BigEndian.PutUint64(s.core.LS[place:], uint64(size)<<32|uint64(at))
	if l.length++; l.length == 1 {
		s.core.Changed(l.ls, l.max*mfc.ElementSize)
	}
	s.control(s.chip.Machine.Control.ElementCycles)
}

// GetList starts a command that gathers a list's pieces into a buffer.
func (s *SPE) GetList(ls int, l *List, tag Tag) {
	s.command(mfc.Get|mfc.List, ls, EA(l.address(s)), l.length*mfc.ElementSize, tag, 0)
}

// PutList starts a command that scatters a buffer to a list's pieces.
func (s *SPE) PutList(ls int, l *List, tag Tag) {
	s.command(mfc.Put|mfc.List, ls, EA(l.address(s)), l.length*mfc.ElementSize, tag, 0)
}

func (s *SPE) command(op mfc.Op, ls int, ea EA, size int, tag Tag, word uint32) {
	group, order := tag.split()
	s.control(s.chip.Machine.Control.DMACycles)
	c := &s.channels.last // filled in place: copying fields just written stalls the host
	c.Op, c.Tag, c.LS, c.EA, c.Size, c.Word = op|order, group, ls, uint64(ea), size, word
	s.submit(c, true)
}

// enqueue issues a command that came through the channels.
func (s *SPE) enqueue(c *mfc.Command) {
	s.channels.last = *c // a copy that outlives the call, so that none is allocated
	s.submit(&s.channels.last, false)
}

// submit hands a command to the MFC. If the command came from control code and
// carries a word, it has no buffer to claim.
func (s *SPE) submit(c *mfc.Command, fromGo bool) {
	err := c.Check(len(s.core.LS))
	if err == nil && !c.Op.IsList() && c.Op < mfc.QueueBarrier {
		err = (*mover)(s).Admit(c.Transfer)
	}
	if err != nil {
		s.Fail(illegal(c, err))
	}
	if s.chip.Mode == Exact && !(fromGo && c.Op >= mfc.Signal) {
		s.claim(c)
	}
	if s.chip.Mode == Fast && c.Size == 4 && c.Op < mfc.Signal && s.chip.isRegisterEA(EA(c.EA)) {
		s.needData("it puts a word from the local store in a register")
	}
	s.stats.Commands++
	if s.stream != nil {
		s.sampleCommand(c)
	} else {
		s.simulateCommand(c)
	}
}

func (s *SPE) simulateCommand(c *mfc.Command) {
	s.awaitRoom()
	c.Issued = s.now
	s.mfc.Enqueue(c)
}

// awaitRoom blocks while the MFC's queue is full, and reports whether it was.
func (s *SPE) awaitRoom() (blocked bool) {
	for s.mfc.Room() == 0 {
		s.awaited = allTags
		s.block(trace.DMAWait, "room in its DMA queue")
		blocked = true
	}
	s.awaited = 0
	return blocked
}

func illegal(c *mfc.Command, err error) error { return fmt.Errorf("illegal DMA: %v: %w", c, err) }

// Wait blocks until every command of the tags is complete.
func (s *SPE) Wait(tags ...Tag) {
	var mask uint32
	for _, t := range tags {
		group, _ := t.split()
		if group < 0 || group >= mfc.Tags {
			s.Fail(fmt.Errorf("there is no DMA tag %d; tags are 0 to %d", group, mfc.Tags-1))
		}
		mask |= 1 << group
	}
	s.waitAll(mask)
	s.control(s.chip.Machine.Control.WaitCycles)
}

func (s *SPE) waitAll(mask uint32) {
	switch {
	case s.stream != nil && s.stream.Awaits(mask):
		s.sampleWait(mask)
	case s.stream == nil || !s.stream.Skipping:
		s.simulateWait(mask)
	}
}

func (s *SPE) simulateWait(mask uint32) {
	s.awaited = mask
	if s.busy() {
		s.inFlight = s.busy
		s.block(trace.DMAWait, "a DMA tag group")
		s.inFlight = nil
	}
	s.awaited = 0
	s.release(mask)
}

// drain ends a program.
func (s *SPE) drain() {
	s.waitAll(allTags)
	s.resumeDMA()
	s.simulateWait(allTags)
	s.Sync()
	s.setRunning(false)
}

// A mover is an SPE as its MFC sees it.
type mover SPE

func (m *mover) Admit(t mfc.Transfer) error {
	c, ea := m.chip, EA(t.EA)
	if _, offset, ok := c.mapped(ea); ok {
		if offset+t.Size > len(m.core.LS) && !(t.Size == 4 && c.isRegister(offset)) {
			return errors.New("that address is in neither a local store nor a signal or mailbox register")
		}
		if c.program != nil {
			c.program.quantum = shortQuantum
		}
	} else if t.Size > 0 && c.program == nil && !c.memory.allocated(ea, t.Size) {
		return errors.New("that memory is not allocated")
	} else if c.Mode == Exact {
		c.memory.prefetch(ea, t.Size)
	}
	return nil
}

func (m *mover) Port(ea uint64) fabric.Port { return m.chip.port(EA(ea)) }

func (m *mover) Move(cmd *mfc.Command, t mfc.Transfer) {
	c, local := m.chip, m.core.LS[t.LS:t.LS+t.Size]
	spe, offset, mapped := c.mapped(EA(t.EA))
	switch get := cmd.Op.IsGet(); {
	case mapped && c.isRegister(offset):
		if cmd.Op < mfc.Signal {
			cmd.Word = binary.BigEndian.Uint32(local)
		}
		if !get {
			c.spe(spe).inbox.deliver(offset-c.registerWindow(), cmd.Word)
		}
	case c.Mode == Fast:
	case mapped && get:
		m.core.Write(t.LS, c.spe(spe).core.LS[offset:offset+t.Size])
	case mapped:
		c.spe(spe).core.Write(offset, local)
		c.snoop(EA(t.EA), t.Size)
	case get:
		c.memory.read(EA(t.EA), local)
		m.core.Changed(t.LS, t.Size)
	default:
		c.memory.write(EA(t.EA), local)
		c.snoop(EA(t.EA), t.Size)
		if c.program != nil && c.memory.written > MaxWritten/chunkSize {
			m.Fail(cmd, fmt.Errorf("main memory is full: a program can write to %d MiB of it, in blocks of %d KiB", MaxWritten>>20, chunkSize>>10))
		}
	}
}

func (m *mover) Notify(c *mfc.Command, bytes int) {
	if m.dmaLane != nil {
		m.dmaLane.Record(trace.Span{Name: c.Op.String(), Begin: c.Issued, End: m.chip.events.Now, Bytes: bytes})
	}
	if m.awaited&(1<<c.Tag) != 0 {
		m.wake()
	}
}

func (m *mover) Fail(c *mfc.Command, err error) {
	m.chip.fail(&Fault{Thread: m.name, Place: "its MFC", Cause: illegal(c, err)})
}
