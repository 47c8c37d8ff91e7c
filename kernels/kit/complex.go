package kit

// SplitComplex returns the real and the imaginary parts of some numbers, which vector code often keeps apart.
func SplitComplex(values []complex64) (re, im []float32) {
	re, im = make([]float32, len(values)), make([]float32, len(values))
	for i, v := range values {
		re[i], im[i] = real(v), imag(v)
	}
	return re, im
}

// JoinComplex is the inverse of SplitComplex: it sets values[i] to complex(re[i], im[i]).
func JoinComplex(values []complex64, re, im []float32) {
	for i := range values {
		values[i] = complex(re[i], im[i])
	}
}
