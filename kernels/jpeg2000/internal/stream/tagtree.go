package stream

import (
	"image"
	"math"
)

// A tagTree codes a number for each block of a grid (ITU-T T.800, B.10.2). Its first nodes are the leaves, one for each
// block, row by row. Each higher node has the least value of up to four children, and is coded before them.
type tagTree []tagNode

// noParent marks the root. It cannot be mistaken for a real parent, since node 0 is a leaf.
const noParent = 0

// noValue is the value of a node that has not been set. It is above any limit.
const noValue = math.MaxInt32

type tagNode struct {
	parent int32 // an index in the tree, or noParent
	value  int32 // used only for writing: reset makes it noValue, and set lowers it
	least  int32 // the least value that the bits so far allow
	known  bool  // the bits so far say that the value equals least
}

// newTagTree returns the tree for a grid with the given number of blocks across and down.
func newTagTree(size image.Point) tagTree {
	// Each level has a quarter of the nodes below it, and 1 + 1/4 + 1/16 + ... is 4/3. Odd sides are rounded up,
	// for which the estimate adds a row and a column.
	roughNodes := area(size)*4/3 + size.X + size.Y
	t := make(tagTree, 0, roughNodes)
	for area(size) > 1 {
		above := cover(size, image.Pt(2, 2))
		firstAbove := len(t) + area(size)
		for y := range size.Y {
			for x := range size.X {
				parentX, parentY := x/2, y/2
				parent := firstAbove + parentY*above.X + parentX
				t = append(t, tagNode{parent: int32(parent)})
			}
		}
		size = above
	}
	return append(t, tagNode{parent: noParent})
}

// reset forgets the values, and all that has been written.
func (t tagTree) reset() {
	for i := range t {
		t[i] = tagNode{parent: t[i].parent, value: noValue}
	}
}

// set lowers node i and its ancestors to a value, if they are above it.
func (t tagTree) set(i, value int) {
	n := &t[i]
	if int32(value) >= n.value {
		return
	}
	n.value = int32(value)
	if n.parent != noParent {
		t.set(int(n.parent), value)
	}
}

// write codes the value of node i, or only the fact that the value is at least limit. It leaves out whatever earlier
// calls have coded.
func (t tagTree) write(w *bitWriter, i, limit int) {
	n := &t[i]
	if n.known {
		return
	}
	if n.parent != noParent {
		t.write(w, int(n.parent), limit)
		n.least = max(n.least, t[n.parent].least)
	}
	for !n.known && int(n.least) < limit {
		n.known = n.least == n.value
		w.writeFlag(n.known)
		if !n.known {
			n.least++
		}
	}
}

// read is the inverse of write. It returns the value of node i, or limit if the value is at least that.
func (t tagTree) read(r *bitReader, i, limit int) int {
	n := &t[i]
	if n.parent != noParent && !n.known {
		parentValue := t.read(r, int(n.parent), limit)
		n.least = max(n.least, int32(parentValue))
	}
	for !n.known && int(n.least) < limit {
		n.known = r.readFlag()
		if !n.known {
			n.least++
		}
	}
	return min(int(n.least), limit)
}
