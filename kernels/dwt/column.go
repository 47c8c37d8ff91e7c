package dwt

import "image"

// runColumn transforms a level that is one column wide. It copies the column to scratch space as a row, transforms
// the row, and copies the result back. Horizontally there is nothing to lift, but the standard doubles the
// samples if the column's x coordinate is odd.
func (p *pass[T]) runColumn() {
	columnParity := p.image.Rect.Min.X & 1
	low := &p.low // the plane whose top receives the column's low band
	if columnParity == 1 {
		low = &p.bands // LL is empty, and the column's bands are HL and HH
	}
	row := columnAsRow(p.image.Rect)
	n := row.Dx()
	topParity := row.Min.X & 1
	lows := lowCount(n, topParity)
	scratch := p.transposed.take(2 * n)
	samples, coeffs := scratch[:n], scratch[n:]

	if p.dir == forward {
		p.image.readColumn(samples, 0)
		p.runRow(samples, coeffs, row)
		double(coeffs, coeffs, columnParity)
		low.writeColumn(coeffs[:lows], 0)
		p.bands.writeColumn(coeffs[lows:], lows)
		return
	}
	low.readColumn(coeffs[:lows], 0)
	p.bands.readColumn(coeffs[lows:], lows)
	undouble(coeffs, coeffs, columnParity)
	p.runRow(samples, coeffs, row)
	p.image.writeColumn(samples, 0)
}

// runRow does one level of the row r, which lies at y = 0. The forward transform reads samples and writes coeffs,
// low band first. The inverse does the reverse.
func (p *pass[T]) runRow(samples, coeffs []T, r image.Rectangle) {
	n := r.Dx()
	if n == 1 { // run would take a single sample for a column, and recurse
		parity := r.Min.X & 1
		if p.dir == forward {
			double(coeffs, samples, parity)
		} else {
			undouble(samples, coeffs, parity)
		}
		return
	}
	saved := p.decomposition
	p.decomposition = decomposition[T]{
		image: Plane[T]{Pix: samples, Stride: n, Rect: r},
		low:   Plane[T]{Pix: coeffs, Stride: n, Rect: halve(r)},
		bands: Plane[T]{Pix: coeffs, Stride: n, Rect: r},
	}
	p.run()
	p.decomposition = saved
}

// columnAsRow returns the row at y = 0 whose x coordinates are the y coordinates of column.
func columnAsRow(column image.Rectangle) image.Rectangle {
	return image.Rect(column.Min.Y, 0, column.Max.Y, 1)
}

// readColumn fills dst from the first column, starting at row top.
func (p Plane[T]) readColumn(dst []T, top int) {
	for i := range dst {
		dst[i] = p.Pix[(top+i)*p.Stride]
	}
}

// writeColumn copies src to the first column, starting at row top.
func (p Plane[T]) writeColumn(src []T, top int) {
	for i, v := range src {
		p.Pix[(top+i)*p.Stride] = v
	}
}
