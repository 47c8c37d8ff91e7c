package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Signal is one of an SPE's two signal notification registers. Words sent to
// one are ORed together until the SPE reads it.
type Signal int

const (
	Signal1 Signal = iota
	Signal2
)

// SendSignal starts a DMA command that ORs bits into a signal register of the SPE with the given number. With a fenced
// tag, the signal arrives after the data of that tag's earlier puts.
func (s *SPE) SendSignal(to int, register Signal, bits uint32, tag Tag) {
	s.checkSignal(register)
	if to < 0 || to >= len(s.chip.spes) {
		s.Fail(fmt.Errorf("there is no SPE %d to signal", to))
	}
	offset := hardware.Signal1Register
	if register == Signal2 {
		offset = hardware.Signal2Register
	}
	// The local-store address is never read, but it must have the register's offset within a quadword.
	ls := offset % isa.Quadword
	s.issue(mfc.Signal, ls, s.chip.hardware.RegisterEA(to, offset), mfc.RegisterSize, tag, bits)
}

// ReadSignal waits until one of this SPE's signal registers has been written, and then returns its bits and clears it.
func (s *SPE) ReadSignal(register Signal) uint32 {
	s.checkSignal(register)
	return s.receive(&s.unit.Signals[register])
}

// checkSignal fails the thread if there is no such register.
func (s *SPE) checkSignal(register Signal) {
	if register != Signal1 && register != Signal2 {
		s.Fail(fmt.Errorf("an SPE has only Signal1 and Signal2, not %d", register))
	}
}
