package tdfir

// ConvolvePlain is [Convolve] by the textbook loops, on one thread.
func ConvolvePlain(out, signals, filters Matrix) {
	checkShapes(&out, &signals, &filters)
	safeSignals := signals.apartFrom(&out)
	safeFilters := filters.apartFrom(&out)
	plainRows(&out, safeSignals, safeFilters, 0, out.Rows)
}

// plainRows computes rows [lo, hi) by the definition.
func plainRows(out, signals, filters *Matrix, lo, hi int) {
	for r := lo; r < hi; r++ {
		y, x := out.Row(r), signals.Row(r)
		clear(y)
		for k, h := range filters.Row(r) {
			for n, v := range x {
				y[n+k] += mul(h, v)
			}
		}
	}
}

// mul multiplies in single precision, where Go's operator would use double.
func mul(a, b complex64) complex64 {
	return complex(real(a)*real(b)-imag(a)*imag(b), real(a)*imag(b)+imag(a)*real(b))
}
