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

// A Kind says whether an access reads or writes.
type Kind uint8

const (
	Read Kind = iota
	Write

	kinds = 2
)

// A Memory books accesses. A slot is the time of one line on its data bus.
//
// Reads and writes come in no order that the host could predict, so they differ in the numbers that are looked up for
// them, and not in the code that runs.
type Memory struct {
	bus      event.Calendar
	bankFree []int64 // the first slot in which each bank can take an access

	hold    [kinds]int64 // slots for which an access holds its bank
	latency [kinds]int64 // cycles that an access takes besides its slot

	// The controller gathers writes into batches. If reads are going on, the bus
	// turns round before each batch and after it.
	batchSize int        // writes
	turnSlots int        // for one turn
	inBatch   [kinds]int // accesses since the latest batch was opened
}

// New returns the idle memory of one chip.
func New(m *machine.Machine) *Memory {
	p := m.Memory
	// Refresh is spread evenly, as a little more time for each line.
	bytesPerCycle := p.PeakGBs * (1 - p.RefreshShare) / m.ClockGHz
	return &Memory{
		bus:       event.NewCalendar(Line / bytesPerCycle),
		bankFree:  make([]int64, p.Banks),
		hold:      [kinds]int64{Read: int64(p.BankLines), Write: int64(p.BankLines + p.RecoveryLines)},
		latency:   [kinds]int64{Read: m.Cycles(p.LatencyNs), Write: m.Cycles(p.WriteNs)},
		batchSize: p.WriteBatch,
		turnSlots: p.TurnLines,
		inBatch:   [kinds]int{Write: p.WriteBatch}, // so that the first write opens one
	}
}

// ShortestAccess is a number of cycles that every access takes at least.
func (m *Memory) ShortestAccess() int64 {
	return m.bus.Start(1) + min(m.latency[Read], m.latency[Write])
}

// Access returns when an access that was asked for at a cycle has had its slot and its latency. It takes the first slot
// in which both the bus and the line's bank are free.
func (m *Memory) Access(at int64, address uint64, size int, kind Kind) int64 {
	kind %= kinds // spares the bounds checks
	bankFree := &m.bankFree[m.bankOf(address)]
	slot := max(m.bus.Slot(at), *bankFree)
	if size < Line && kind == Write { // it must be merged with what is there, which takes a read first
		m.inBatch[Read]++
		slot = m.bus.Book(slot) + m.hold[Read]
	}
	slot = m.bus.Book(slot)
	*bankFree = slot + m.hold[kind]
	m.inBatch[kind]++
	if m.inBatch[Write] > m.batchSize {
		m.openBatch(slot)
	}
	return m.bus.Served(at, slot) + m.latency[kind]
}

func (m *Memory) bankOf(address uint64) uint32 {
	line := uint32(address / Line)
	banks := uint32(len(m.bankFree))
	if banks&(banks-1) == 0 { // a power of two needs no division, which is slow on the host
		return line & (banks - 1)
	}
	return line % banks
}

// openBatch starts a batch with the write at a slot, and books the two turns of the bus that it needs.
func (m *Memory) openBatch(slot int64) {
	if m.inBatch[Read] > 0 {
		for range 2 * m.turnSlots {
			m.bus.Book(slot)
		}
	}
	m.inBatch = [kinds]int{Write: 1}
}
