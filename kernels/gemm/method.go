package gemm

// serial computes the product on the calling thread, by the method that suits its shape. No dimension may be zero.
// C is m×n, and a sum has k terms. The limits are in sizes.go.
func (p *product) serial() {
	p.rowsToColumns()
	m := p.c.Rows
	n := p.c.Cols
	k := p.b.Rows
	tile := tiles[p.level]
	smallB := n*k <= smallElemsB
	// Packing an A that is less than one tile high would only bring its columns to tile.rows apart. If they are at most
	// twice that far apart already, A is read in place. The factor of two is a choice.
	nearlyPacked := m < tile.rows && p.a.Stride <= 2*tile.rows
	switch {
	case p.trans && suitsInner(m, n, k):
		p.innerProducts()
	case p.trans && m*k <= wholeElems && smallB:
		p.transposedWhole()
	case p.trans:
		p.packed()
	case m*k <= smallElems && smallB:
		p.unpacked(m, k)
	case nearlyPacked:
		depth := smallElems / m // so that each block of A is small
		p.unpacked(m, depth)
	case n <= tile.cols: // each element of A is used by one strip, so packing cannot pay
		mostRows := thinElems / n
		rows := mostRows - mostRows%tile.rows // whole tiles
		depth := thinDepth
		if n == 1 {
			depth = thinDepth / 2
		}
		p.unpacked(rows, depth)
	default:
		p.packed()
	}
}

// suitsInner reports whether the inner kernel is the quicker one for AᵀB, where C is m×n and a sum has k terms.
func suitsInner(m, n, k int) bool {
	// Packing A costs more than it saves if B is at most two of the inner kernel's strips wide, or four strips if
	// the sums are short.
	fewColumns := n <= 2*innerCols || (k <= narrowLanes && n <= 4*innerCols)
	// So few rows would leave most of the outer kernel's vectors unused, while long sums fill the inner kernel's.
	fewRows := m <= innerMostRows
	longSums := k > wideLanes
	// With ragged sums, much of the inner kernel's time would go on a partial vector. longSums and ragged assume the
	// widest vectors, and serve for every width.
	ragged := k < 2*wideLanes && k%wideLanes != 0
	mostElems := innerElems
	if ragged {
		mostElems = raggedElems
	}
	smallC := m*n <= mostElems
	return fewColumns || (fewRows && longSums) || smallC
}

// rowsToColumns rewrites a product whose A or C is a single contiguous row as an equivalent product that views the
// same data as a column. The kernels vectorise along columns only.
func (p *product) rowsToColumns() {
	isRow := func(m *Matrix) bool { return m.Rows == 1 && m.Stride == 1 }
	toColumn := func(m *Matrix) {
		m.Rows = m.Cols
		m.Stride = m.Cols
		m.Cols = 1
	}
	if !p.trans && isRow(p.a) && p.a.Cols > 1 { // AB = (Aᵀ)ᵀB
		toColumn(p.a)
		p.trans = true
	}
	// If C is a row and a sum has one term, then A is 1×1, and AB equals AᵀB.
	isTransposed := p.trans || p.b.Rows == 1
	if isTransposed && isRow(p.c) && p.c.Cols > 1 { // Cᵀ = BᵀA
		toColumn(p.c)
		p.a, p.b = p.b, p.a
		p.upperOnly = false // a row lies wholly in the upper triangle, but a column does not
		p.trans = true
	}
	if p.trans && isRow(p.a) { // Aᵀ is a column
		toColumn(p.a)
		p.trans = false
	}
}
