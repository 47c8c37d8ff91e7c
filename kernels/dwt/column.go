package dwt

import "image"

// column transforms a level that is one column wide. It copies the column to scratch space as a row, transforms the
// row, and copies the result back. Horizontally there is nothing to lift, but an odd column is doubled.
//
// It restores p.bands, which all the levels share, but not p.image, p.low or p.stream, which runLevels sets for each
// level.
func (p *pass[T]) column() {
	samples := p.image
	low := p.low
	bands := p.bands
	defer func() { p.bands = bands }()
	columnParity := samples.Rect.Min.X & 1
	if columnParity == 1 {
		low = bands // the column is all high band, and LL is empty
	}
	r := image.Rect(samples.Rect.Min.Y, 0, samples.Rect.Max.Y, 1) // the row
	firstParity := r.Min.X & 1
	n := r.Dx()
	lows := halve(r).Dx() // the number of low-band coefficients
	mem := p.transposed.take(2 * n)
	row, coeffs := mem[:n], mem[n:]
	p.image = Plane[T]{Pix: row, Stride: n, Rect: r}
	p.bands = Plane[T]{Pix: coeffs, Stride: n, Rect: r}
	p.low = Plane[T]{Pix: coeffs, Stride: n, Rect: halve(r)}
	p.stream = false

	if p.dir == forward {
		samples.readColumn(row, 0)
		if n > 1 {
			p.run()
		} else {
			double(coeffs, row, firstParity)
		}
		double(coeffs, coeffs, columnParity)
		low.writeColumn(coeffs[:lows], 0)
		bands.writeColumn(coeffs[lows:], lows)
		return
	}
	low.readColumn(coeffs[:lows], 0)
	bands.readColumn(coeffs[lows:], lows)
	undouble(coeffs, coeffs, columnParity)
	if n > 1 {
		p.run()
	} else {
		undouble(row, coeffs, firstParity)
	}
	samples.writeColumn(row, 0)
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
