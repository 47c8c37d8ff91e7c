package fft

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/kernels/fft/internal/block"
)

// A factorisation is one way to split a transform into passes.
type factorisation struct {
	lanes  int // of the routines' vectors
	leaf   leafRoutine
	merges []mergeRoutine // in the order that they run; at least one
	cost   float64        // estimated, in instructions
}

// What a factorisation pays beyond its routines' own instructions. The numbers
// only rank factorisations, and come from timing the alternatives on an AMD Zen 3.
const (
	callCost         = 60  // to start a pass
	scratchCost      = 150 // to borrow and return scratch space
	scratchBlockCost = 4   // for each block of it that passes through the cache

	packedFactor   = 1.25 // a packed leaf's instructions wait on each other longer
	spillFactor    = 1.08 // a radix above 8 stores and reloads its values
	conflictFactor = 1.35 // its legs also evict each other, if they share a cache set
)

// factorisations returns the ways that the given routines can transform n points,
// cheapest first. Orders of the same merges count as one: the smallest radix goes
// first, so that the transforms that are merged last are short, and stay in the cache.
func factorisations(n int, levels []routines) []factorisation {
	var all []factorisation
	for _, level := range levels {
		for _, leaf := range level.leaves {
			columns := n / leaf.radix // which must fill a group, and leave something to merge
			if n%leaf.radix != 0 || columns < max(leaf.columns, 2) {
				continue
			}
			chooseMerges(columns, level.merges, nil, func(merges []mergeRoutine) {
				f := factorisation{lanes: level.lanes, leaf: leaf, merges: slices.Clone(merges)}
				f.cost = f.estimate(columns)
				all = append(all, f)
			})
		}
	}
	slices.SortStableFunc(all, func(a, b factorisation) int { return cmp.Compare(a.cost, b.cost) })
	return all
}

// chooseMerges visits each way to extend chosen by merges whose radices multiply to n.
func chooseMerges(n int, merges, chosen []mergeRoutine, visit func([]mergeRoutine)) {
	if n == 1 {
		visit(chosen)
	}
	for i, m := range merges {
		if n%m.radix == 0 {
			chooseMerges(n/m.radix, merges[i:], append(chosen, m), visit)
		}
	}
}

// overlaps reports whether a row's blocks overlap, and so outgrow the output.
func (f factorisation) overlaps() bool { return f.leaf.radix%f.lanes != 0 }

// estimate is the cost of a transform whose leaf sees so many columns.
func (f factorisation) estimate(columns int) float64 {
	groups := block.Count(f.leaf.columns, columns)
	cost := float64(groups) * float64(f.leaf.cost) * slowdown(f.leaf.radix, columns)
	packed := f.leaf.columns < f.lanes // real and imaginary parts share a vector
	if packed {
		cost *= packedFactor
	}
	rowBlocks := block.Count(f.lanes, f.leaf.radix)
	blocks := float64(columns * rowBlocks)
	stride := rowBlocks * f.lanes
	for _, m := range f.merges {
		butterflies := blocks / float64(m.radix)
		cost += callCost + butterflies*float64(m.cost)*slowdown(m.radix, stride)
		stride *= m.radix
	}
	if f.overlaps() {
		cost += scratchCost + scratchBlockCost*blocks
	}
	return cost
}

// slowdown weighs the instructions of a pass whose legs are stride points apart.
func slowdown(radix, stride int) float64 {
	const ways = 8        // of a level 1 cache
	const wayPoints = 512 // in each way's 4 KiB
	if radix <= ways {
		return 1
	}
	// The largest power of two in the stride decides how many legs share a cache set.
	powerOfTwo := stride & -stride
	alignment := min(powerOfTwo, wayPoints)
	legsPerSet := radix * alignment / wayPoints
	if legsPerSet < ways {
		return spillFactor
	}
	return conflictFactor
}
