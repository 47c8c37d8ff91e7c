package gemm

import (
	"unsafe"

	"github.com/cellbench/cellbench/internal/simd"
)

// tiles is the piece of C that each level's outer kernel holds in registers.
var tiles = [...]struct{ rows, cols int }{simd.Portable: {3, 2}, simd.AVX2: {12, 4}, simd.AVX512: {24, 8}}

// Block sizes, in elements.
const (
	lineElems   = 8        // a cache line
	packedElems = 16 << 10 // a packed block of A, which shares L2 with the next one
	packedDepth = 256      // its columns: a strip of B this long stays in L1
	smallElems  = 16 << 10 // an A this small is read where it lies, unless B needs prefetching
	smallElemsB = 64 << 10 // a B this small needs no prefetching
	wholeElems  = 2 << 10  // an A this small is transposed whole
	innerElems  = 512      // a C this small is computed by inner products, if A is transposed
	touchDepth  = 4        // terms that the outer kernel adds between prefetches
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
	fewColumns := n <= 2*innerCols || (k <= lineElems/2 && n <= 4*innerCols)
	fewRows := k > lineElems && m <= 2*innerCols
	switch {
	case p.trans && (fewColumns || fewRows || m*n <= innerElems):
		p.innerProducts()
	case p.trans && m*k <= wholeElems && n*k <= smallElemsB:
		p.transposedWhole()
	case p.trans:
		p.packed()
	case m*k <= smallElems && n*k <= smallElemsB:
		p.unpacked(m, k)
	case m < tile.rows && p.a.Stride <= 2*tile.rows:
		p.unpacked(m, smallElems/m)
	case n <= tile.cols:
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
	if !p.trans && isRow(p.a) && p.a.Cols > 1 {
		toColumn(p.a)
		p.trans = true
	}
	if isRow(p.c) && p.c.Cols > 1 && (p.trans || p.b.Rows == 1) { // Cᵀ = BᵀA
		toColumn(p.c)
		p.a, p.b = p.b, p.a
		p.upperOnly = false
		p.trans = true
	}
	if p.trans && isRow(p.a) {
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

// unpacked computes AB from A as it lies, in blocks of mc×kc.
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
	aim(&s.nextA, a.Data, 0)
	aim(&s.nextB, b.Data, 0)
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

// packed copies one block of A at a time into tile order, and runs all of B past
// it. Meanwhile the kernel prefetches the next block of A and the next strip of
// B, so memory and arithmetic overlap even when each block is used only briefly.
func (p *product) packed() {
	b, c := p.b, p.c
	m := c.Rows
	n := c.Cols
	k := b.Rows
	tile := tiles[p.level]
	kc := evenly(k, packedDepth, lineElems)
	rows := roundUp(m, tile.rows)
	if rows*kc > packedElems && rows*kc <= 2*packedElems {
		kc = evenly(k, packedElems/rows, lineElems) // one block of rows reads B only once
	}
	mc := evenly(m, packedElems/kc, tile.rows)
	buf := spareMemory.Get(mc * kc)
	defer spareMemory.Put(buf)

	s := strip{a: *buf, lda: tile.rows, ldb: b.Stride, ldc: c.Stride}
	strips := (n + tile.cols - 1) / tile.cols
	for i := 0; i < m; i += mc {
		for k0 := 0; k0 < k; k0 += kc {
			s.m = min(mc, m-i)
			s.k = min(kc, k-k0)
			s.add = k0 > 0
			s.tileStep = tile.rows * s.k
			pack(p.level, s.a, p.blockOfA(i, k0, mc, kc), p.trans)

			nextI, nextK := i, k0+kc
			if nextK >= k {
				nextI, nextK = i+mc, 0
			}
			nextA := p.blockOfA(min(nextI, m), nextK, mc, kc)
			share := (nextA.Cols + strips - 1) / strips       // columns of it that each strip prefetches
			touches := max(s.m/tile.rows*(s.k/touchDepth), 1) // prefetches in a strip, for each cursor
			stepA := pace(&s.nextA, nextA.Rows, share, nextA.Stride, touches)
			stepB := pace(&s.nextB, s.k, tile.cols, b.Stride, touches)
			for j, ahead := 0, 0; j < n; j, ahead = j+tile.cols, ahead+share {
				s.b = b.Data[k0+j*b.Stride:]
				s.c = c.Data[i+j*c.Stride:]
				s.n = min(tile.cols, n-j)
				s.m = min(mc, p.rowsWanted(j+s.n)-i)
				if s.m <= 0 {
					continue
				}
				if nextA.Data != nil && ahead < nextA.Cols {
					aim(&s.nextA, nextA.Data[ahead*nextA.Stride:], stepA)
				} else {
					aim(&s.nextA, s.a, 0)
				}
				if j+tile.cols < n {
					aim(&s.nextB, s.b[tile.cols*b.Stride:], stepB)
				} else {
					aim(&s.nextB, b.Data[nextK:], stepB)
				}
				outer(p.level, &s)
			}
		}
	}
}

// blockOfA returns the part of A behind up to mc rows of C from row i, and up to
// kc terms from term k0.
func (p *product) blockOfA(i, k0, mc, kc int) Matrix {
	i1, k1 := min(i+mc, p.c.Rows), min(k0+kc, p.b.Rows)
	if p.trans {
		return p.a.Slice(k0, k1, i, i1)
	}
	return p.a.Slice(i, i1, k0, k1)
}

// evenly returns the multiple of unit, near limit or below it, that cuts n into
// blocks of nearly one size.
func evenly(n, limit, unit int) int {
	blocks := (n + limit - 1) / limit
	return roundUp((n+blocks-1)/blocks, unit)
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// A cursor walks down the columns of a block for the kernel to prefetch. It
// holds bare addresses, in bytes, since it may run past the end of the matrix.
type cursor = struct {
	at, end     uintptr // the next address, and the end of its column
	step        uintptr // from one prefetch to the next
	run, stride uintptr // the length of a column, and from its start to that of the next
}

// pace shapes c for a rows×cols block, and returns the step that covers the
// block in so many touches.
func pace(c *cursor, rows, cols, stride, touches int) (step int) {
	const elem, line = 8, 8 * lineElems
	run := rows*elem + line/2 // a column seldom starts on a line
	c.run = uintptr(run)
	c.stride = uintptr(stride * elem)
	return min(run*cols/touches+1, line)
}

// aim starts c at a block. With a step of zero it stays there.
func aim(c *cursor, block []float64, step int) {
	c.at = uintptr(unsafe.Pointer(unsafe.SliceData(block)))
	c.end = c.at + c.run
	c.step = uintptr(step)
}
