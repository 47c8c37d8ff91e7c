package fft

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/fft/internal/block"
)

// A factorisation is one way to split a transform into passes.
type factorisation struct {
	lanes  int // floats in each of the routines' vectors
	leaf   leafRoutine
	merges []mergeRoutine // in the order that they run; at least one
	cost   float64        // estimated, in instructions
}

// These are what a factorisation pays beyond its routines' own instructions. A cost is in instructions, and a factor
// multiplies a pass's cost. They only rank factorisations, and come from timing the alternatives on an AMD Zen 3.
const (
	callCost         = 60  // to start a pass
	scratchCost      = 150 // to borrow and return scratch space
	scratchBlockCost = 4   // for each block of scratch space that passes through the cache

	packedFactor   = 1.25 // a leaf with real and imaginary parts in one vector has longer chains of dependencies
	spillFactor    = 1.08 // a radix above 8 spills registers
	conflictFactor = 1.35 // if such a radix's legs fill a cache set, they also evict each other
)

// factorisations returns the ways that the given routines can transform n points, cheapest first. It lists each set
// of merges in only one order, with the smallest radix first. The last merge then has the largest radix, so its
// inputs are short transforms that can be made within the cache.
func factorisations(n int, sets []routines) []factorisation {
	var all []factorisation
	for _, set := range sets {
		for _, leaf := range set.leaves {
			if n%leaf.radix != 0 {
				continue
			}
			columns := n / leaf.radix
			fillsGroup := columns >= leaf.columns
			needsMerge := columns > 1
			if !fillsGroup || !needsMerge {
				continue
			}
			chooseMerges(columns, set.merges, nil, func(merges []mergeRoutine) {
				f := factorisation{lanes: set.lanes, leaf: leaf, merges: slices.Clone(merges)}
				f.cost = f.estimate(columns)
				all = append(all, f)
			})
		}
	}
	slices.SortStableFunc(all, func(a, b factorisation) int { return cmp.Compare(a.cost, b.cost) })
	return all
}

// chooseMerges visits each way to extend chosen by merges whose radices multiply to n. The merges that it adds
// keep their order in merges, and may repeat. visit must copy its argument to keep it.
func chooseMerges(n int, merges, chosen []mergeRoutine, visit func([]mergeRoutine)) {
	if n == 1 {
		visit(chosen)
		return
	}
	for i, m := range merges {
		if n%m.radix == 0 {
			chooseMerges(n/m.radix, merges[i:], append(chosen, m), visit)
		}
	}
}

// rowBlocks returns the number of blocks in each row that the leaf writes.
func (f factorisation) rowBlocks() int { return block.Count(f.lanes, f.leaf.radix) }

// overlaps reports whether the last block of each of the leaf's rows overlaps the block before it. The rows then take
// more space than the output has.
func (f factorisation) overlaps() bool { return f.leaf.radix%f.lanes != 0 }

// estimate returns the cost, in instructions, of a transform whose leaf has the given number of columns.
func (f factorisation) estimate(columns int) float64 {
	groups := block.Count(f.leaf.columns, columns)
	cost := float64(groups) * float64(f.leaf.cost) * slowdown(f.leaf.radix, columns)
	packed := f.leaf.columns < f.lanes // real and imaginary parts share a vector
	if packed {
		cost *= packedFactor
	}
	rowBlocks := f.rowBlocks()
	blocks := float64(columns * rowBlocks)
	stride := rowBlocks * f.lanes // points between the legs of the next merge
	for _, m := range f.merges {
		butterflies := blocks / float64(m.radix) // each on a block of every leg
		instructions := butterflies * float64(m.cost)
		cost += callCost + instructions*slowdown(m.radix, stride)
		stride *= m.radix
	}
	if f.overlaps() {
		cost += scratchCost + scratchBlockCost*blocks
	}
	return cost
}

// slowdown returns the factor by which spills and cache conflicts slow a pass whose legs are stride points apart.
func slowdown(radix, stride int) float64 {
	const (
		registerRadix = 8   // the largest radix whose legs fit the registers
		ways          = 8   // the associativity of a level 1 cache
		wayPoints     = 512 // in each way's 4 KiB
	)
	if radix <= registerRadix {
		return 1
	}
	// The largest power of two in the stride decides how many legs share a cache set.
	alignment := min(round.LowestBit(stride), wayPoints)
	legsPerSet := radix * alignment / wayPoints
	if legsPerSet < ways {
		return spillFactor
	}
	return conflictFactor
}
