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
	charged    cost   // how much of the pipeline's count the thread's clock has
}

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
	before, rt := s.stats.Cycles, &s.core.Reg[in.RT]
	switch channel := int(in.Imm); in.Op {
	case isa.Wrch:
		s.writeChannel(channel, rt[spu.Preferred])
	case isa.Rdch:
		*rt = spu.Scalar(s.readChannel(channel))
	default:
		*rt = spu.Scalar(uint32(s.countChannel(channel)))
	}
	for _, cause := range [...]trace.Cause{trace.DMAWait, trace.ChannelWait} {
		if blocked := s.stats.Cycles[cause] - before[cause]; blocked > 0 {
			s.core.Block(in, blocked, cause)
			s.channels.charged.cycles[cause] += blocked
		}
	}
}

func (s *SPE) writeChannel(channel int, v uint32) {
	ch, c := &s.channels, &s.channels.next
	switch channel {
	case isa.LSA:
		c.LS = int(v % isa.LocalStore)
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
		s.enqueue(c, false)
		c.EA &= 0xffffffff // the high word is optional, and is zero unless written again
	case isa.WrTagMask:
		ch.tagMask = v
	case isa.WrTagUpdate:
		ch.tagUpdate = v
	case isa.WrListStallAck:
		s.mfc.Resume(int(v%mfc.Tags), s.now)
	case isa.WrOutMbox:
		s.send(&s.inbox.out, v)
	default:
		s.Fail(fmt.Errorf("channel %d cannot be written", channel))
	}
}

func (s *SPE) readChannel(channel int) uint32 {
	switch channel {
	case isa.RdTagMask:
		return s.channels.tagMask
	case isa.RdTagStat:
		s.awaitMFC("a DMA tag group", s.tagStatusReady)
		done := s.channels.tagMask &^ s.mfc.Busy
		s.release(done)
		return done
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

func (s *SPE) tagStatusReady() bool {
	mask := s.channels.tagMask
	done := mask &^ s.mfc.Busy
	return s.channels.tagUpdate == 0 || done == mask || s.channels.tagUpdate == 1 && done != 0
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
		return len(s.inbox.in.words)
	case isa.WrOutMbox:
		return s.inbox.out.depth - len(s.inbox.out.words)
	case isa.RdTagStat:
		ready = s.tagStatusReady()
	case isa.RdListStallStat:
		ready = s.mfc.Stalled != 0
	}
	if ready {
		return 1
	}
	return 0
}
