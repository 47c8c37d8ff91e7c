// Package channel carries out an SPU's channel instructions. Channels are numbered ports, and are the SPU's only link
// to the rest of the chip: rdch reads one, wrch writes one, and rchcnt asks how many accesses would not block. They
// give access to MFC commands and tag status, mailboxes and signals, events, the decrementer and the atomic commands.
//
// docs/glossary.md explains the Cell's terms, and docs/exec.md gives the rules.
package channel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/boolean"
	"github.com/cellbench/cellbench/internal/round"
)

// A Unit is the state behind one SPU's channels.
type Unit struct {
	// Collect is called at once, if it is set, with each word that the SPU writes to either outbound mailbox. If it is
	// nil, the words of both mailboxes wait in the SPE's Outbound.
	Collect func(channel int, word uint32)

	spe *hardware.SPE
	registers
	atomic atomicUnit
	lines  *Lines // shared with the chip's other SPEs
}

// registers are the part of a Unit that Reset clears for each new program.
type registers struct {
	command     mfc.Command // reused by every command, to avoid an allocation
	tags        tags
	events      events
	decrementer decrementer
}

// New returns the channels of an SPE. All the SPEs of a chip must be given the same Lines.
func New(spe *hardware.SPE, lines *Lines) *Unit { return &Unit{spe: spe, lines: lines} }

// Reset readies the channels for a new program.
func (u *Unit) Reset() {
	u.registers = registers{}
	core := u.spe.Core
	clear(core.Latches[:])
	core.EventPending = false
	core.InterruptsEnabled = false
}

// IsTransferring reports whether a DMA command or an atomic one is under way.
func (u *Unit) IsTransferring() bool { return u.spe.MFC.Busy != 0 || u.atomic.isRunning() }

// Execute carries out the channel instruction that has just issued. The clock of the SPE's thread must already
// include the cycles up to that issue (see [hardware.SPE.CatchUp]).
func (u *Unit) Execute(in *isa.Inst) {
	s := u.spe
	if *u.requestLatch() == spu.LatchHoldsRequest { // the program has asked for the tag status since the last Execute
		u.askForTags(updateAll)
	}
	spent := &s.Stats.Cycles
	dmaBefore := spent[trace.DMAWait]
	channelsBefore := spent[trace.ChannelWait]
	u.access(in)
	u.UpdateEvents()
	u.allowLatching()
	// Stall the pipeline for as long as the thread was blocked.
	s.Hold(in, spent[trace.DMAWait]-dmaBefore, trace.DMAWait)
	s.Hold(in, spent[trace.ChannelWait]-channelsBefore, trace.ChannelWait)
}

// access reads, writes or counts an instruction's channel, unless an interrupt comes first.
func (u *Unit) access(in *isa.Inst) {
	core := u.spe.Core
	channel := int(in.Imm)
	rt := &core.Reg[in.RT]
	if in.Op == isa.Rchcnt {
		*rt = spu.Scalar(u.count(channel))
		return
	}
	if core.InterruptsEnabled {
		interrupted := u.awaitAccessOrInterrupt(channel)
		if interrupted {
			core.PC = uint32(u.spe.PC) // the handler returns to this instruction, which has had no effect
			return
		}
	}
	if in.Op == isa.Wrch {
		u.write(channel, rt[spu.Preferred])
	} else {
		*rt = spu.Scalar(u.read(channel))
	}
}

// write carries out a write of v to a channel. It does not see the writes that the core has latched (see
// [spu.Core.Latch]).
func (u *Unit) write(channel int, v uint32) {
	s := u.spe
	switch channel {
	case isa.Cmd:
		u.issue(mfc.Op(v))
	case isa.WrTagMask:
		u.setTagMask(v)
	case isa.WrTagUpdate:
		u.askForTags(v)
	case isa.WrListStallAck:
		s.Sync()
		tag := int(v % mfc.Tags)
		s.MFC.Resume(tag, s.Now)
	case isa.WrOutMbox, isa.WrOutIntrMbox:
		u.post(channel, v)
	case isa.WrSRR0: // the address to which an interrupt handler returns
		address := v % uint32(len(s.Core.LS))
		s.Core.SRR0 = spu.Scalar(round.AlignDown(address, isa.InstSize))
	case isa.WrEventMask:
		u.setEventMask(v)
	case isa.WrEventAck:
		u.acknowledge(v)
	case isa.WrDec:
		u.startDecrementer(v)
	case isa.WrMSSyncReq:
		// The event comes once the transfers that have begun to change this local store have finished. The model never
		// leaves a transfer partly applied, so it comes at once.
		u.raise(syncEvent)
	case isa.SetBookmark, isa.StartMonitor, isa.StopMonitor: // no performance monitor is listening
	default:
		s.Fail(fmt.Errorf("channel %d cannot be written", channel))
	}
}

// post writes to an outbound mailbox.
func (u *Unit) post(channel int, word uint32) {
	event := uint32(outboundEvent)
	if channel == isa.WrOutIntrMbox {
		event = interruptBoxEvent
	}
	if u.Collect == nil {
		u.spe.Send(&u.spe.Outbound, word)
		u.raise(u.events.whenRead) // the mailbox holds one word, so Send has waited until any earlier one was read
		u.events.whenRead = event
		return
	}
	u.Collect(channel, word)
	u.raise(event) // collecting the word counts as a read of the mailbox
}

// read blocks until a channel has a word, and takes it.
func (u *Unit) read(channel int) uint32 {
	s := u.spe
	switch channel {
	case isa.RdTagMask:
		return *u.tagMask()
	case isa.RdTagStat:
		return u.readTags()
	case isa.RdAtomicStat:
		u.awaitMFC("the status of an atomic command", func() bool { return u.atomic.phase == answered })
		u.atomic.phase = idle
		return u.atomic.status
	case isa.RdEventStat:
		return u.readEvents()
	case isa.RdEventMask:
		return u.events.mask
	case isa.RdDec:
		return u.readDecrementer()
	case isa.RdSRR0:
		return s.Core.SRR0[spu.Preferred]
	case isa.RdMachStat:
		return uint32(boolean.OneIf(s.Core.InterruptsEnabled)) // the other bit, for isolation mode, is never set
	case isa.RdListStallStat:
		u.awaitMFC("a DMA list to stall", func() bool { return s.MFC.Stalled != 0 })
		stalled := s.MFC.Stalled
		s.MFC.Stalled = 0
		u.noteRead(stallEvent)
		s.Release(stalled) // the program may now use the data so far, and change the list
		return stalled
	case isa.RdSigNotify1:
		return u.receive(&s.Signals[0], signal1Event)
	case isa.RdSigNotify2:
		return u.receive(&s.Signals[1], signal2Event)
	case isa.RdInMbox:
		return u.receive(&s.Inbound, inboundEvent)
	}
	s.Fail(fmt.Errorf("channel %d cannot be read", channel))
	return 0
}

// receive waits for a word in a mailbox or signal register, and returns it. event is the event of m becoming non-empty.
func (u *Unit) receive(m *hardware.Mailbox, event uint32) uint32 {
	word := u.spe.Receive(m)
	u.noteRead(event)
	return word
}

// awaitMFC blocks until ready returns true, and calls it again each time that a command completes or stalls. The
// parameter what describes the wait in the message of a deadlock.
func (u *Unit) awaitMFC(what string, ready func() bool) {
	u.spe.Sync()
	for !ready() {
		u.spe.BlockOnMFC(trace.DMAWait, what)
	}
}

// count returns the result of rchcnt: the number of accesses to a channel that would not block.
func (u *Unit) count(channel int) uint32 {
	s := u.spe
	s.Sync()
	switch channel {
	case isa.Cmd:
		return uint32(s.MFC.Room())
	case isa.RdSigNotify1:
		return uint32(len(s.Signals[0].Words))
	case isa.RdSigNotify2:
		return uint32(len(s.Signals[1].Words))
	case isa.RdInMbox: // words beyond Depth are those that the PPE has yet to send
		return uint32(min(len(s.Inbound.Words), s.Inbound.Depth))
	case isa.WrOutMbox, isa.WrOutIntrMbox: // both lead to Outbound, which stays empty if Collect is set
		return uint32(s.Outbound.Depth - len(s.Outbound.Words))
	case isa.RdTagStat:
		return uint32(boolean.OneIf(u.tags.hasStatus))
	case isa.RdListStallStat:
		return uint32(boolean.OneIf(s.MFC.Stalled != 0))
	case isa.RdAtomicStat:
		return uint32(boolean.OneIf(u.atomic.phase == answered))
	case isa.RdEventStat:
		return uint32(boolean.OneIf(u.UpdateEvents()))
	case isa.SetBookmark, isa.StartMonitor, isa.StopMonitor:
		return 1
	case 5, 6, 10: // the architecture reserves these numbers, and gives them no names
		return 0
	}
	// The other channels up to the last ordinary one always count as ready. Any channel beyond it is reserved.
	const lastOrdinary = isa.WrOutIntrMbox
	return uint32(boolean.OneIf(channel <= lastOrdinary))
}
