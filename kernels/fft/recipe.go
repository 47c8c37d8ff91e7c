package fft

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/kernels/fft/internal/block"
)

// A recipe is one way to factor a transform into passes.
type recipe struct {
	lanes  int
	leaf   leafRoutine
	merges []mergeRoutine // in the order that they run; at least one
	cost   float64        // estimated, in instructions
}

// What a recipe pays beyond its routines' own instructions. The figures only
// rank recipes, and come from timing the alternatives on an AMD Zen 3.
const (
	callCost         = 60  // to start a pass
	scratchCost      = 150 // to borrow and return scratch space
	scratchBlockCost = 4   // for each block of it that passes through the cache

	packedFactor   = 1.25 // a packed leaf's instructions wait on each other longer
	spillFactor    = 1.08 // a radix above 8 stores and reloads its values
	conflictFactor = 1.35 // its legs also evict each other, if they share a cache set
)

// recipes returns the ways that the given routines can transform n points, cheapest
// first. Orders of the same merges count as one: the smallest radix goes first,
// so that the transforms that are merged last are short, and stay in the cache.
func recipes(n int, levels []routines) []recipe {
	var all []recipe
	for _, f := range levels {
		for _, leaf := range f.leaves {
			columns := n / leaf.radix
			if n%leaf.radix != 0 || columns < max(leaf.columns, 2) {
				continue
			}
			factorings(columns, f.merges, nil, func(merges []mergeRoutine) {
				r := recipe{lanes: f.lanes, leaf: leaf, merges: slices.Clone(merges)}
				r.cost = r.estimate(columns)
				all = append(all, r)
			})
		}
	}
	slices.SortStableFunc(all, func(a, b recipe) int { return cmp.Compare(a.cost, b.cost) })
	return all
}

// factorings visits each way to extend chosen by merges whose radices multiply to n.
func factorings(n int, merges, chosen []mergeRoutine, visit func([]mergeRoutine)) {
	if n == 1 {
		visit(chosen)
	}
	for i, m := range merges {
		if n%m.radix == 0 {
			factorings(n/m.radix, merges[i:], append(chosen, m), visit)
		}
	}
}

// overlaps reports whether a row's blocks overlap, and so outgrow the output.
func (r recipe) overlaps() bool { return r.leaf.radix%r.lanes != 0 }

func (r recipe) estimate(columns int) float64 {
	cost := float64(block.Count(r.leaf.columns, columns)) * float64(r.leaf.cost) * slowdown(r.leaf.radix, columns)
	if r.leaf.columns < r.lanes {
		cost *= packedFactor
	}
	rowBlocks := block.Count(r.lanes, r.leaf.radix)
	blocks, stride := float64(columns*rowBlocks), rowBlocks*r.lanes
	for _, m := range r.merges {
		cost += callCost + blocks/float64(m.radix)*float64(m.cost)*slowdown(m.radix, stride)
		stride *= m.radix
	}
	if r.overlaps() {
		cost += scratchCost + scratchBlockCost*blocks
	}
	return cost
}

// slowdown weighs the instructions of a pass whose legs are stride points apart.
func slowdown(radix, stride int) float64 {
	const ways, wayPoints = 8, 512 // of a level 1 cache
	switch sharing := radix * min(stride&-stride, wayPoints) / wayPoints; {
	case radix <= ways:
		return 1
	case sharing < ways:
		return spillFactor
	}
	return conflictFactor
}
