package gemm

import "unsafe"

// prefetchDepth is the terms that the outer kernel adds to a whole tile between prefetches.
const prefetchDepth = 4

// A block is the part of A behind some rows of C and some terms of their sums.
type block struct{ row, term int } // the first of each

// packed copies one block of A at a time into tile order, and runs all of B past
// it. Meanwhile the kernel prefetches the next block of A and the next strip of
// B, so memory and arithmetic overlap even when each block is used only briefly.
func (p *product) packed() {
	m, k := p.c.Rows, p.b.Rows
	tile := tiles[p.level]
	mc, kc := p.blockSize()
	buf := spareMemory.Get(mc * kc)
	defer spareMemory.Put(buf)

	s := strip{a: *buf, lda: tile.rows, ldb: p.b.Stride, ldc: p.c.Stride}
	var at block
	for at.row < m {
		next := block{row: at.row, term: at.term + kc}
		if next.term >= k {
			next = block{row: min(at.row+mc, m)}
		}
		pack(p.level, s.a, p.partOfA(at, mc, kc), p.trans)
		s.m = min(mc, m-at.row)
		s.k = min(kc, k-at.term)
		s.add = at.term > 0
		s.tileStep = tile.rows * s.k
		nextA := p.partOfA(next, mc, kc)
		if p.upperOnly && p.c.Cols <= mc {
			p.runTriangle(&s, at, nextA)
		} else {
			p.runStrips(&s, at, nextA, p.b.Data[next.term:])
		}
		at = next
	}
}

// blockSize returns the rows of C, and the terms of their sums, that a packed block covers.
func (p *product) blockSize() (mc, kc int) {
	m, k := p.c.Rows, p.b.Rows
	tile := tiles[p.level]
	kc = evenly(k, packedDepth, lineElems)
	rows := roundUp(m, tile.rows)
	if rows*kc > packedElems && rows*kc <= 2*packedElems {
		kc = evenly(k, packedElems/rows, lineElems) // one block of rows reads B only once
	}
	return evenly(m, packedElems/kc, tile.rows), kc
}

// partOfA returns the view of a block, of up to mc rows of C and kc terms.
func (p *product) partOfA(at block, mc, kc int) Matrix {
	endRow := min(at.row+mc, p.c.Rows)
	endTerm := min(at.term+kc, p.b.Rows)
	if p.trans {
		return p.a.Slice(at.term, endTerm, at.row, endRow)
	}
	return p.a.Slice(at.row, endRow, at.term, endTerm)
}

// runStrips multiplies the block that s holds by each strip of B in turn. The next
// block will need nextA, which may be empty, and B from nextB on.
func (p *product) runStrips(s *strip, at block, nextA Matrix, nextB []float64) {
	b, c := p.b, p.c
	tile := tiles[p.level]
	rows := s.m
	share := pieces(nextA.Cols, pieces(c.Cols, tile.cols)) // columns of nextA that each strip prefetches
	wholeTiles := rows / tile.rows
	prefetches := max(wholeTiles*(s.k/prefetchDepth), 1) // in a strip, for each cursor
	stepA := shapeCursor(&s.nextA, nextA.Rows, nextA.Stride, share, prefetches)
	stepB := shapeCursor(&s.nextB, s.k, b.Stride, tile.cols, prefetches)

	prefetched := 0 // columns of nextA
	for j := 0; j < c.Cols; j += tile.cols {
		s.n = min(tile.cols, c.Cols-j)
		s.m = min(rows, p.rowsWanted(j+s.n)-at.row)
		if s.m <= 0 {
			continue
		}
		s.b = b.Data[at.term+j*b.Stride:]
		s.c = c.Data[at.row+j*c.Stride:]
		if nextA.Data != nil && prefetched < nextA.Cols {
			startCursor(&s.nextA, nextA.Data[prefetched*nextA.Stride:], stepA)
		} else {
			parkCursor(&s.nextA, s.a)
		}
		prefetched += share
		if j+tile.cols < c.Cols {
			startCursor(&s.nextB, s.b[tile.cols*b.Stride:], stepB)
		} else {
			startCursor(&s.nextB, nextB, stepB)
		}
		outer(p.level, s)
	}
}

// runTriangle is runStrips for a C that is one block on the diagonal of AᵀA. Its few
// whole tiles leave little time to prefetch, but B is the same data as A, so both cursors share nextA.
func (p *product) runTriangle(s *strip, at block, nextA Matrix) {
	b, c := p.b, p.c
	tile := tiles[p.level]
	rows := s.m
	linesPerColumn := nextA.Rows/lineElems + 1
	prefetched := 0 // columns of nextA
	for j := 0; j < c.Cols; j += tile.cols {
		s.n = min(tile.cols, c.Cols-j)
		s.m = min(rows, j+s.n-at.row)
		if s.m <= 0 {
			continue
		}
		s.b = b.Data[at.term+j*b.Stride:]
		s.c = c.Data[at.row+j*c.Stride:]
		wholeTiles := s.m / tile.rows
		prefetches := wholeTiles * (s.k / prefetchDepth)
		share := prefetches / linesPerColumn // columns of nextA for each cursor
		for _, ahead := range [...]*cursor{&s.nextA, &s.nextB} {
			if nextA.Data != nil && prefetched < nextA.Cols && share > 0 {
				step := shapeCursor(ahead, nextA.Rows, nextA.Stride, share, prefetches)
				startCursor(ahead, nextA.Data[prefetched*nextA.Stride:], step)
			} else {
				parkCursor(ahead, s.a)
			}
			prefetched += share
		}
		outer(p.level, s)
	}
}

// A cursor walks down the columns of a block for the kernel to prefetch. It
// holds bare addresses, in bytes, since it may run past the end of the matrix.
type cursor = struct {
	at, end     uintptr // the next address, and the end of its column
	step        uintptr // from one prefetch to the next
	run, stride uintptr // the length of a column, and from its start to that of the next
}

// shapeCursor gives c the length and the stride of a block's columns, in elements. It
// returns the step, in bytes, that covers so many columns in so many prefetches.
func shapeCursor(c *cursor, rows, stride, cols, prefetches int) (step int) {
	const elemBytes = 8
	const lineBytes = elemBytes * lineElems
	run := rows*elemBytes + lineBytes/2 // a column seldom starts on a line
	c.run = uintptr(run)
	c.stride = uintptr(stride * elemBytes)
	return min(run*cols/prefetches+1, lineBytes)
}

// startCursor puts c at the start of a block.
func startCursor(c *cursor, block []float64, step int) {
	c.at = uintptr(unsafe.Pointer(unsafe.SliceData(block)))
	c.end = c.at + c.run
	c.step = uintptr(step)
}

// parkCursor keeps c on data that are in use, for a kernel that has nothing to prefetch.
func parkCursor(c *cursor, inUse []float64) { startCursor(c, inUse, 0) }
