package stream

import (
	"image"
	"math"
)

// A tagTree codes a number for each block of a grid (section B.10.2). Its first nodes are the blocks, row by row. Each
// higher node has the least of up to four below it, and is coded before them.
type tagTree []tagNode

type tagNode struct {
	parent int32 // 0 for the root
	value  int32 // only a writer has this
	least  int32 // the least value that the bits so far allow
	known  bool  // the bits so far say that the value is least
}

func newTagTree(size image.Point) tagTree {
	about := area(size)*4/3 + size.X + size.Y // nodes: each level has a quarter of those below, rounded up
	t := make(tagTree, 0, about)
	for area(size) > 1 {
		above := cover(size, image.Pt(2, 2))
		firstAbove := len(t) + area(size)
		for y := range size.Y {
			for x := range size.X {
				parent := firstAbove + (y/2)*above.X + x/2
				t = append(t, tagNode{parent: int32(parent)})
			}
		}
		size = above
	}
	return append(t, tagNode{})
}

// reset forgets the values, and all that has been written.
func (t tagTree) reset() {
	for i := range t {
		t[i] = tagNode{parent: t[i].parent, value: math.MaxInt32}
	}
}

// set gives a block its value.
func (t tagTree) set(i, value int) {
	for n := &t[i]; int32(value) < n.value; n = &t[n.parent] {
		n.value = int32(value)
		if n.parent == 0 {
			return
		}
	}
}

// write says what a node's value is, or else that it is at least a limit.
func (t tagTree) write(w *bitWriter, i, limit int) {
	n := &t[i]
	if n.known {
		return
	}
	if n.parent != 0 {
		t.write(w, int(n.parent), limit)
		n.least = max(n.least, t[n.parent].least)
	}
	for ; int(n.least) < limit; n.least++ {
		if n.least == n.value {
			w.writeBit(1)
			n.known = true
			return
		}
		w.writeBit(0)
	}
}

// read is the inverse of write. It returns the value, or else the limit.
func (t tagTree) read(r *bitReader, i, limit int) int {
	n := &t[i]
	if n.parent != 0 && !n.known {
		parent := t.read(r, int(n.parent), limit)
		n.least = max(n.least, int32(parent))
	}
	for !n.known && int(n.least) < limit {
		n.known = r.read(1) == 1
		if !n.known {
			n.least++
		}
	}
	return min(int(n.least), limit)
}
