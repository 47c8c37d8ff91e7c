package dwt

import "image"

// column transforms an image one column wide, by turning it into a row.
func (p *pass[T]) column() {
	samples := p.image
	low := p.low
	bands := p.bands
	r := samples.Rect
	defer func() { p.bands = bands }()
	odd := r.Min.X & 1
	if odd == 1 {
		low = bands // the column is all high band, and LL is empty
	}
	r = image.Rect(r.Min.Y, 0, r.Max.Y, 1)
	n := r.Dx()
	lows := halve(r).Dx()
	mem := p.turned.take(2 * n)
	row, coeffs := mem[:n], mem[n:]
	p.image = Plane[T]{row, n, r}
	p.bands = Plane[T]{coeffs, n, r}
	p.low = Plane[T]{coeffs, n, halve(r)}
	p.stream = false

	if p.dir == forward {
		samples.readColumn(row, 0)
		if n > 1 {
			p.run()
		} else {
			double(coeffs, row, r.Min.X&1)
		}
		double(coeffs, coeffs, odd)
		low.writeColumn(coeffs[:lows], 0)
		bands.writeColumn(coeffs[lows:], lows)
		return
	}
	low.readColumn(coeffs[:lows], 0)
	bands.readColumn(coeffs[lows:], lows)
	undouble(coeffs, coeffs, odd)
	if n > 1 {
		p.run()
	} else {
		undouble(row, coeffs, r.Min.X&1)
	}
	samples.writeColumn(row, 0)
}

// readColumn fills dst from the first column, starting at row top.
func (p Plane[T]) readColumn(dst []T, top int) {
	for i := range dst {
		dst[i] = p.Pix[(top+i)*p.Stride]
	}
}

func (p Plane[T]) writeColumn(src []T, top int) {
	for i, v := range src {
		p.Pix[(top+i)*p.Stride] = v
	}
}
