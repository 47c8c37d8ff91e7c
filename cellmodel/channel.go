package cellmodel

import (
	"encoding/binary"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// channels is the state behind an SPU's channel instructions.
type channels struct {
	next, last mfc.Command // the one being written, and the one issued
	tagMask    uint32
	tagUpdate  uint32 // 0 now, 1 when any group is done, 2 when all are
	tagRequest request
	tagStatus  uint32
	events     events
	charged    cost // how much of the pipeline's count the thread's clock has
}

// A request is the state of a status that the SPU asks for, and later reads.
type request uint8

const (
	unasked request = iota
	asked
	answered
)

// catchUp brings the thread's clock up to the pipeline's.
func (s *SPE) catchUp(activity string) {
	p, before := &s.core.Pipeline, &s.channels.charged
	delta := cost{instructions: p.Instructions - before.instructions}
	for cause, n := range p.Cycles {
		delta.cycles[cause] = n - before.cycles[cause]
	}
	s.charge(&delta, activity)
	before.cycles, before.instructions = p.Cycles, p.Instructions
}

// useChannel carries out the channel instruction that has just issued.
func (s *SPE) useChannel(in isa.Inst, activity string) {
	s.catchUp(activity)
	if p := s.chip.program; p != nil && in.Op != isa.Rchcnt {
		p.accesses++
	}
	before, rt := s.stats.Cycles, &s.core.Reg[in.RT]
	switch channel := int(in.Imm); in.Op {
	case isa.Wrch:
		s.writeChannel(channel, rt[spu.Preferred])
	case isa.Rdch:
		*rt = spu.Scalar(s.readChannel(channel))
	default:
		*rt = spu.Scalar(uint32(s.countChannel(channel)))
	}
	s.notice()
	for _, cause := range [...]trace.Cause{trace.DMAWait, trace.ChannelWait} {
		if blocked := s.stats.Cycles[cause] - before[cause]; blocked > 0 {
			s.core.WaitOnChannel(in, blocked, cause)
			s.channels.charged.cycles[cause] += blocked
		}
	}
}

func (s *SPE) writeChannel(channel int, v uint32) {
	ch, c := &s.channels, &s.channels.next
	switch channel {
	case isa.LSA:
		c.LS = int(v % uint32(len(s.core.LS)))
	case isa.EAH:
		c.EA = uint64(v)<<32 | c.EA&0xffffffff
	case isa.EAL:
		c.EA = c.EA>>32<<32 | uint64(v)
	case isa.Size:
		c.Size = int(uint16(v))
	case isa.TagID:
		c.Tag = int(uint16(v))
	case isa.Cmd:
		c.Op, c.Word = mfc.Op(v), binary.BigEndian.Uint32(s.core.LS[c.LS&^3:])
		s.issue(c)
		c.EA &= 0xffffffff // the high word is optional, and is zero unless written again
	case isa.WrTagMask:
		ch.tagMask = v
	case isa.WrTagUpdate:
		if v > 2 {
			s.Fail(fmt.Errorf("a tag update is 0 (now), 1 (any) or 2 (all), not %d", v))
		}
		s.Sync()
		ch.tagUpdate, ch.tagRequest = v, asked
	case isa.WrListStallAck:
		s.mfc.Resume(int(v%mfc.Tags), s.now)
	case isa.WrOutMbox, isa.WrOutIntrMbox:
		s.post(channel, v)
	case isa.WrSRR0:
		s.core.SRR0 = spu.Scalar(v % uint32(len(s.core.LS)) &^ 3)
	case isa.WrEventMask:
		ch.events.mask = v
		s.checkInterrupts()
	case isa.WrEventAck:
		s.Sync()
		s.notice()
		ch.events.pending &^= v
	case isa.WrDec:
		ch.events.decrementer, ch.events.written, ch.events.started = v, s.ticks(), true
		ch.events.levels &^= decrementerEvent
	case isa.WrMSSyncReq: // a transfer's bytes all move at once, so none is ever half done
		ch.events.pending |= syncEvent
	default:
		s.Fail(fmt.Errorf("channel %d cannot be written", channel))
	}
}

func (s *SPE) readChannel(channel int) uint32 {
	switch channel {
	case isa.RdTagMask:
		return s.channels.tagMask
	case isa.RdTagStat:
		what := "a DMA tag group"
		if s.channels.tagRequest == unasked {
			what = "a tag status that it has not asked for: write MFC_WrTagUpdate (channel 23) first"
		}
		s.awaitMFC(what, s.tagStatusReady)
		s.channels.tagRequest = unasked
		s.release(s.channels.tagStatus &^ s.mfc.Busy)
		return s.channels.tagStatus
	case isa.RdAtomicStat:
		s.awaitMFC("the status of an atomic command", func() bool { return s.atomic.request == answered })
		s.atomic.request = unasked
		return s.atomic.status
	case isa.RdEventStat:
		return s.awaitEvent()
	case isa.RdEventMask:
		return s.channels.events.mask
	case isa.RdDec:
		return s.decrementer()
	case isa.RdSRR0:
		return s.core.SRR0[spu.Preferred]
	case isa.RdMachStat:
		return 0 // not isolated, and no interrupts
	case isa.RdListStallStat:
		s.awaitMFC("a DMA list to stall", func() bool { return s.mfc.Stalled != 0 })
		stalled := s.mfc.Stalled
		s.mfc.Stalled = 0
		s.release(stalled) // the program may now use the data so far, and change the list
		return stalled
	case isa.RdSigNotify1, isa.RdSigNotify2:
		return s.receive(&s.inbox.signals[channel-isa.RdSigNotify1])
	case isa.RdInMbox:
		return s.receive(&s.inbox.in)
	}
	s.Fail(fmt.Errorf("channel %d cannot be read", channel))
	return 0
}

// tagStatusReady answers a request for the tag status, if its condition holds.
func (s *SPE) tagStatusReady() bool {
	ch := &s.channels
	done := ch.tagMask &^ s.mfc.Busy
	if ch.tagRequest == asked && (ch.tagUpdate == 0 || done == ch.tagMask || ch.tagUpdate == 1 && done != 0) {
		ch.tagRequest, ch.tagStatus = answered, done
	}
	return ch.tagRequest == answered
}

func (s *SPE) awaitMFC(what string, ready func() bool) {
	s.Sync()
	for s.awaited = 1<<mfc.Tags - 1; !ready(); {
		s.block(trace.DMAWait, what)
	}
	s.awaited = 0
}

// countChannel is the number of accesses that would not block.
func (s *SPE) countChannel(channel int) int {
	s.Sync()
	ready := true
	switch channel {
	case isa.Cmd:
		return s.mfc.Room()
	case isa.RdSigNotify1, isa.RdSigNotify2:
		return len(s.inbox.signals[channel-isa.RdSigNotify1].words)
	case isa.RdInMbox:
		return min(len(s.inbox.in.words), s.inbox.in.depth)
	case isa.WrOutMbox:
		return s.inbox.out.depth - len(s.inbox.out.words)
	case isa.RdTagStat:
		ready = s.tagStatusReady()
	case isa.RdListStallStat:
		ready = s.mfc.Stalled != 0
	case isa.RdAtomicStat:
		ready = s.atomic.request == answered
	case isa.RdEventStat:
		ready = s.notice()
	default:
		ready = channel <= isa.WrOutIntrMbox && channel != 5 && channel != 6 && channel != 10 // the rest are reserved
	}
	if ready {
		return 1
	}
	return 0
}
