package plots

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// This file puts the nodes of a Graph in layers, and orders each layer.

// neighbours returns the predecessors (before) and the successors (after) of each node.
func (g Graph) neighbours() (before, after [][]int, err error) {
	before = make([][]int, len(g.Nodes))
	after = make([][]int, len(g.Nodes))
	for _, e := range g.Edges {
		if min(e.From, e.To) < 0 || max(e.From, e.To) >= len(g.Nodes) {
			return nil, nil, fmt.Errorf("the edge from %d to %d leaves the %d nodes", e.From, e.To, len(g.Nodes))
		}
		before[e.To] = append(before[e.To], e.From)
		after[e.From] = append(after[e.From], e.To)
	}
	return before, after, nil
}

// layer groups the nodes into layers by a topological sort, in which each node goes in the layer after its last
// predecessor. It returns an error if the graph has a cycle.
func layer(before, after [][]int) ([][]int, error) {
	var layers [][]int
	var ready []int
	waiting := make([]int, len(before)) // for each node, how many edges reach it from nodes with no layer yet
	unplaced := len(before)
	for i := range before {
		waiting[i] = len(before[i])
		if waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		current := ready
		ready = nil
		layers = append(layers, current)
		unplaced -= len(current)
		for _, i := range current {
			for _, next := range after[i] {
				waiting[next]--
				if waiting[next] == 0 {
					ready = append(ready, next)
				}
			}
		}
	}
	if unplaced > 0 {
		return nil, errors.New("the edges form a cycle")
	}
	return layers, nil
}

// untangle reorders the nodes of each layer by the barycentre heuristic, to reduce edge crossings. Each pass
// sorts a layer by the mean position of each node's predecessors, or of its successors. It returns every node's
// position within its layer, measured from the middle of the layer.
func untangle(layers, before, after [][]int) []float64 {
	// ownWeight is the weight of a node's current position in its sort key. It is small, so the neighbours mostly
	// decide. Nodes without any get keys near zero, and keep their order among themselves.
	const ownWeight = 1.0 / 8
	place := make([]float64, len(before))
	barycentre := make([]float64, len(before)) // each node's sort key
	// The number of passes is a choice. The last pass aligns the nodes with their predecessors.
	passes := [][][]int{before, after, before, after, before}
	for _, neighbours := range passes {
		for _, nodes := range layers {
			for _, i := range nodes {
				barycentre[i] = ownWeight * place[i]
				for _, n := range neighbours[i] {
					barycentre[i] += place[n] / float64(len(neighbours[i]))
				}
			}
			slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(barycentre[a], barycentre[b]) })
			for rank, i := range nodes {
				place[i] = fromMiddle(rank, len(nodes))
			}
		}
	}
	return place
}
