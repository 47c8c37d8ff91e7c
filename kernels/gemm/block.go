package gemm

import (
	"github.com/cellbench/cellbench/internal/simd"
)

// tiles is the piece of C that each level's outer kernel holds in registers.
var tiles = [...]struct{ rows, cols int }{
	simd.Portable: {rows: 3, cols: 2},
	simd.AVX2:     {rows: 12, cols: 4},
	simd.AVX512:   {rows: 24, cols: 8},
}

// Block sizes, in elements.
const (
	lineElems   = 8        // a cache line
	narrowLanes = 4        // a 256-bit vector
	packedElems = 16 << 10 // a packed block of A, which shares L2 with the next one
	packedDepth = 256      // its columns: a strip of B this long stays in L1
	smallElems  = 16 << 10 // an A this small is read where it lies, unless B needs prefetching
	smallElemsB = 64 << 10 // a B this small needs no prefetching
	wholeElems  = 2 << 10  // an A this small is transposed whole
	innerElems  = 512      // a C this small is computed by inner products, if A is transposed
	raggedElems = 80       // the same, for short sums that do not fill whole vectors
	innerCols   = 3        // columns of B that the inner kernel takes
	innerDepth  = 8 << 10  // rows of B that it keeps in L2
	lowRows     = 4        // of a C that the low kernel takes whole
	lowDepth    = 8        // its terms, beyond which the others repay their setup
	thinDepth   = 8        // columns of A streamed at once when B is thin; half as many for a vector
	thinElems   = 8 << 10  // the piece of C that they add to
)

// serial computes a product with no empty dimension on this thread.
func (p *product) serial() {
	p.rephrase()
	m := p.c.Rows
	n := p.c.Cols
	k := p.b.Rows
	tile := tiles[p.level]
	// Packing does not repay itself for two of the inner kernel's strips, or for four if the sums are short.
	fewColumns := n <= 2*innerCols || (k <= narrowLanes && n <= 4*innerCols)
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
	case m < tile.rows && p.a.Stride <= 2*tile.rows: // A is nearly packed as it lies
		p.unpacked(m, smallElems/m)
	case n <= tile.cols: // each element of A is used by one strip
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

// rephrase turns a product whose A or C is a single row without gaps into an
// equal one on the same data as a column, which the kernels can vectorise.
func (p *product) rephrase() {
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
		p.upperOnly = false
		p.trans = true
	}
	if p.trans && isRow(p.a) { // Aᵀ is a column
		toColumn(p.a)
		p.trans = false
	}
}

// rowsWanted returns how many rows of C are wanted in the columns before the given one.
func (p *product) rowsWanted(endColumn int) int {
	if p.upperOnly {
		return min(p.c.Rows, endColumn)
	}
	return p.c.Rows
}

// innerProducts computes AᵀB from the columns as they lie. It suits products
// that use each element too few times to repay packing.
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

// unpacked computes AB from A as it lies, in blocks of mc rows and kc columns.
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

// transposedWhole computes AᵀB from a transposed copy of A, which takes less setting up than blocks.
func (p *product) transposedWhole() {
	m, k := p.c.Rows, p.b.Rows
	stride := roundUp(m, lineElems)
	buf := spareMemory.Get(stride * k)
	a := Matrix{Rows: m, Cols: k, Stride: stride, Data: *buf}
	transposeInto(p.level, &a, p.a)
	plain := product{c: p.c, a: &a, b: p.b, level: p.level, upperOnly: p.upperOnly}
	plain.unpacked(m, k)
	spareMemory.Put(buf)
}

func roundUp(n, unit int) int { return pieces(n, unit) * unit }

// pieces is how many pieces of the given size cover n.
func pieces(n, size int) int { return (n + size - 1) / size }

// evenly returns the multiple of unit, near limit or below it, that cuts n into
// blocks of nearly one size.
func evenly(n, limit, unit int) int {
	blocks := pieces(n, limit)
	return roundUp(pieces(n, blocks), unit)
}
