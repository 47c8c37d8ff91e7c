package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/object"
)

// software implements [hardware.Software] for the routines that an SPE has loaded.
type software struct{ spe *SPE }

// Locate names the routine and source line at an address.
func (w software) Locate(pc int) string {
	for _, l := range w.spe.routines {
		offset := pc - l.address
		if offset < 0 || offset >= len(l.Code) {
			continue
		}
		image := object.FromRoutine(l.Routine)
		if image.IsCode(offset) {
			return image.Locate(offset)
		}
		// pc is in the routine's data or padding. A routine that was built alone starts at l.address, so its name and
		// the offset locate pc. A linked routine shares its code with its whole module, so that offset would mislead.
		if l.Linkage == nil {
			return fmt.Sprintf("%s+%#x", l.Name, offset)
		}
	}
	return fmt.Sprintf("address %#x", pc)
}

// FaultAt returns the message of the run-time check that a linked routine has at pc, or "" if there is none.
func (w software) FaultAt(pc int) string {
	for _, l := range w.spe.routines {
		if l.Linkage == nil {
			continue
		}
		message := l.Linkage.Faults[pc-l.address]
		if message != "" {
			return message
		}
	}
	return ""
}

// CheckWrite fails the thread if a write would overlap a routine's code.
func (w software) CheckWrite(ls LS, size int) {
	for i := range w.spe.routines {
		l := &w.spe.routines[i]
		overlaps := max(ls, l.address) < min(ls+size, l.address+l.FixedSize())
		if overlaps {
			w.spe.Fail(fmt.Errorf("%d bytes at %#x would overwrite routine %s; is the buffer too small, or freed?",
				size, ls, l.Name))
		}
	}
}

// WantsRaces asks for every DMA race to be reported to Race, because a kernel must have none.
func (w software) WantsRaces() bool { return true }

// Race fails the thread with cause, the description of a DMA race.
func (w software) Race(cause error, _ int) { w.spe.Fail(cause) }
