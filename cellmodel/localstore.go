package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/round"
)

// An LS is an address in an SPE's local store, in bytes. It is an alias of int so that addresses and sizes can both be
// passed to [SPE.Call].
type LS = int

const (
	// reserved is the bytes set aside at each end of the local store: at the bottom for the instructions that the
	// control code would have on the hardware, and at the top for its stack. Control code is Go, with no SPU size to
	// measure, so the amount is a choice: an allowance for a small program.
	reserved = 4 * bytesize.KiB
	// LocalStore is the [UsableStore] of every Cell that was built.
	LocalStore = isa.LocalStore - 2*reserved
)

// UsableStore returns the number of bytes of m's local store that are available for buffers and routines.
func UsableStore(m *machine.Machine) int { return m.SPU.LocalStore() - 2*reserved }

// Alloc allocates a buffer in the local store, aligned to a Line. Its contents
// are undefined.
func (s *SPE) Alloc(bytes int) LS { return s.allocate(bytes, Line, "a buffer") }

// allocEnd returns the address just past the last byte that can be allocated.
func (s *SPE) allocEnd() LS { return reserved + UsableStore(&s.chip.Machine) }

// Free returns the size in bytes of the largest buffer that Alloc can still allocate.
func (s *SPE) Free() int { return s.allocEnd() - RoundUp(s.nextFree, Line) }

// allocate takes bytes of the local store at a multiple of align. The parameter what describes the allocation in an
// error message.
func (s *SPE) allocate(bytes, align int, what string) LS {
	at := RoundUp(s.nextFree, align)
	if bytes < 0 {
		s.Fail(fmt.Errorf("%s cannot have %d bytes", what, bytes))
	}
	left := s.allocEnd() - at
	if bytes > left {
		s.Fail(fmt.Errorf("the local store is full: %s needs %d bytes, and %d of %d are left",
			what, bytes, left, UsableStore(&s.chip.Machine)))
	}
	s.nextFree = at + bytes
	return at
}

// FreeAll frees every buffer, list and routine in the local store.
func (s *SPE) FreeAll() {
	s.nextFree = reserved
	s.routines = s.routines[:0]
	s.generation++
}

// LocalEA returns the effective address of a place in any SPE's local store.
func LocalEA(spe int, ls LS) EA { return hardware.LocalEA(spe, ls) }

// Store writes values to the local store, as control code does to hand
// parameters to a routine. It converts them to the Cell's byte order, and takes a
// cycle per quadword.
func Store[T Number](s *SPE, ls LS, values []T) {
	data := alias.Bytes(values)
	stored := s.touch(ls, len(data), forWriting)
	copy(stored, data)
	swapBytes[T](stored)
	s.unit.Core.Changed(ls, len(stored))
}

// loadsFromStore says why fast mode refuses a Load.
const loadsFromStore = "it loads from the local store"

// Load reads values from the local store, as Store writes them. It fails in fast mode, which has no data.
func Load[T Number](s *SPE, ls LS, values []T) {
	s.chip.needData(loadsFromStore)
	data := alias.Bytes(values)
	stored := s.touch(ls, len(data), forReading)
	copy(data, stored)
	swapBytes[T](data)
}

// These name the argument of an access check, such as touch, that says whether the range is written.
const (
	forReading = false
	forWriting = true
)

// touch returns a range of the local store for the control code to read or write. It checks the bounds, checks for DMA
// races, and charges a cycle per quadword.
func (s *SPE) touch(ls LS, bytes int, writes bool) []byte {
	if ls < 0 || ls+bytes > len(s.unit.Core.LS) {
		s.Fail(fmt.Errorf("%d bytes at %#x are outside the local store", bytes, ls))
	}
	s.unit.Access(ls, bytes, writes)
	quadwords := round.Pieces(bytes, isa.Quadword)
	s.control(quadwords)
	return s.unit.Core.LS[ls : ls+bytes]
}

// Peek returns a range of the local store without copying it, charging cycles or checking for races. It is for checks
// that a runtime makes in exact mode and that the real program would not make. The caller may write to the range,
// which must therefore hold no code.
func (s *SPE) Peek(ls LS, bytes int) []byte { return s.unit.Core.LS[ls : ls+bytes] }
