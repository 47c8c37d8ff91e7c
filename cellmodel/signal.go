package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Signal is one of an SPE's two signal notification registers. Words sent to
// one are ORed together until the SPE reads it.
type Signal int

const (
	Signal1 Signal = iota
	Signal2
)

// The registers that other units can write, as offsets from an SPE's local store.
const (
	mailboxRegister = 0x4400c
	signal1Register = 0x5400c
	signal2Register = 0x5c00c
)

// registerWindow is what to add to those offsets. A local store of over 256 KiB would cover them, so its
// registers lie past all the local stores.
func (c *Chip) registerWindow() int {
	if c.Machine.SPU.LocalStore() > isa.LocalStore {
		return 0x0800_0000
	}
	return 0
}

// isRegister reports whether an offset from an SPE's local store is that of a register.
func (c *Chip) isRegister(offset int) bool {
	offset -= c.registerWindow()
	return offset == mailboxRegister || offset == signal1Register || offset == signal2Register
}

func (c *Chip) isRegisterEA(ea EA) bool {
	_, offset, mapped := c.mapped(ea)
	return mapped && c.isRegister(offset)
}

// A mailbox is a short queue of words. A signal register is one of depth 1.
type mailbox struct {
	name    string
	depth   int
	words   []uint32
	changed Cond
}

// An inbox is an SPE's mailboxes and signal registers.
type inbox struct {
	in, out mailbox
	signals [2]mailbox
}

func newInbox() inbox {
	return inbox{
		in: mailbox{name: "the inbound mailbox", depth: 4}, out: mailbox{name: "the outbound mailbox", depth: 1},
		signals: [2]mailbox{{name: "signal 1", depth: 1}, {name: "signal 2", depth: 1}},
	}
}

// deliver takes a word that arrives by DMA. As on the chip, one sent to a full
// mailbox replaces the newest.
func (b *inbox) deliver(register int, word uint32) {
	m := &b.in
	if register != mailboxRegister {
		m = &b.signals[(register-signal1Register)/(signal2Register-signal1Register)]
	}
	switch last := len(m.words) - 1; {
	case len(m.words) < m.depth:
		m.words = append(m.words, word)
	case register == mailboxRegister:
		m.words[last] = word
	default:
		m.words[last] |= word
	}
	m.changed.notify()
}

func (t *thread) send(m *mailbox, word uint32) {
	t.Await(&m.changed, m.name, func() bool { return len(m.words) < m.depth })
	m.words = append(m.words, word)
	m.changed.notify()
}

func (t *thread) receive(m *mailbox) uint32 {
	t.Await(&m.changed, m.name, func() bool { return len(m.words) > 0 })
	word := m.words[0]
	m.words = append(m.words[:0], m.words[1:]...)
	m.changed.notify()
	return word
}

// SendSignal starts a DMA command that ORs bits into another SPE's register.
// With a fenced tag, it arrives after the data of that tag's earlier puts.
func (s *SPE) SendSignal(to int, register Signal, bits uint32, tag Tag) {
	s.checkSignal(register)
	if to < 0 || to >= len(s.chip.spes) {
		s.Fail(fmt.Errorf("there is no SPE %d to signal", to))
	}
	offset := [...]int{signal1Register, signal2Register}[register]
	s.command(mfc.Signal, offset%16, LocalEA(to, s.chip.registerWindow()+offset), 4, tag, bits)
}

// ReadSignal waits until a register has been signalled, and returns and clears it.
func (s *SPE) ReadSignal(register Signal) uint32 {
	s.checkSignal(register)
	defer s.control(s.chip.Machine.Control.ChannelCycles)
	return s.receive(&s.inbox.signals[register])
}

func (s *SPE) checkSignal(register Signal) {
	if register != Signal1 && register != Signal2 {
		s.Fail(fmt.Errorf("an SPE has only Signal1 and Signal2, not %d", register))
	}
}

// ReadMailbox waits for a word from the PPE.
func (s *SPE) ReadMailbox() uint32 {
	defer s.control(s.chip.Machine.Control.ChannelCycles)
	return s.receive(&s.inbox.in)
}

// WriteMailbox sends a word to the PPE, waiting until it has read the last.
func (s *SPE) WriteMailbox(word uint32) {
	s.control(s.chip.Machine.Control.ChannelCycles)
	s.send(&s.inbox.out, word)
}
