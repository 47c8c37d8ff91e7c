package gemm

import "github.com/cellbench/cellbench/internal/round"

// prefetchDepth is the number of terms that the outer kernel adds to a whole tile between prefetches. It must
// equal the generator's prefetchDepth.
const prefetchDepth = 4

// A block locates a part of A, by the first row of C that the part contributes to and the first term of that row's
// sums.
type block struct{ row, term int }

// packed computes the product one block of A at a time: it copies the block into tile order, and multiplies the
// copy by every strip of B. Meanwhile the kernel prefetches the next block of A and the next strip of B, so memory
// access and arithmetic overlap even when each block is used only briefly.
func (p *product) packed() {
	m, k := p.c.Rows, p.b.Rows
	tile := tiles[p.level]
	mc, kc := p.blockSize()
	buf := spareMemory.Get(mc * kc)
	defer spareMemory.Put(buf)

	isOneTriangle := p.upperOnly && p.c.Cols <= mc
	s := strip{a: *buf, lda: tile.rows, ldb: p.b.Stride, ldc: p.c.Stride}
	var at block
	for at.row < m {
		next := block{row: at.row, term: at.term + kc}
		if next.term >= k {
			next = block{row: min(at.row+mc, m), term: 0} // after the last block, an empty one
		}
		thisA := p.partOfA(at, mc, kc)
		pack(p.level, s.a, thisA, p.trans)
		rows := min(mc, m-at.row)
		s.k = min(kc, k-at.term)
		s.add = at.term > 0
		s.tileStep = tile.rows * s.k
		nextA := p.partOfA(next, mc, kc)
		if isOneTriangle {
			p.runTriangle(&s, at, rows, nextA)
		} else {
			p.runStrips(&s, at, rows, nextA, p.b.Data[next.term:])
		}
		at = next
	}
}

// blockSize returns the size of a packed block: it covers mc rows of C, and kc terms of their sums.
func (p *product) blockSize() (mc, kc int) {
	m, k := p.c.Rows, p.b.Rows
	tile := tiles[p.level]
	kc = evenly(k, packedDepth, lineElems)
	rows := round.Up(m, tile.rows)
	// With all the rows in one block, B is read only once. To achieve that, the block may give up half of its terms.
	fits := rows*kc <= packedElems
	fitsWithHalfTheTerms := rows*kc <= 2*packedElems
	if !fits && fitsWithHalfTheTerms {
		kc = evenly(k, packedElems/rows, lineElems)
	}
	mc = evenly(m, packedElems/kc, tile.rows)
	return mc, kc
}

// partOfA returns the view of A for the block that starts at the given place, and covers up to mc rows of C and kc
// terms.
func (p *product) partOfA(at block, mc, kc int) Matrix {
	endRow := min(at.row+mc, p.c.Rows)
	endTerm := min(at.term+kc, p.b.Rows)
	if p.trans {
		return p.a.Slice(at.term, endTerm, at.row, endRow)
	}
	return p.a.Slice(at.row, endRow, at.term, endTerm)
}

// selectStrip points s at the strips of B and C that start at column j, for the block of A that starts at the given
// place and covers the given number of C's rows. It returns false if only C's upper triangle is wanted, and this part
// of C lies wholly below the diagonal.
func (p *product) selectStrip(s *strip, at block, rows, j int) (wanted bool) {
	s.n = min(tiles[p.level].cols, p.c.Cols-j)
	s.m = min(rows, p.rowsWanted(j+s.n)-at.row)
	s.b = p.b.Data[at.term+j*p.b.Stride:]
	s.c = p.c.Data[at.row+j*p.c.Stride:]
	return s.m > 0
}

// prefetchCount returns how many times the outer kernel prefetches for each cursor, in a strip of the given rows and
// terms. It prefetches only during whole tiles.
func prefetchCount(rows, terms, tileRows int) int {
	wholeTiles := rows / tileRows
	prefetchesPerTile := terms / prefetchDepth
	return wholeTiles * prefetchesPerTile
}

// hasDataFrom reports whether m has any element in column j or later. A view with no rows still has columns, but its
// Data is nil.
func (m *Matrix) hasDataFrom(j int) bool { return m.Data != nil && j < m.Cols }

// runStrips multiplies the packed block in s, which covers the given number of C's rows, by each strip of B in turn. It
// prefetches for the next block, which will read nextA (empty after the last block) and B from nextB on.
func (p *product) runStrips(s *strip, at block, rows int, nextA Matrix, nextB []float64) {
	b, c := p.b, p.c
	tile := tiles[p.level]
	strips := round.Pieces(c.Cols, tile.cols)
	share := round.Pieces(nextA.Cols, strips) // columns of nextA that each strip prefetches
	prefetches := max(prefetchCount(rows, s.k, tile.rows), 1)
	stepA := shapeCursor(&s.nextA, nextA.Rows, nextA.Stride, share, prefetches)
	stepB := shapeCursor(&s.nextB, s.k, b.Stride, tile.cols, prefetches)

	prefetched := 0 // columns of nextA
	for j := 0; j < c.Cols; j += tile.cols {
		wanted := p.selectStrip(s, at, rows, j)
		if !wanted {
			continue
		}
		if nextA.hasDataFrom(prefetched) {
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

// runTriangle replaces runStrips when only C's upper triangle is wanted, and it lies within one block's rows. The
// kernel prefetches only during whole tiles, and a triangle has few of them. But on the diagonal of AᵀA, B is the
// same data as A and needs no prefetching of its own. So both cursors work on nextA, which is the part of A that the
// next block will read (empty after the last block).
func (p *product) runTriangle(s *strip, at block, rows int, nextA Matrix) {
	c := p.c
	tile := tiles[p.level]
	linesPerColumn := nextA.Rows/lineElems + 1 // a column may start or end within a line
	prefetched := 0                            // columns of nextA
	for j := 0; j < c.Cols; j += tile.cols {
		wanted := p.selectStrip(s, at, rows, j)
		if !wanted {
			continue
		}
		prefetches := prefetchCount(s.m, s.k, tile.rows)
		share := prefetches / linesPerColumn // columns of nextA for each cursor
		for _, ahead := range [...]*cursor{&s.nextA, &s.nextB} {
			if nextA.hasDataFrom(prefetched) && share > 0 {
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
