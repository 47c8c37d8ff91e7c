// Package doubles has vectorised loops over slices of float64, for the kernels' native code on the host.
//
// Each function takes its length from its first slice, and panics if another slice is shorter. Two arguments may be
// the same slice, but must not overlap otherwise. The order in which the terms of a sum are added is unspecified.
package doubles

import "github.com/cellbench/cellbench/internal/simd"

//go:generate go run ./internal/gen

// routines holds the package's loops for one instruction set. Each loop takes its length from its first slice. The
// assembly does not check the lengths of the other slices, so the exported functions do.
type routines struct {
	addScaled       func(dst, x []float64, by float64)
	addSingles      func(dst []float64, x []float32)
	scale, divide   func(x []float64, by float64)
	difference      func(dst []float64, a, b []float32)
	centre          func(dst, x []float64)
	rotate          func(x, y []float64, cos, sin float64)
	dot             func(x, y []float64) float64
	weightedSquares func(weights, a, b, c []float64) float64
	timesZero       func(x []float64) float64 // Σ 0·x, which is zero only if x is finite
	timesZero32     func(x []float32) float64
}

// best holds the loops for the widest vectors that this processor has.
var best = routinesFor(simd.Best)

// AddScaled adds x, times a factor, to dst.
func AddScaled(dst, x []float64, by float64) { best.addScaled(dst, first(x, len(dst)), by) }

// AddSingles adds x to dst.
func AddSingles(dst []float64, x []float32) { best.addSingles(dst, first(x, len(dst))) }

// Scale multiplies each element of x by a factor.
func Scale(x []float64, by float64) { best.scale(x, by) }

// Divide divides each element of x by a divisor. It rounds once, whereas scaling by the reciprocal would round twice.
func Divide(x []float64, by float64) { best.divide(x, by) }

// Difference sets dst to a - b, in double precision.
func Difference(dst []float64, a, b []float32) {
	best.difference(dst, first(a, len(dst)), first(b, len(dst)))
}

// Centre sets dst to x minus the mean of x. A second pass corrects the rounding error of the mean, so a constant x
// gives exact zeros, provided that its sum does not overflow.
func Centre(dst, x []float64) { best.centre(dst, first(x, len(dst))) }

// Rotate applies a Givens rotation: x becomes cos·x + sin·y, and y becomes cos·y - sin·x. If x and y are
// the same slice, it is left with the result for y.
func Rotate(x, y []float64, cos, sin float64) { best.rotate(x, first(y, len(x)), cos, sin) }

// Dot returns Σ x·y.
func Dot(x, y []float64) float64 { return best.dot(x, first(y, len(x))) }

// WeightedSquares returns Σ weights·(a - b - c)².
func WeightedSquares(weights, a, b, c []float64) float64 {
	n := len(weights)
	return best.weightedSquares(weights, first(a, n), first(b, n), first(c, n))
}

// Finite reports whether x is free of NaN and infinity.
func Finite(x []float64) bool { return best.timesZero(x) == 0 }

// Finite32 is [Finite] for single precision.
func Finite32(x []float32) bool { return best.timesZero32(x) == 0 }

// first returns x[:n]. Unlike that expression, it panics if n exceeds len(x) even when x has spare capacity.
func first[T any](x []T, n int) []T { return x[:n:len(x)] }
