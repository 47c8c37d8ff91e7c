// Package xdr times one chip's main memory: a data bus that carries one
// 128-byte line at a time, banks that an access holds for several such times,
// and the turn of the bus between reads and writes.
package xdr

import (
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// Line is the number of bytes in one access.
const Line = 128

// A Memory books accesses. Its times are slots of the data bus.
type Memory struct {
	bus       event.Calendar
	bankFree  []int64
	bankSlots int64
	recovery  int64 // more, after a write
	latency   int64 // cycles

	batchSize, turnSlots int
	batchRoom            int  // writes that may still join the open batch
	read                 bool // since that batch was opened
}

// New returns the idle memory of one chip.
func New(m *machine.Machine) *Memory {
	p := m.Memory
	return &Memory{
		// Refresh is spread evenly, as a little more time for each line.
		bus:      event.NewCalendar(Line * m.ClockGHz / (p.PeakGBs * (1 - p.RefreshShare))),
		bankFree: make([]int64, p.Banks), bankSlots: int64(p.BankLines), recovery: int64(p.RecoveryLines),
		latency:   m.Cycles(p.LatencyNs),
		batchSize: p.WriteBatch, turnSlots: p.TurnLines,
	}
}

// access takes the first slot, from the given one, in which both the bus and
// the line's bank are free.
func (m *Memory) access(slot int64, address uint64, hold int64) int64 {
	free := &m.bankFree[uint32(address/Line)%uint32(len(m.bankFree))]
	slot = m.bus.Book(max(slot, *free))
	*free = slot + hold
	return slot
}

// Read returns when the line that was asked for at a cycle is ready to be sent.
func (m *Memory) Read(at int64, address uint64) int64 {
	m.read = true
	return m.bus.End(m.access(m.bus.Slot(at), address, m.bankSlots)) + m.latency
}

// Write returns when bytes that arrived at a cycle have been written. Less than
// a line must be merged with what is there, which takes a read first.
func (m *Memory) Write(at int64, address uint64, size int) int64 {
	slot := m.bus.Slot(at)
	if size < Line {
		m.read = true
		slot = m.access(slot, address, m.bankSlots)
	}
	slot = m.access(slot, address, m.bankSlots+m.recovery)
	// The controller gathers writes into batches. If reads are going on, the
	// bus turns round before each batch and after it.
	if m.batchRoom == 0 {
		for i := 0; m.read && i < 2*m.turnSlots; i++ {
			m.bus.Book(slot)
		}
		m.batchRoom, m.read = m.batchSize, false
	}
	m.batchRoom--
	return m.bus.End(slot)
}
