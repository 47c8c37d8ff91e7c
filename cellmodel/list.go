package cellmodel

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A List is a DMA list in the local store: pieces of main memory that one
// command gathers into a buffer or scatters from it. Each piece takes whole
// quadwords of the buffer. Like a buffer, a list must not change until the
// command has been waited for.
type List struct {
	spe        *SPE
	generation int // SPE.generation when the list was made; the list is freed once they differ
	ls         LS  // the address of the first element
	length     int // the elements added so far
	capacity   int // the elements that there is room for

	hasRegister bool // some element is a signal or mailbox register
}

// NewList allocates a list with room for a number of elements.
func (s *SPE) NewList(elements int) *List {
	if elements < 0 {
		s.Fail(fmt.Errorf("a DMA list cannot have %d elements", elements))
	}
	bytes := RoundUp(elements*mfc.ElementSize, isa.Quadword)
	ls := s.allocate(bytes, isa.Quadword, "a DMA list")
	return &List{spe: s, generation: s.generation, ls: ls, capacity: elements}
}

// address returns the list's address in the local store. It fails unless the list belongs to user and has not been
// freed.
func (l *List) address(user *SPE) LS {
	if l.spe != user || l.generation != user.generation {
		user.Fail(errors.New("the DMA list has been freed, or is another SPE's; make one with NewList"))
	}
	return l.ls
}

// size returns the bytes of the local store that the list's elements take.
func (l *List) size() int { return l.length * mfc.ElementSize }

// Reset empties the list. In exact mode it fails if a command that uses the list has not been waited for.
func (l *List) Reset() {
	if l.spe.chip.Mode == Exact {
		l.spe.unit.CheckRace(l.ls, l.size(), forWriting) // the elements are about to be overwritten
	}
	l.length = 0
	l.hasRegister = false
}

// Add appends a piece of main memory to the list. The piece's size and address must follow the rules of [SPE.Get].
func (l *List) Add(at EA, size int) {
	s := l.spe
	const addressBits = 32 // an element has the address in its low word, and the size in its high word
	sizeIsLegal := 0 <= size && size <= MaxDMA
	addressFits := at < 1<<addressBits
	if l.length == l.capacity || !sizeIsLegal || !addressFits {
		s.Fail(fmt.Errorf("illegal DMA: a list with room for %d elements cannot take %d bytes at %#x as element %d",
			l.capacity, size, at, l.length))
	}
	place := l.address(s) + l.size()
	if l.length == 0 { // check the whole list once, instead of each element as it is written
		bytes := l.capacity * mfc.ElementSize
		s.unit.Access(l.ls, bytes, forWriting)
		s.unit.Core.Changed(l.ls, bytes)
	}
	element := (uint64(size) << addressBits) | uint64(at)
	binary.BigEndian.PutUint64(s.unit.Core.LS[place:], element)
	l.length++
	if s.chip.isRegister(at, size) {
		l.hasRegister = true
	}
	s.control(s.chip.Machine.Control.ElementCycles)
}

// GetList starts a command that gathers a list's pieces into a buffer.
func (s *SPE) GetList(ls LS, l *List, tag Tag) {
	s.issue(mfc.Get|mfc.List, ls, EA(l.address(s)), l.size(), tag, noWord)
}

// PutList starts a command that scatters a buffer to a list's pieces.
func (s *SPE) PutList(ls LS, l *List, tag Tag) {
	if l.hasRegister {
		s.chip.needData(reachesRegister)
	}
	s.issue(mfc.Put|mfc.List, ls, EA(l.address(s)), l.size(), tag, noWord)
}
