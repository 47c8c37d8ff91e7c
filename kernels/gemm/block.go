package gemm

import "github.com/cellbench/cellbench/internal/simd"

// tiles gives, for each SIMD level, the size of the tile of C that the outer kernel holds in registers.
var tiles = [...]struct{ rows, cols int }{
	simd.Portable: {rows: portableRows, cols: portableCols},
	simd.AVX2:     {rows: 12, cols: 4},
	simd.AVX512:   {rows: 24, cols: 8},
}

// Block sizes, in elements.
const (
	lineElems   = 8        // a cache line
	narrowLanes = 4        // a 256-bit vector
	packedElems = 16 << 10 // a packed block of A, which must fit the L2 cache together with the next block
	packedDepth = 256      // the columns of a packed block; a strip of B this long stays in the L1 cache
	smallElems  = 16 << 10 // AB does not pack an A this small, unless B needs prefetching
	smallElemsB = 64 << 10 // a B this small needs no prefetching
	wholeElems  = 2 << 10  // an A this small is transposed whole
	innerElems  = 512      // a C this small is computed by inner products, if A is transposed
	raggedElems = 80       // replaces innerElems when the sums are short and do not fill whole vectors
	innerCols   = 3        // the most columns of B in a call of the inner kernel
	innerDepth  = 8 << 10  // the most rows of B in such a call, so that they stay in the L2 cache
	lowRows     = 4        // the most rows of C for the low kernel
	lowDepth    = 8        // the most terms for the low kernel; with more, the other kernels are faster
	thinDepth   = 8        // the columns of A read at once when B has few columns; halved if B is a vector
	thinElems   = 8 << 10  // the piece of C that is updated at once when B has few columns
)

// serial computes the product on the calling thread, by the method that suits its shape. No dimension may be zero.
func (p *product) serial() {
	p.rowsToColumns()
	m := p.c.Rows
	n := p.c.Cols
	k := p.b.Rows
	tile := tiles[p.level]
	// Packing A costs more than it saves if B is at most two of the inner kernel's strips wide, or four strips if
	// the sums are short.
	fewColumns := n <= 2*innerCols || (k <= narrowLanes && n <= 4*innerCols)
	// So few rows would leave most of the outer kernel's vectors unused, while long sums fill the inner kernel's.
	fewRows := k > lineElems && m <= 2*innerCols
	smallC := m*n <= innerElems
	if k < 2*lineElems && k != lineElems { // much of the inner kernel's time would go on a partial vector
		smallC = m*n <= raggedElems
	}
	switch {
	case p.trans && (fewColumns || fewRows || smallC):
		p.innerProducts()
	case p.trans && m*k <= wholeElems && n*k <= smallElemsB:
		p.transposedWhole()
	case p.trans:
		p.packed()
	case m*k <= smallElems && n*k <= smallElemsB:
		p.unpacked(m, k)
	case m < tile.rows && p.a.Stride <= 2*tile.rows: // A already has nearly the packed layout
		p.unpacked(m, smallElems/m)
	case n <= tile.cols: // each element of A is used by one strip, so packing cannot pay
		tilesDown := thinElems / n / tile.rows
		depth := thinDepth
		if n == 1 {
			depth = thinDepth / 2
		}
		p.unpacked(tilesDown*tile.rows, depth)
	default:
		p.packed()
	}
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
	if isRow(p.c) && p.c.Cols > 1 && (p.trans || p.b.Rows == 1) { // Cᵀ = BᵀA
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

// rowsWanted returns how many rows of C, from the top, must be computed in the columns before endColumn.
func (p *product) rowsWanted(endColumn int) int {
	if p.upperOnly {
		return min(p.c.Rows, endColumn)
	}
	return p.c.Rows
}

// innerProducts computes AᵀB with the inner kernel, reading A and B in place. It suits products that use each
// element too few times for packing to be worthwhile.
func (p *product) innerProducts() {
	a := p.a
	b := p.b
	c := p.c
	var s strip
	s.lda = a.Stride
	s.ldb = b.Stride
	s.ldc = c.Stride
	for k0 := 0; k0 < b.Rows; k0 += innerDepth {
		s.a = a.Data[k0:]
		s.k = min(innerDepth, b.Rows-k0)
		s.add = k0 > 0
		for j := 0; j < c.Cols; j += innerCols {
			s.b = b.Data[k0+j*b.Stride:]
			s.c = c.Data[j*c.Stride:]
			s.n = min(innerCols, c.Cols-j)
			s.m = p.rowsWanted(j + s.n)
			inner(p.level, &s)
		}
	}
}

// unpacked computes AB with the outer kernel, reading A in place, in blocks of mc rows and kc columns.
func (p *product) unpacked(mc, kc int) {
	a := p.a
	b := p.b
	c := p.c
	tile := tiles[p.level]
	var s strip
	s.lda = a.Stride
	s.ldb = b.Stride
	s.ldc = c.Stride
	s.tileStep = tile.rows
	parkCursor(&s.nextA, a.Data)
	parkCursor(&s.nextB, b.Data)
	for i := 0; i < c.Rows; i += mc {
		for k0 := 0; k0 < b.Rows; k0 += kc {
			s.a = a.Data[i+k0*a.Stride:]
			s.k = min(kc, b.Rows-k0)
			s.add = k0 > 0
			for j := 0; j < c.Cols; j += tile.cols {
				s.b = b.Data[k0+j*b.Stride:]
				s.c = c.Data[i+j*c.Stride:]
				s.n = min(tile.cols, c.Cols-j)
				s.m = min(mc, p.rowsWanted(j+s.n)-i)
				if s.m > 0 {
					outer(p.level, &s)
				}
			}
		}
	}
}

// transposedWhole computes AᵀB from a transposed copy of all of A. For a small A, that is quicker than packing
// blocks.
func (p *product) transposedWhole() {
	m, k := p.c.Rows, p.b.Rows
	stride := roundUp(m, lineElems)
	buf := spareMemory.Get(stride * k)
	a := Matrix{Rows: m, Cols: k, Stride: stride, Data: *buf}
	transposeInto(p.level, &a, p.a)
	untransposed := product{c: p.c, a: &a, b: p.b, level: p.level, upperOnly: p.upperOnly}
	untransposed.unpacked(m, k)
	spareMemory.Put(buf)
}

// roundUp returns the least multiple of unit that is at least n.
func roundUp(n, unit int) int { return pieces(n, unit) * unit }

// pieces returns the number of pieces of the given size that cover n.
func pieces(n, size int) int { return (n + size - 1) / size }

// evenly returns a block size that cuts n into nearly equal blocks. The size is a multiple of unit, and exceeds
// limit only through being rounded up to that multiple.
func evenly(n, limit, unit int) int {
	blocks := pieces(n, limit)
	return roundUp(pieces(n, blocks), unit)
}
