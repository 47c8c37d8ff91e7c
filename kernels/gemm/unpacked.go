package gemm

import "github.com/cellbench/cellbench/internal/round"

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

// unpacked computes AB with the outer kernel, reading A in place, in blocks of mc rows and kc columns. It prefetches
// nothing from A or B.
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
				if s.m > 0 { // otherwise the block is below the diagonal, and only the upper triangle is wanted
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
	stride := round.Up(m, lineElems) // each column is a whole number of cache lines
	buf := spareMemory.Get(stride * k)
	a := Matrix{Rows: m, Cols: k, Stride: stride, Data: *buf}
	transposeInto(p.level, &a, p.a)
	untransposed := product{c: p.c, a: &a, b: p.b, level: p.level, upperOnly: p.upperOnly}
	untransposed.unpacked(m, k)
	spareMemory.Put(buf)
}
