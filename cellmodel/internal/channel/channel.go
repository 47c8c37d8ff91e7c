// Package channel carries out an SPU's channel instructions: MFC commands and tag status, mailboxes and signals, events,
// the decrementer and the atomic commands.
package channel

import (
	"encoding/binary"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Unit is the state behind one SPU's channels.
type Unit struct {
	// Collect, if set, takes each word that is written to an outbound mailbox, at once. Otherwise the words of both
	// wait in the SPE's one Outbound.
	Collect func(channel int, word uint32)

	spe *hardware.SPE
	registers
	atomic atomicUnit
	lines  *Lines
}

// registers are the part of a Unit that each program finds empty.
type registers struct {
	next, last mfc.Command // the one being written, and the one issued
	tagMask    uint32
	tagUpdate  uint32 // the condition of the latest request
	tagRequest request
	tagStatus  uint32 // valid while tagRequest is answered
	events     events
}

// The conditions under which a request for the tag status is answered.
const (
	updateNow = iota
	updateAny // when any group in the mask is complete
	updateAll
)

// A request is the state of a status that the SPU asks for, and later reads.
type request uint8

const (
	unasked request = iota
	asked
	answered
)

// New returns the channels of an SPE. All the SPEs of a chip must be given the same Lines.
func New(spe *hardware.SPE, lines *Lines) *Unit { return &Unit{spe: spe, lines: lines} }

// Reset readies the channels for a new program.
func (u *Unit) Reset() { u.registers = registers{} }

// IsTransferring reports whether a DMA command or an atomic one is under way.
func (u *Unit) IsTransferring() bool { return u.spe.MFC.Busy != 0 || u.atomic.request == asked }

// Execute carries out the channel instruction that has just issued. The thread's clock must have caught up with it.
func (u *Unit) Execute(in isa.Inst) {
	s := u.spe
	before := s.Stats.Cycles
	channel := int(in.Imm)
	rt := &s.Core.Reg[in.RT]
	switch in.Op {
	case isa.Wrch:
		u.write(channel, rt[spu.Preferred])
	case isa.Rdch:
		*rt = spu.Scalar(u.read(channel))
	default:
		*rt = spu.Scalar(uint32(u.count(channel)))
	}
	u.UpdateEvents()
	for _, cause := range [...]trace.Cause{trace.DMAWait, trace.ChannelWait} {
		if blocked := s.Stats.Cycles[cause] - before[cause]; blocked > 0 {
			s.Hold(in, blocked, cause)
		}
	}
}

const lowWord = 0xffff_ffff

func (u *Unit) write(channel int, v uint32) {
	s, c := u.spe, &u.next
	storeSize := uint32(len(s.Core.LS))
	switch channel {
	case isa.LSA:
		c.LS = int(v % storeSize)
	case isa.EAH:
		c.EA = uint64(v)<<32 | c.EA&lowWord
	case isa.EAL:
		c.EA = c.EA&^lowWord | uint64(v)
	case isa.Size:
		c.Size = int(uint16(v))
	case isa.TagID:
		c.Tag = int(uint16(v))
	case isa.Cmd:
		c.Op = mfc.Op(v)
		c.Word = binary.BigEndian.Uint32(s.Core.LS[c.LS&^3:])
		u.issue(c)
		c.EA &= lowWord // the high word is optional, and is zero unless written again
	case isa.WrTagMask:
		u.tagMask = v
	case isa.WrTagUpdate:
		if v > updateAll {
			s.Fail(fmt.Errorf("a tag update is 0 (now), 1 (any) or 2 (all), not %d", v))
		}
		s.Sync()
		u.tagUpdate = v
		u.tagRequest = asked
	case isa.WrListStallAck:
		s.MFC.Resume(int(v%mfc.Tags), s.Now)
	case isa.WrOutMbox, isa.WrOutIntrMbox:
		u.post(channel, v)
	case isa.WrSRR0:
		s.Core.SRR0 = spu.Scalar(v % storeSize &^ 3)
	case isa.WrEventMask:
		u.events.mask = v
	case isa.WrEventAck:
		s.Sync()
		u.UpdateEvents()
		u.events.pending &^= v
	case isa.WrDec:
		u.startDecrementer(v)
	case isa.WrMSSyncReq: // a transfer's bytes all move at once, so none is ever half done
		u.events.pending |= syncEvent
	default:
		s.Fail(fmt.Errorf("channel %d cannot be written", channel))
	}
}

// issue starts the command that has been written.
func (u *Unit) issue(c *mfc.Command) {
	line := mfc.Transfer{LS: c.LS &^ (lineSize - 1), EA: c.EA &^ (lineSize - 1), Size: lineSize}
	switch c.Op {
	case getllar, putllc, putlluc:
		u.startAtomic(mfc.Command{Op: c.Op, Transfer: line})
	case putqlluc:
		u.enqueue(&mfc.Command{Op: mfc.Put | mfc.Fence, Tag: c.Tag, Transfer: line})
	case sdcrt, sdcrtst, sdcrst, sdcrf:
		u.enqueue(&mfc.Command{Op: mfc.Get, Tag: c.Tag})
	default:
		u.enqueue(c)
	}
}

// enqueue puts a command in the MFC's queue.
func (u *Unit) enqueue(c *mfc.Command) {
	s := u.spe
	u.last = *c // a copy that outlives the call, so that none is allocated
	s.Check(&u.last)
	s.Claim(&u.last)
	s.Stats.Commands++
	s.Issue(&u.last)
}

// post writes to an outbound mailbox.
func (u *Unit) post(channel int, word uint32) {
	if u.Collect == nil {
		u.spe.Send(&u.spe.Outbound, word)
		return
	}
	u.Collect(channel, word)
	if channel == isa.WrOutIntrMbox {
		u.events.pending |= interruptEvent
	} else {
		u.events.pending |= outboundEvent
	}
}

func (u *Unit) read(channel int) uint32 {
	s := u.spe
	switch channel {
	case isa.RdTagMask:
		return u.tagMask
	case isa.RdTagStat:
		what := "a DMA tag group"
		if u.tagRequest == unasked {
			what = "a tag status that it has not asked for: write MFC_WrTagUpdate (channel 23) first"
		}
		u.awaitMFC(what, u.tagStatusReady)
		u.tagRequest = unasked
		s.Release(u.tagStatus &^ s.MFC.Busy)
		return u.tagStatus
	case isa.RdAtomicStat:
		u.awaitMFC("the status of an atomic command", func() bool { return u.atomic.request == answered })
		u.atomic.request = unasked
		return u.atomic.status
	case isa.RdEventStat:
		return u.awaitEvent()
	case isa.RdEventMask:
		return u.events.mask
	case isa.RdDec:
		return u.decrementer()
	case isa.RdSRR0:
		return s.Core.SRR0[spu.Preferred]
	case isa.RdMachStat:
		return 0 // not isolated, and no interrupts
	case isa.RdListStallStat:
		u.awaitMFC("a DMA list to stall", func() bool { return s.MFC.Stalled != 0 })
		stalled := s.MFC.Stalled
		s.MFC.Stalled = 0
		s.Release(stalled) // the program may now use the data so far, and change the list
		return stalled
	case isa.RdSigNotify1, isa.RdSigNotify2:
		return s.Receive(&s.Signals[channel-isa.RdSigNotify1])
	case isa.RdInMbox:
		return s.Receive(&s.Inbound)
	}
	s.Fail(fmt.Errorf("channel %d cannot be read", channel))
	return 0
}

// tagStatusReady answers a request for the tag status, if its condition holds.
func (u *Unit) tagStatusReady() bool {
	done := u.tagMask &^ u.spe.MFC.Busy
	holds := u.tagUpdate == updateNow || done == u.tagMask || u.tagUpdate == updateAny && done != 0
	if u.tagRequest == asked && holds {
		u.tagRequest = answered
		u.tagStatus = done
	}
	return u.tagRequest == answered
}

func (u *Unit) awaitMFC(what string, ready func() bool) {
	u.spe.Sync()
	for !ready() {
		u.spe.BlockOnMFC(trace.DMAWait, what)
	}
}

// count is the number of accesses to a channel that would not block.
func (u *Unit) count(channel int) int {
	s := u.spe
	s.Sync()
	var ready bool
	switch channel {
	case isa.Cmd:
		return s.MFC.Room()
	case isa.RdSigNotify1, isa.RdSigNotify2:
		return len(s.Signals[channel-isa.RdSigNotify1].Words)
	case isa.RdInMbox:
		return min(len(s.Inbound.Words), s.Inbound.Depth)
	case isa.WrOutMbox:
		return s.Outbound.Depth - len(s.Outbound.Words)
	case isa.RdTagStat:
		ready = u.tagStatusReady()
	case isa.RdListStallStat:
		ready = s.MFC.Stalled != 0
	case isa.RdAtomicStat:
		ready = u.atomic.request == answered
	case isa.RdEventStat:
		ready = u.UpdateEvents()
	case 5, 6, 10: // reserved, like those after the last
	default:
		ready = channel <= isa.WrOutIntrMbox
	}
	if ready {
		return 1
	}
	return 0
}
