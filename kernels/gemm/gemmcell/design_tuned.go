package gemmcell

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/kit"
)

// lineDoubles is the number of elements in a cache line.
const lineDoubles = cellmodel.Line / kit.Double

// codeRoom is the bytes of local store that are reserved for routines and alignment. It is a fixed allowance, since
// the routines are built only after the blocking is chosen.
const codeRoom = 24 * bytesize.KiB

var (
	// blockLimits lists the limits on a block's side that the planner tries. They are about the largest sides, in
	// whole register tiles, that fit a third of a local store of 64, 128, 256, 512 and 1024 KiB, with two buffers.
	blockLimits = []int{20, 30, 50, 70, 100}
	// panelLimits lists the limits on a panel's terms that the planner tries. Long panels need fewer calls, but the
	// SPE is idle while it fetches the first panel.
	panelLimits = []int{512, 128, 32}
)

// A blocking says how the tuned offload divides a product. C is cut into blocks of size.m by size.n elements, and
// the terms of a block's sums are cut into panels of size.k.
type blocking struct {
	grid
	spes int // the number of SPEs that are given work
}

// fits reports whether the local store has room for a panel beside the block.
func (b blocking) fits() bool { return b.size.k > 0 }

// A planner chooses a blocking. Its estimates only rank the candidates.
type planner struct {
	*machine.Machine
	transposed bool
	whole      tile // padded to whole quadwords
	buffers    int  // the number of buffers for each matrix
}

// best returns the quickest blocking on at most mostSPEs SPEs. A nonzero side fixes the side of the blocks. If no
// blocking fits the local store, it returns one that does not fit.
//
// The best blocking may leave SPEs idle. Smaller blocks give work to more SPEs, but they fetch the operands more often,
// which is slower once memory bandwidth is the limit.
func (p *planner) best(mostSPEs, side int) blocking {
	// More SPEs contend for memory, so a blocking with more SPEs wins only if its estimate is below this fraction
	// of the best estimate so far. The margin is a choice: it gives up a gain too small for the estimate to promise.
	const worthwhile = 0.97
	var best blocking
	least := math.Inf(1)
	for spes := 1; spes <= mostSPEs; spes++ {
		b, cycles := p.bestOn(spes, side)
		if spes == 1 || cycles < worthwhile*least { // the first is taken even if it does not fit
			best, least = b, cycles
		}
	}
	return best
}

// bestOn is like best for exactly spes SPEs. It also returns the blocking's estimate, in cycles.
func (p *planner) bestOn(spes, side int) (best blocking, least float64) {
	least = math.Inf(1)
	best.size = tile{m: min(side, p.whole.m), n: min(side, p.whole.n)} // the size to report if nothing fits
	try := func(m, n int) {
		for _, limit := range panelLimits {
			size := tile{m: m, n: n, k: p.panel(m, n, limit)}
			b := blocking{grid: grid{whole: p.whole, size: size}, spes: spes}
			if !b.fits() {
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
	// A block may take a third of the local store. The share is a choice, between large blocks and long panels.
	blockRoom := cellmodel.UsableStore(p.Machine) / 3
	// More SPEs need more ways to cut each side, to find a number of blocks that they share evenly. The factor is a
	// choice, which limits the time that planning takes.
	tries := 2 * spes
	for _, limit := range slices.Backward(blockLimits) {
		isSmallest := limit == blockLimits[0] // always tried, so that there is a candidate
		if !isSmallest && p.blockBytes(limit, limit) > blockRoom {
			continue
		}
		heights := equalCuts(p.whole.m, limit, tries)
		widths := equalCuts(p.whole.n, limit, tries)
		for _, m := range heights {
			for _, n := range widths {
				try(even(m), n) // a block's columns are whole quadwords
			}
		}
	}
	return best, least
}

// equalCuts returns candidate sizes for cutting length into nearly equal pieces of at most limit. The first size
// gives the fewest pieces, the next gives one piece more, and so on for tries sizes. Duplicates are removed.
func equalCuts(length, limit, tries int) []int {
	cuts := make([]int, tries)
	for extra := range cuts {
		pieces := kit.Pieces(length, limit) + extra
		cuts[extra] = kit.Pieces(length, pieces)
	}
	return slices.Compact(cuts)
}

// blockBytes returns the bytes of local store for an m by n block: its output buffers, and two sums for each
// element.
func (p *planner) blockBytes(m, n int) int {
	elementBytes := p.buffers*kit.Double + laneSumsBytes
	return m * n * elementBytes
}

// panel returns the number of terms in a panel, which is at most limit. It returns 0 if no panel fits the local
// store beside an m by n block.
func (p *planner) panel(m, n, limit int) int {
	free := cellmodel.UsableStore(p.Machine) - codeRoom - p.blockBytes(m, n)
	// Each set of buffers for A, B and C has DMA lists, with an element for each column. In AᵀB, A has m columns,
	// which listBytes counts. In AB it has one for each term, which termBytes counts. So there is room for either.
	columns := m + 2*n // m of A, and n each of B and C
	listBytes := columns * kit.ListElement
	termBytes := (m+n)*kit.Double + kit.ListElement
	room := free/p.buffers - listBytes
	longest := min(room/termBytes, limit)
	switch {
	case longest >= p.whole.k:
		return p.whole.k
	case longest < lineDoubles:
		wholePairs := round.AlignDown(longest, 2)
		return max(wholePairs, 0) // room may be negative
	}
	// If a panel's length and that of B's columns are the same modulo a line, every
	// column has the same offset in a line in the local store as in memory. It then
	// takes one bus request per line, not two.
	remainder := p.whole.k % lineDoubles
	longest -= (longest - remainder) % lineDoubles // rounded down to have that remainder
	// Make the panels nearly equal, since the work on a short panel would end before the next fetch does.
	equal := round.EqualSize(p.whole.k, longest)
	return equal + (longest-equal)%lineDoubles // rounded up to have that remainder
}
