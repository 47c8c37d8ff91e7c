package fftcell

import "github.com/cellbench/cellbench/cellmodel"

const signalTag cellmodel.Tag = 31

// barriers are the ways for the radix-2 variants to end a stage.
var barriers = map[string]func(*cellmodel.SPE){
	"tree":    func(s *cellmodel.SPE) { meetInTree(s, 2) },
	"central": func(s *cellmodel.SPE) { meetInTree(s, s.SPEs) },
	"ppe":     meetAtPPE,
}

// meetInTree is a barrier over a tree of SPEs whose root is SPE 0. Arrivals go
// up through the first signal register, and the release down through the second.
func meetInTree(s *cellmodel.SPE, fanOut int) {
	first := min(s.ID*fanOut+1, s.SPEs)
	end := min(first+fanOut, s.SPEs)
	collect(s, cellmodel.Signal1, 1<<end-1<<first)
	if s.ID > 0 {
		s.SendSignal((s.ID-1)/fanOut, cellmodel.Signal1, 1<<s.ID, signalTag)
		s.ReadSignal(cellmodel.Signal2)
	}
	for child := first; child < end; child++ {
		s.SendSignal(child, cellmodel.Signal2, 1, signalTag)
	}
}

// meetAll is a barrier of one step, in which every SPE signals every other.
// Successive calls must take the two registers in turn.
func meetAll(s *cellmodel.SPE, register cellmodel.Signal) {
	for i := 1; i < s.SPEs; i++ {
		s.SendSignal((s.ID+i)%s.SPEs, register, 1<<s.ID, signalTag)
	}
	collect(s, register, (1<<s.SPEs-1)&^(1<<s.ID))
}

// collect waits for a signal from each SPE that has a bit in the mask.
func collect(s *cellmodel.SPE, register cellmodel.Signal, mask uint32) {
	for mask != 0 {
		mask &^= s.ReadSignal(register)
	}
}

func meetAtPPE(s *cellmodel.SPE) {
	s.WriteMailbox(1)
	s.ReadMailbox()
}

// hostMeeting is the PPE's side of one meetAtPPE.
func hostMeeting(ppe *cellmodel.PPE, spes int) {
	for spe := range spes {
		ppe.ReadMailbox(spe)
	}
	for spe := range spes {
		ppe.WriteMailbox(spe, 1)
	}
}

// startTiming follows a barrier. A program ends only when its last signals have
// arrived, so its timed region starts at the same point of the cycle.
func startTiming(s *cellmodel.SPE) {
	s.Wait(signalTag)
	s.Mark()
}
