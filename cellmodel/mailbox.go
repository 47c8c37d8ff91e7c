package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
)

// ReadMailbox waits for a word from the PPE, and returns the word. A mailbox is a short queue of words, and each SPE
// has one for each direction.
func (s *SPE) ReadMailbox() uint32 { return s.receive(&s.unit.Inbound) }

// WriteMailbox sends a word to the PPE. It first waits until the PPE has read the previous word.
func (s *SPE) WriteMailbox(word uint32) {
	s.control(s.chip.Machine.Control.ChannelCycles)
	s.clock.Send(&s.unit.Outbound, word)
}

// receive waits for a word in m and returns it. It charges for the channel read after the wait.
func (s *SPE) receive(m *hardware.Mailbox) uint32 {
	word := s.clock.Receive(m)
	s.control(s.chip.Machine.Control.ChannelCycles)
	return word
}

// accessMailboxes returns an SPE's mailboxes, and charges the PPE for one access to them.
func (p *PPE) accessMailboxes(spe int) *hardware.Mailboxes {
	if spe < 0 || spe >= len(p.chip.spes) {
		p.Fail(fmt.Errorf("there is no SPE %d", spe))
	}
	p.Work("mailbox", p.chip.Machine.Cycles(p.chip.Machine.PPE.MailboxNs))
	return &p.chip.spe(spe).unit.Mailboxes
}

// WriteMailbox sends a word to an SPE, waiting while its mailbox is full.
func (p *PPE) WriteMailbox(spe int, word uint32) {
	boxes := p.accessMailboxes(spe)
	p.clock.Send(&boxes.Inbound, word)
}

// ReadMailbox waits for a word in an SPE's outbound mailbox, and returns the word.
func (p *PPE) ReadMailbox(spe int) uint32 {
	boxes := p.accessMailboxes(spe)
	return p.clock.Receive(&boxes.Outbound)
}
