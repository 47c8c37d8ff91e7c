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

// A Memory books accesses. A slot is the time of one line on its data bus.
type Memory struct {
	bus      event.Calendar
	bankFree []int64 // the first slot in which each bank can take an access

	readHold, writeHold int64 // slots for which an access holds its bank
	readLatency         int64 // cycles from a read's slot to its data
	writeLatency        int64 // cycles that a write takes besides its slot

	// The controller gathers writes into batches. If reads are going on, the bus
	// turns round before each batch and after it.
	batchSize int
	turnSlots int  // for one turn
	batchRoom int  // writes that may still join the open batch
	hasRead   bool // since that batch was opened
}

// New returns the idle memory of one chip.
func New(m *machine.Machine) *Memory {
	p := m.Memory
	// Refresh is spread evenly, as a little more time for each line.
	bytesPerCycle := p.PeakGBs * (1 - p.RefreshShare) / m.ClockGHz
	return &Memory{
		bus:          event.NewCalendar(Line / bytesPerCycle),
		bankFree:     make([]int64, p.Banks),
		readHold:     int64(p.BankLines),
		writeHold:    int64(p.BankLines + p.RecoveryLines),
		readLatency:  m.Cycles(p.LatencyNs),
		writeLatency: m.Cycles(p.WriteNs),
		batchSize:    p.WriteBatch,
		turnSlots:    p.TurnLines,
	}
}

// Read returns when the line that was asked for at a cycle is ready to be sent.
func (m *Memory) Read(at int64, address uint64) int64 {
	m.hasRead = true
	slot := m.access(m.bus.Slot(at), address, m.readHold)
	return m.bus.Served(at, slot) + m.readLatency
}

// Write returns when a write that was asked for at a cycle has had its turn, and its
// latency. Less than a line must be merged with what is there, which takes a read first.
func (m *Memory) Write(at int64, address uint64, size int) int64 {
	slot := m.bus.Slot(at)
	if size < Line {
		m.hasRead = true
		slot = m.access(slot, address, m.readHold)
	}
	slot = m.access(slot, address, m.writeHold)
	if m.batchRoom == 0 {
		m.openBatch(slot)
	}
	m.batchRoom--
	return m.bus.Served(at, slot) + m.writeLatency
}

// access takes the first slot, from the given one, in which both the bus and
// the line's bank are free.
func (m *Memory) access(slot int64, address uint64, hold int64) int64 {
	line := uint32(address / Line)
	banks := uint32(len(m.bankFree))
	bank := line & (banks - 1)
	if banks&(banks-1) != 0 { // not a power of two, so it takes a division, which is slow on the host
		bank = line % banks
	}
	free := &m.bankFree[bank]
	slot = m.bus.Book(max(slot, *free))
	*free = slot + hold
	return slot
}

// openBatch starts a batch of writes at a slot, and books the two turns of the bus that it needs.
func (m *Memory) openBatch(slot int64) {
	if m.hasRead {
		for range 2 * m.turnSlots {
			m.bus.Book(slot)
		}
	}
	m.batchRoom = m.batchSize
	m.hasRead = false
}
