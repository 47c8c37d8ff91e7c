package doubles

import (
	"math"

	"github.com/cellbench/cellbench/internal/finite"
)

// portable has the loops in plain Go. They run where there is no assembly, and the tests compare the assembly with
// them.
var portable = routines{
	addScaled:       addScaledPortable,
	addSingles:      addSinglesPortable,
	scale:           scalePortable,
	divide:          dividePortable,
	difference:      differencePortable,
	centre:          centrePortable,
	rotate:          rotatePortable,
	dot:             dotPortable,
	weightedSquares: weightedSquaresPortable,
	timesZero:       timesZeroPortable[float64],
	timesZero32:     timesZeroPortable[float32],
}

func addScaledPortable(dst, x []float64, by float64) {
	for i := range dst {
		dst[i] += by * x[i]
	}
}

func addSinglesPortable(dst []float64, x []float32) {
	for i := range dst {
		dst[i] += float64(x[i])
	}
}

func scalePortable(x []float64, by float64) {
	for i := range x {
		x[i] *= by
	}
}

func dividePortable(x []float64, by float64) {
	for i := range x {
		x[i] /= by
	}
}

func differencePortable(dst []float64, a, b []float32) {
	for i := range dst {
		dst[i] = float64(a[i]) - float64(b[i])
	}
}

func centrePortable(dst, x []float64) {
	mean := 0.0
	for range 2 { // the first pass estimates the mean, and the second corrects the estimate
		excess := 0.0
		for _, v := range x {
			excess += v - mean
		}
		mean += excess / float64(len(x))
	}
	for i := range dst {
		dst[i] = x[i] - mean
	}
}

func rotatePortable(x, y []float64, cos, sin float64) {
	for i, oldX := range x {
		oldY := y[i]
		x[i] = cos*oldX + sin*oldY
		y[i] = cos*oldY - sin*oldX
	}
}

func dotPortable(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func weightedSquaresPortable(weights, a, b, c []float64) (sum float64) {
	for i, weight := range weights {
		d := a[i] - b[i] - c[i]
		sum += weight * d * d
	}
	return sum
}

// timesZeroPortable returns Σ 0·x, which is NaN if any element is NaN or infinite, and otherwise zero. The assembly
// computes that sum to test for finite elements without a branch.
func timesZeroPortable[T float32 | float64](x []T) float64 {
	if finite.All(x) {
		return 0
	}
	return math.NaN()
}
