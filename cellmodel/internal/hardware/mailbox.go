package hardware

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Mailbox is a short queue of words. A signal register is modelled as a mailbox of depth 1.
type Mailbox struct {
	Depth int // how many words the hardware holds
	// Words are the unread words, oldest first. Package runner, which has no thread for the PPE, may put more than
	// Depth in an inbound mailbox. The excess stands for words that the PPE will send as soon as there is room.
	Words   []uint32
	Changed Cond   // notified when a word is added or removed
	name    string // for the message of a deadlock
	// sent[i] is when and by which thread Words[i] was sent, for a timeline. It is zero or missing if no recorded
	// thread sent that word.
	sent []trace.Moment
}

// Mailboxes are an SPE's mailboxes and signal registers.
type Mailboxes struct {
	Inbound, Outbound Mailbox
	Signals           [2]Mailbox
}

// InboundDepth is how many words the inbound mailbox holds.
const InboundDepth = 4

// The mailboxes' names.
const (
	inboundName  = "the inbound mailbox"
	outboundName = "the outbound mailbox"
	signal1Name  = "signal 1"
	signal2Name  = "signal 2"
)

func newMailboxes() Mailboxes {
	return Mailboxes{
		Inbound:  Mailbox{name: inboundName, Depth: InboundDepth},
		Outbound: Mailbox{name: outboundName, Depth: 1},
		Signals:  [2]Mailbox{{name: signal1Name, Depth: 1}, {name: signal2Name, Depth: 1}},
	}
}

// deliver stores a word that DMA has written to register, which is MailboxRegister or a signal register. A word that
// is sent to a full mailbox replaces the newest word. A signal is ORed into any that has not been read.
func (b *Mailboxes) deliver(register int, word uint32) {
	m := &b.Inbound
	switch register {
	case Signal1Register:
		m = &b.Signals[0]
	case Signal2Register:
		m = &b.Signals[1]
	}
	newest := m.Depth - 1 // in a full mailbox; any later words have yet to be sent
	switch {
	case len(m.Words) < m.Depth:
		m.Words = append(m.Words, word)
	case register == MailboxRegister:
		m.Words[newest] = word
	default:
		m.Words[newest] |= word
	}
	m.Changed.Notify()
}

// Send puts a word in a mailbox, waiting while it is full.
func (t *Thread) Send(m *Mailbox, word uint32) {
	t.Await(&m.Changed, m.name, func() bool { return len(m.Words) < m.Depth })
	m.Words = append(m.Words, word)
	m.noteSender(t)
	m.Changed.Notify()
}

// Receive takes the oldest word from a mailbox, waiting while it is empty.
func (t *Thread) Receive(m *Mailbox) uint32 {
	t.Await(&m.Changed, m.name, func() bool { return len(m.Words) > 0 })
	word := m.Words[0]
	m.Words = slices.Delete(m.Words, 0, 1)
	m.noteReceiver(t)
	m.Changed.Notify()
	return word
}

// noteSender records, for a timeline, that t has just sent the newest word.
func (m *Mailbox) noteSender(t *Thread) {
	if t.lane == nil {
		return
	}
	for len(m.sent) < len(m.Words) {
		m.sent = append(m.sent, trace.Moment{})
	}
	m.sent[len(m.Words)-1] = trace.Moment{Lane: t.lane, Cycle: t.Now}
}

// noteReceiver records, for a timeline, that t has just taken the oldest word. If the word's sender was noted, the
// timeline gains a message between the two threads.
func (m *Mailbox) noteReceiver(t *Thread) {
	if len(m.sent) == 0 {
		return
	}
	sent := m.sent[0]
	m.sent = m.sent[1:]
	if sent.Lane != nil {
		received := trace.Moment{Lane: t.lane, Cycle: t.Now}
		t.Chip.Timeline.RecordMessage(trace.Message{Sent: sent, Received: received})
	}
}
