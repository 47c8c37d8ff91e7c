// Package xdr times one chip's main memory, which on the Cell is Rambus XDR DRAM. It models three limits:
//
//   - The data bus carries one 128-byte line at a time. The time that this takes is called a slot.
//   - Consecutive lines lie in different banks, and an access keeps its bank busy for several slots.
//   - The bus loses some slots each time that it turns round between reading and writing.
package xdr

import (
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// Line is the most bytes that one access moves.
const Line = 128

// A Kind says whether an access reads or writes.
type Kind uint8

const (
	Read Kind = iota
	Write

	kinds = 2
)

// A Memory reserves slots for accesses, and computes when they finish.
//
// The host's processor cannot predict whether the next access reads or writes. The two kinds therefore share one code
// path, and look up their differences in arrays indexed by Kind.
type Memory struct {
	bus      event.Calendar
	bankFree []int64 // the first slot in which each bank can take an access

	hold    [kinds]int64 // slots for which an access holds its bank
	latency [kinds]int64 // cycles that an access takes besides its slot

	// The controller gathers writes into batches. If there are reads as well, the bus turns round before each batch and
	// after it.
	batchSize int        // the writes in one batch
	turnSlots int        // the slots lost in one turnaround
	inBatch   [kinds]int // accesses since the latest batch was opened
}

// New returns the idle memory of one chip.
func New(cell *machine.Machine) *Memory {
	p := cell.Memory
	// DRAM refresh is spread evenly, by making every slot a little longer.
	bytesPerCycle := p.PeakGBs * (1 - p.RefreshShare) / cell.ClockGHz
	return &Memory{
		bus:       event.NewCalendar(Line / bytesPerCycle),
		bankFree:  make([]int64, p.Banks),
		hold:      [kinds]int64{Read: int64(p.BankLines), Write: int64(p.BankLines + p.RecoveryLines)},
		latency:   [kinds]int64{Read: cell.Cycles(p.LatencyNs), Write: cell.Cycles(p.WriteNs)},
		batchSize: p.WriteBatch,
		turnSlots: p.TurnLines,
		inBatch:   [kinds]int{Write: p.WriteBatch}, // full, so that the first write opens a batch
	}
}

// ShortestAccess returns a lower bound on the cycles that any access takes.
func (m *Memory) ShortestAccess() int64 {
	slotCycles := m.bus.Start(1) // slot 0 starts in cycle 0
	return slotCycles + min(m.latency[Read], m.latency[Write])
}

// Access reserves an access of size bytes at address, which is requested at the given cycle, and returns the cycle in
// which it finishes. The access gets the first slot in which both the bus and the line's bank are free, and finishes
// one latency after that slot. A write of less than a line must first read the line, in a slot of its own.
func (m *Memory) Access(at int64, address uint64, size int, kind Kind) int64 {
	kind %= kinds // avoids the bounds checks
	bankFree := &m.bankFree[m.bankOf(address)]
	earliest := max(m.bus.Slot(at), *bankFree)
	if size < Line && kind == Write {
		m.inBatch[Read]++
		readSlot := m.bus.Book(earliest)
		earliest = readSlot + m.hold[Read]
	}
	slot := m.bus.Book(earliest)
	*bankFree = slot + m.hold[kind]
	m.inBatch[kind]++
	if m.inBatch[Write] > m.batchSize {
		m.openBatch(slot)
	}
	return m.bus.Served(at, slot) + m.latency[kind]
}

// bankOf returns the bank of the line that contains address.
func (m *Memory) bankOf(address uint64) uint32 {
	line := uint32(address / Line)
	banks := uint32(len(m.bankFree))
	isPowerOfTwo := banks&(banks-1) == 0
	if isPowerOfTwo { // avoids a division, which is slow on the host
		return line & (banks - 1)
	}
	return line % banks
}

// openBatch starts a new batch, whose first write is in slot. If there were reads since the previous batch opened, it
// reserves the slots of two bus turnarounds.
func (m *Memory) openBatch(slot int64) {
	if m.inBatch[Read] > 0 {
		for range 2 * m.turnSlots {
			m.bus.Book(slot)
		}
	}
	m.inBatch = [kinds]int{Write: 1}
}
