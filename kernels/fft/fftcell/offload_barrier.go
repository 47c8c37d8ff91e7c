package fftcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/round"
)

// This file has the barriers, most of which are made of signals. Each SPE has two signal registers. A signal is a DMA
// command that ORs some bits into another SPE's register. Reading a register waits until it has been written, and
// clears it.

// signalTag is the DMA tag of the barriers' signals, and the last of the 32 tags. The puts of FFTC's late stages use it
// too; see [fftcSPE.lateSegment].
const signalTag cellmodel.Tag = 31

// A barrier returns once every SPE has called it.
//
// lastTag is the DMA tag of the SPE's previous wait. It is there to reproduce the code of FFTC's authors, which waits
// for DMA after each signal, but does not first select the signal's tag. So that code waits on lastTag again, and
// does not wait for the signal to arrive unless lastTag is signalTag.
type barrier func(s *cellmodel.SPE, lastTag cellmodel.Tag)

// barriers are the ways for the radix-2 variants to end a stage.
var barriers = map[string]barrier{"tree": treeBarrier, "central": centralBarrier, "ppe": ppeBarrier}

// Arrivals go to one signal register, with a bit for each sender, and releases
// to the other.
const (
	arrivals = cellmodel.Signal1
	releases = cellmodel.Signal2
)

// token is the mailbox message of ppeBarrier. Only its arrival matters, not its value.
const token = 1

// treeBarrier is FFTC's own barrier. The number of SPEs must be a power of two. Each half of the SPEs is a binomial
// tree whose root is the half's last SPE, and SPE 0 joins the two roots. So on eight SPEs the arrivals go 0→1, 2→3,
// 1→3 and 3→0, and likewise 4→5, 6→7, 5→7 and 7→0. The releases take the same paths in reverse.
func treeBarrier(s *cellmodel.SPE, lastTag cellmodel.Tag) {
	if s.SPEs == 1 {
		return
	}
	// An SPE's subtree consists of the SPE and those just before it. Its children lie 1, 2, 4 and so on places back.
	half := s.SPEs / 2
	subtree := min(round.LowestBit(s.ID+1), half) // in SPEs: 1, 2, 1, 4, 1, 2, 1, 4 on eight
	parent := s.ID + subtree
	isRoot := subtree == half
	if isRoot {
		parent = 0
	}
	hasParent := parent != s.ID // with only two SPEs, SPE 0 is itself a root
	var children uint32         // a bit for each child
	for back := 1; back < subtree; back *= 2 {
		children |= 1 << (s.ID - back)
	}

	collect(s, arrivals, children)
	if hasParent {
		signal(s, parent, arrivals, lastTag)
	}
	if s.ID == 0 {
		joinHalves(s, lastTag)
	}
	if hasParent {
		s.ReadSignal(releases)
	}
	for back := subtree / 2; back > 0; back /= 2 {
		signal(s, s.ID-back, releases, lastTag)
	}
}

// joinHalves is SPE 0's part at the top of the tree: it waits for the two roots, and releases them. With only two
// SPEs, SPE 0 is itself the first root, and needs no signal.
func joinHalves(s *cellmodel.SPE, lastTag cellmodel.Tag) {
	firstRoot := s.SPEs/2 - 1
	secondRoot := s.SPEs - 1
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

// ppeBarrier has every SPE send the PPE a mailbox message, and wait for the PPE's answer.
func ppeBarrier(s *cellmodel.SPE, _ cellmodel.Tag) {
	s.WriteMailbox(token)
	s.ReadMailbox()
}

// serveBarrier is the PPE's side of one ppeBarrier.
func serveBarrier(ppe *cellmodel.PPE, spes int) {
	for spe := range spes {
		ppe.ReadMailbox(spe)
	}
	for spe := range spes {
		ppe.WriteMailbox(spe, token)
	}
}

// allToAllBarrier is the tuned variant's barrier, among SPEs 0 to spes-1. It has one step, in which each SPE signals
// every other. Successive calls must alternate between the two signal registers, so that an early arrival at the next
// barrier is not mistaken for an arrival at this barrier.
func allToAllBarrier(s *cellmodel.SPE, spes int, register cellmodel.Signal) {
	for i := 1; i < spes; i++ {
		s.SendSignal((s.ID+i)%spes, register, bitOf(s), signalTag)
	}
	collect(s, register, others(s, spes))
}

// bitOf returns the bit that identifies an SPE in a signal register.
func bitOf(s *cellmodel.SPE) uint32 { return 1 << s.ID }

// others returns the bits of SPEs 0 to spes-1, except the bit of s.
func others(s *cellmodel.SPE, spes int) uint32 {
	all := uint32(1<<spes) - 1
	return all &^ bitOf(s)
}

// signal sends the bit of s to another SPE, and then waits on lastTag, as [barrier] explains.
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

// startTiming starts the timed region, after a barrier. It first waits for that barrier's signals to arrive, because
// the end of the region waits likewise for the final barrier's. The region thus spans a whole number of transforms.
func startTiming(s *cellmodel.SPE) {
	s.Wait(signalTag)
	s.Mark()
}
