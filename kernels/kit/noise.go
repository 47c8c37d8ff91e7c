package kit

import "math/rand/v2"

// Noise returns n pseudo-random numbers, uniformly distributed from low to high. The same seed always gives the
// same numbers. If T is an integer type, they are truncated.
func Noise[T Real](n int, seed uint64, low, high float64) []T {
	const precision = 53 // the significant bits of a float64
	source := rand.NewPCG(seed, 0)
	values := make([]T, n)
	for i := range values {
		// This does the job of rand.Rand's Float64, without its call through an interface.
		bits := int64(source.Uint64() >> (64 - precision)) // signed, which converts faster
		fraction := float64(bits) / (1 << precision)
		values[i] = T(low + fraction*(high-low))
	}
	return values
}

// ComplexNoise is like Noise. The real and the imaginary parts each range from low to high.
func ComplexNoise(n int, seed uint64, low, high float64) []complex64 {
	parts := Noise[float32](2*n, seed, low, high)
	values := make([]complex64, n)
	JoinComplex(values, parts[:n], parts[n:])
	return values
}
