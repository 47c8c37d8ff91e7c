package fftcell

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel"
)

// signalTag is the DMA tag of the barriers' signals.
const signalTag cellmodel.Tag = 31

// A barrier returns once every SPE has called it. The authors' code reads the
// tag status after each signal without setting the mask, so it waits again for
// lastTag, that of the SPE's last wait. Only if that is signalTag does the read
// last until the signal has arrived.
type barrier func(s *cellmodel.SPE, lastTag cellmodel.Tag)

// barriers are the ways for the radix-2 variants to end a stage.
var barriers = map[string]barrier{"tree": treeBarrier, "central": centralBarrier, "ppe": ppeBarrier}

// Arrivals go to one signal register, with a bit for each sender, and releases
// to the other.
const (
	arrivals = cellmodel.Signal1
	releases = cellmodel.Signal2
)

// treeBarrier is the authors' barrier, for any power of two SPEs. Each half of them is a
// binomial tree whose root is its last SPE, and SPE 0 joins the two roots. So on
// eight, the arrivals go 0→1, 2→3, 1→3 and 3→0, and likewise 4→5, 6→7, 5→7 and
// 7→0. The releases go back the same ways.
func treeBarrier(s *cellmodel.SPE, lastTag cellmodel.Tag) {
	if s.SPEs == 1 {
		return
	}
	// The SPE's subtree is itself and those just before it. Its children lie 1,
	// 2, 4 and so on places back.
	half := s.SPEs / 2
	rank := s.ID + 1
	lowestBit := 1 << bits.TrailingZeros(uint(rank))
	subtree := min(lowestBit, half) // in SPEs
	parent := s.ID + subtree
	if subtree == half {
		parent = 0
	}
	var children uint32 // a bit for each
	for back := 1; back < subtree; back *= 2 {
		children |= 1 << (s.ID - back)
	}

	collect(s, arrivals, children)
	if parent != s.ID { // of two SPEs, the first is its own half's root
		signal(s, parent, arrivals, lastTag)
	}
	if s.ID == 0 {
		joinHalves(s, lastTag)
	}
	if parent != s.ID {
		s.ReadSignal(releases)
	}
	for back := subtree / 2; back > 0; back /= 2 {
		signal(s, s.ID-back, releases, lastTag)
	}
}

// joinHalves is SPE 0's part at the top of the tree.
func joinHalves(s *cellmodel.SPE, lastTag cellmodel.Tag) {
	firstRoot, secondRoot := s.SPEs/2-1, s.SPEs-1
	roots := uint32(1<<firstRoot) | uint32(1<<secondRoot)
	collect(s, arrivals, roots&^bitOf(s))
	if firstRoot != s.ID {
		signal(s, firstRoot, releases, lastTag)
	}
	signal(s, secondRoot, releases, lastTag)
}

// centralBarrier has every SPE signal SPE 0, which releases them one by one.
func centralBarrier(s *cellmodel.SPE, lastTag cellmodel.Tag) {
	if s.ID > 0 {
		signal(s, 0, arrivals, lastTag)
		s.ReadSignal(releases)
		return
	}
	collect(s, arrivals, others(s, s.SPEs))
	for other := 1; other < s.SPEs; other++ {
		signal(s, other, releases, lastTag)
	}
}

// ppeBarrier has every SPE mail the PPE, and wait for its answer.
func ppeBarrier(s *cellmodel.SPE, _ cellmodel.Tag) {
	s.WriteMailbox(1)
	s.ReadMailbox()
}

// serveBarrier is the PPE's side of one ppeBarrier.
func serveBarrier(ppe *cellmodel.PPE, spes int) {
	for spe := range spes {
		ppe.ReadMailbox(spe)
	}
	for spe := range spes {
		ppe.WriteMailbox(spe, 1)
	}
}

// allToAllBarrier is that of the tuned variant, for the first few SPEs. It has one
// step, in which each signals every other. Successive calls must take the two
// registers in turn.
func allToAllBarrier(s *cellmodel.SPE, spes int, register cellmodel.Signal) {
	for i := 1; i < spes; i++ {
		s.SendSignal((s.ID+i)%spes, register, bitOf(s), signalTag)
	}
	collect(s, register, others(s, spes))
}

// bitOf is an SPE's own bit in a signal register.
func bitOf(s *cellmodel.SPE) uint32 { return 1 << s.ID }

// others has the bits of the first few SPEs, except that of s.
func others(s *cellmodel.SPE, spes int) uint32 {
	all := uint32(1<<spes) - 1
	return all &^ bitOf(s)
}

// signal sends an SPE's bit to another, and reads the tag status.
func signal(s *cellmodel.SPE, to int, register cellmodel.Signal, lastTag cellmodel.Tag) {
	s.SendSignal(to, register, bitOf(s), signalTag)
	s.Wait(lastTag)
}

// collect waits for a signal from each SPE that has a bit in the mask.
func collect(s *cellmodel.SPE, register cellmodel.Signal, mask uint32) {
	for mask != 0 {
		mask &^= s.ReadSignal(register)
	}
}

// startTiming starts the timed region, after a barrier. The region will end only when the SPE's last
// signals have arrived, so it first waits for this barrier's: it then spans a whole number of transforms.
func startTiming(s *cellmodel.SPE) {
	s.Wait(signalTag)
	s.Mark()
}
