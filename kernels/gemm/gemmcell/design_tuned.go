package gemmcell

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	perLine  = cellmodel.Line / doubleBytes // elements
	codeRoom = 24 << 10                     // bytes for routines and alignment
)

var (
	// blockLimits are the longest sides of a block that are tried: about the most
	// that stores of 64 KiB to 1 MiB have room for, in whole register tiles.
	blockLimits = []int{20, 30, 50, 70, 100}
	// panelLimits are the most terms in a panel that are tried. Long panels take
	// fewer calls, but nothing hides the fetch of the first.
	panelLimits = []int{512, 128, 32}
)

// A blocking is how the tuned offload cuts a product up.
type blocking struct {
	grid
	spes int // that have work
}

// A planner chooses a blocking. Its estimates only rank the candidates.
type planner struct {
	*machine.Machine
	transposed bool
	whole      tile // padded to whole quadwords
	buffers    int
}

// best returns the quickest blocking on at most a number of SPEs, with blocks of
// the given side if that is not 0. If none fits the local store, its size.k is 0.
//
// More SPEs or more store only add candidates. Smaller blocks share the work
// better, but fetch the operands more often, so once memory is the limit the best
// blocking leaves SPEs idle.
func (p *planner) best(mostSPEs, side int) blocking {
	// More SPEs contend for memory, so their estimate must be below this share of the best so far.
	const worthwhile = 0.97
	var best blocking
	least := math.Inf(1)
	for spes := 1; spes <= mostSPEs; spes++ {
		b, cycles := p.bestOn(spes, side)
		if spes == 1 || cycles < worthwhile*least {
			best, least = b, cycles
		}
	}
	return best
}

// bestOn is like best for exactly that many SPEs, and also returns its estimate.
func (p *planner) bestOn(spes, side int) (best blocking, least float64) {
	least = math.Inf(1)
	best.size = tile{m: min(side, p.whole.m), n: min(side, p.whole.n)} // for a refusal to name
	try := func(m, n int) {
		for _, limit := range panelLimits {
			size := tile{m: m, n: n, k: p.panel(m, n, limit)}
			b := blocking{grid: grid{whole: p.whole, size: size}, spes: spes}
			if b.size.k == 0 {
				return
			}
			cycles := p.estimate(b)
			if cycles < least {
				best, least = b, cycles
			}
		}
	}
	if side > 0 {
		try(best.size.m, best.size.n)
		return best, least
	}
	blockRoom := cellmodel.UsableStore(p.Machine) / 3 // the rest is for long panels
	tries := 2 * spes
	for _, limit := range slices.Backward(blockLimits) {
		if limit > blockLimits[0] && p.blockBytes(limit, limit) > blockRoom {
			continue
		}
		across := equalCuts(p.whole.n, limit, tries)
		for _, m := range equalCuts(p.whole.m, limit, tries) {
			for _, n := range across {
				try(even(m), n)
			}
		}
	}
	return best, least
}

// equalCuts returns the sizes that cut a length into nearly equal pieces of at
// most a limit: the fewest pieces, then one more, and so on for a number of tries.
func equalCuts(length, limit, tries int) []int {
	cuts := make([]int, tries)
	for extra := range cuts {
		pieces := kit.Pieces(length, limit) + extra
		cuts[extra] = kit.Pieces(length, pieces)
	}
	return slices.Compact(cuts)
}

// blockBytes is the store that a block takes: its buffers, and two sums for each element.
func (p *planner) blockBytes(m, n int) int { return (p.buffers + 2) * m * n * doubleBytes }

// panel returns the terms in a panel of at most a limit, or 0 if none fits beside a block.
func (p *planner) panel(m, n, limit int) int {
	room := (cellmodel.UsableStore(p.Machine) - codeRoom - p.blockBytes(m, n)) / p.buffers
	room -= (m + 2*n) * kit.ListElement // for the columns of Aᵀ, B and C
	termBytes := (m+n)*doubleBytes + kit.ListElement
	longest := min(room/termBytes, limit)
	switch {
	case longest >= p.whole.k:
		return p.whole.k
	case longest < perLine:
		return max(longest-longest%2, 0)
	}
	// If a panel's length and that of B's columns are the same modulo a line, every
	// column has the same offset in a line in the local store as in memory. It then
	// takes one bus request per line, not two.
	longest -= (longest - p.whole.k%perLine) % perLine
	// The panels are nearly equal, since a short one would not hide the next fetch.
	panels := kit.Pieces(p.whole.k, longest)
	equal := kit.Pieces(p.whole.k, panels)
	return equal + (longest-equal)%perLine
}
