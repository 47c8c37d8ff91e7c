package main

import "github.com/cellbench/cellbench/internal/avogen"

// A family is the set of passes for one vector width. A transform is one leaf pass and then merge passes, whose radices
// multiply to its size. Each supported size needs such a product in some family, unless it has a whole routine.
type family struct {
	lanes               int   // floats in a vector
	leaves, splitLeaves []int // radices of the first pass, packed and split; see leafShape
	merges              []int // radices of the later passes, in ascending order
}

// leafShapes returns the family's packed leaves, and then its split leaves.
func (f family) leafShapes() []leafShape {
	var shapes []leafShape
	for _, radix := range f.leaves {
		shapes = append(shapes, leafShape{lanes: f.lanes, radix: radix})
	}
	for _, radix := range f.splitLeaves {
		shapes = append(shapes, leafShape{lanes: f.lanes, radix: radix, split: true})
	}
	return shapes
}

// Every prime factor, 2, 3 and 5, needs a merge. The larger radices and the whole routines are a choice: each saves
// passes over the data for some sizes, and adds to the generated code.
var (
	portableFamily = family{lanes: 1, splitLeaves: []int{3, 4, 5, 8}, merges: []int{2, 3, 4, 5}}
	vectorFamilies = map[avogen.Width]family{
		avogen.AVX2: {
			lanes:       8,
			leaves:      []int{8, 9, 10, 15, 16, 25, 27},
			splitLeaves: []int{16},
			merges:      []int{2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 16},
		},
		avogen.AVX512: {
			lanes:       16,
			leaves:      []int{16},
			splitLeaves: []int{16},
			merges:      []int{2, 3, 4, 5, 6, 8, 9, 10, 16},
		},
	}

	// portableWholes and vectorWholes list the sizes that a single routine transforms whole. Together they have
	// every supported size (a product of 2s, 3s and 5s) up to 64, and some larger ones.
	portableWholes = []wholeShape{
		{n: 1, lanes: 1}, {n: 2, lanes: 1}, {n: 3, lanes: 1}, {n: 4, lanes: 1}, {n: 5, lanes: 1},
	}
	vectorWholes = map[avogen.Width][]wholeShape{
		avogen.AVX2: {
			{n: 5, lanes: packedLanes},
			{n: 6, lanes: packedLanes},
			{n: 8, lanes: 4, leafRadix: 4},
			{n: 9, lanes: packedLanes},
			{n: 10, lanes: packedLanes},
			{n: 12, lanes: 4, leafRadix: 4},
			{n: 15, lanes: packedLanes},
			{n: 16, lanes: 4, leafRadix: 4},
			{n: 18, lanes: packedLanes},
			{n: 20, lanes: 4, leafRadix: 4},
			{n: 24, lanes: 4, leafRadix: 4},
			{n: 25, lanes: 4, leafRadix: 5},
			{n: 27, lanes: packedLanes},
			{n: 30, lanes: 4, leafRadix: 15},
			{n: 32, lanes: 8, leafRadix: 8},
			{n: 36, lanes: 4, leafRadix: 12},
			{n: 40, lanes: 8, leafRadix: 8},
			{n: 45, lanes: 4, leafRadix: 15},
			{n: 48, lanes: 8, leafRadix: 8},
			{n: 50, lanes: 8, leafRadix: 10},
			{n: 54, lanes: 8, leafRadix: 9},
			{n: 60, lanes: 8, leafRadix: 15},
			{n: 64, lanes: 8, leafRadix: 8},
			{n: 75, lanes: 8, leafRadix: 15},
			{n: 80, lanes: 8, leafRadix: 8},
			{n: 96, lanes: 8, leafRadix: 8},
			{n: 128, lanes: 8, leafRadix: 16},
		},
		avogen.AVX512: {
			{n: 128, lanes: 16, leafRadix: 16},
			{n: 256, lanes: 16, leafRadix: 16},
		},
	}
)
