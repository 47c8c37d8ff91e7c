package covariance

// sumAbovePortable is the sum of x - base.
func sumAbovePortable(x []float64, base float64) (sum float64) {
	for _, v := range x {
		sum += v - base
	}
	return sum
}

// subtractPortable sets dst to x - by.
func subtractPortable(dst, x []float64, by float64) {
	for i, v := range x {
		dst[i] = v - by
	}
}

// dividePortable sets dst to x / by.
func dividePortable(dst, x []float64, by float64) {
	for i, v := range x {
		dst[i] = v / by
	}
}
