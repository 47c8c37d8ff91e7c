package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/channel"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/profiling"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// An LS is an address in an SPE's local store, in bytes. It is an alias of int so that addresses and sizes can both be
// passed to [SPE.Call].
type LS = int

// An SPE is the control code's view of one Synergistic Processor Element.
type SPE struct {
	thread
	ID   int // counted through chip 0, then chip 1
	SPEs int // the number of SPEs that run this program

	unit     *hardware.SPE
	dma      dmaEngine
	channels *channel.Unit
	watcher  *profiling.Watcher // nil without a Profile

	free       LS // the first byte of the local store that is not allocated
	routines   []loadedRoutine
	generation int // counts the calls of FreeAll, so that a List can tell that it has been freed

	// These are reused by every DMA command and every call, to avoid allocations.
	command mfc.Command
	outcome fast.Outcome
}

// A dmaEngine carries out a program's DMA commands and waits. A hardware.SPE simulates all of them, and a fast.SPE
// simulates only a sample.
type dmaEngine interface {
	Begin()
	Issue(c *mfc.Command)
	Wait(tags uint32)
	Mark()
	End()
}

const (
	// reserved is the bytes set aside at each end of the local store: at the bottom for the instructions that the
	// control code would have on the hardware, and at the top for its stack.
	reserved = 4 << 10
	// LocalStore is the [UsableStore] of every Cell that was built.
	LocalStore = isa.LocalStore - 2*reserved
)

// UsableStore returns the number of bytes of m's local store that are available for buffers and routines.
func UsableStore(m *machine.Machine) int { return m.SPU.LocalStore() - 2*reserved }

// spe returns SPE number id, and creates it on first use.
func (c *Chip) spe(id int) *SPE {
	if c.spes[id] == nil {
		c.spes[id] = c.newSPE(id)
	}
	return c.spes[id]
}

func (c *Chip) newSPE(id int) *SPE {
	unit := c.hardware.SPE(id)
	s := &SPE{
		thread:   thread{chip: c, clock: &unit.Thread},
		ID:       id,
		unit:     unit,
		dma:      unit,
		channels: channel.New(unit, &c.lines),
	}
	unit.Software = software{s}
	if c.profiler != nil {
		s.watcher = c.profiler.Follow(unit)
	}
	if c.fast != nil {
		sampled := c.fast.NewSPE(unit)
		s.dma = sampled
		s.fast = &sampled.Thread
	}
	return s
}

// FreeAll frees every buffer, list and routine in the local store.
func (s *SPE) FreeAll() {
	s.free = reserved
	s.routines = s.routines[:0]
	s.generation++
}

// Mark restarts this SPE's part of the timed region, to exclude what the SPE has done so far, such as building tables
// or warming up.
func (s *SPE) Mark() { s.dma.Mark() }

// RunAhead promises that the program does not poll memory: whenever it shares data with another thread, in main memory
// or in a local store, the two synchronise in between, as by a mailbox, a signal or a Cond.
//
// Exact mode can then simulate long runs of small commands in half the host time. The modelled cycles are the same.
func (s *SPE) RunAhead() {
	if s.chip.Mode == Exact {
		s.unit.MayDefer = true
	}
}

// Share divides n items among the program's SPEs as evenly as possible, and returns this SPE's range.
func (s *SPE) Share(n int) (first, count int) {
	first = s.ID * n / s.SPEs
	end := (s.ID + 1) * n / s.SPEs
	return first, end - first
}

// Alloc reserves a buffer in the local store, aligned to a Line. Its contents
// are undefined.
func (s *SPE) Alloc(bytes int) LS { return s.reserve(bytes, Line, "a buffer") }

// Free returns the size in bytes of the largest buffer that Alloc can still allocate.
func (s *SPE) Free() int { return reserved + UsableStore(&s.chip.Machine) - RoundUp(s.free, Line) }

// reserve allocates bytes of the local store at a multiple of align. what describes the allocation in an error message.
func (s *SPE) reserve(bytes, align int, what string) LS {
	at := RoundUp(s.free, align)
	if bytes < 0 {
		s.Fail(fmt.Errorf("%s cannot have %d bytes", what, bytes))
	}
	usable := UsableStore(&s.chip.Machine)
	left := reserved + usable - at
	if bytes > left {
		s.Fail(fmt.Errorf("the local store is full: %s needs %d bytes, and %d of %d are left",
			what, bytes, left, usable))
	}
	s.free = at + bytes
	return at
}

// LocalEA returns the effective address of a place in any SPE's local store.
func LocalEA(spe int, ls LS) EA { return hardware.LocalEA(spe, ls) }

// Store writes values to the local store, as control code does to hand
// parameters to a routine. It takes a cycle per quadword.
func Store[T Number](s *SPE, ls LS, values []T) {
	p := s.touch(ls, len(bytesOf(values)), true)
	copy(p, bytesOf(values))
	swapBytes[T](p)
	s.unit.Core.Changed(ls, len(p))
}

// Load reads values from the local store, as Store writes them. It fails in fast mode, which has no data.
func Load[T Number](s *SPE, ls LS, values []T) {
	s.chip.needData("it loads from the local store")
	copy(bytesOf(values), s.touch(ls, len(bytesOf(values)), false))
	swapBytes[T](bytesOf(values))
}

// touch returns a range of the local store for the control code to read or write. It checks the bounds, checks for DMA
// races, and charges a cycle per quadword.
func (s *SPE) touch(ls LS, bytes int, writes bool) []byte {
	if ls < 0 || ls+bytes > len(s.unit.Core.LS) {
		s.Fail(fmt.Errorf("%d bytes at %#x are outside the local store", bytes, ls))
	}
	s.unit.Access(ls, bytes, writes)
	quadwords := RoundUp(bytes, isa.Quadword) / isa.Quadword
	s.control(quadwords)
	return s.unit.Core.LS[ls : ls+bytes]
}

// control charges cycles of control code.
func (s *SPE) control(cycles int) { s.clock.Control(cycles) }
