package gemm

import "unsafe"

// sameOperands reports whether A and B are the same view. It assumes that they have the same number of rows.
func (p *product) sameOperands() bool {
	sameStart := unsafe.SliceData(p.a.Data) == unsafe.SliceData(p.b.Data)
	return sameStart && p.a.Cols == p.b.Cols && p.a.Stride == p.b.Stride
}

// symmetric computes C = AᵀA, one panel of rows at a time. It computes only the part of a panel from the diagonal
// rightwards, and copies that part across the diagonal while it is still in the cache.
func (p *product) symmetric(threads int) {
	// Taller panels read the rest of A fewer times, but a panel should pack as one block.
	const (
		unit      = 24                      // a multiple of every SIMD level's tile height
		halfDepth = packedDepth / 2         // blockSize may halve a block's depth to fit all its rows
		blockRows = packedElems / halfDepth // the rows that fit one block at that depth
		mostRows  = blockRows / unit * unit // blockRows, rounded down to a multiple of unit
	)
	n, k := p.c.Rows, p.a.Rows
	if n <= mostRows {
		p.upperOnly = true
		p.general(threads)
		mirror(p.c)
		return
	}
	height := evenly(n, mostRows, unit)
	for top := 0; top < n; top += height {
		bottom := min(top+height, n)
		c := p.c.Slice(top, bottom, top, n)
		a := p.a.Slice(0, k, top, bottom)
		b := p.a.Slice(0, k, top, n)
		panel := product{c: &c, a: &a, b: &b, trans: true, level: p.level, upperOnly: true}
		panel.general(threads)

		diagonal := p.c.Slice(top, bottom, top, bottom)
		mirror(&diagonal)
		below := p.c.Slice(bottom, n, top, bottom)
		beside := p.c.Slice(top, bottom, bottom, n)
		transposeInto(p.level, &below, &beside)
	}
}

// mirror copies the upper triangle of the square matrix c to the lower triangle.
func mirror(c *Matrix) {
	for j := range c.Cols {
		aboveDiagonal := c.Col(j)[:j]
		for i, v := range aboveDiagonal {
			c.Data[j+i*c.Stride] = v
		}
	}
}
