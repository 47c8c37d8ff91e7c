package fft

import (
	"fmt"
	"math"
)

// MaxSize is the longest transform. Its plan takes a little over 1 GiB.
const MaxSize = 1 << 27

// Factors returns the prime factors of n in ascending order, none for 1. If n
// is not a size that this package transforms, the error names some that are.
func Factors(n int) ([]int, error) {
	if n < 1 || n > MaxSize {
		return nil, fmt.Errorf("fft: size %d is out of range: use 1 to %d points", n, MaxSize)
	}
	factors, rest := divideOut(n)
	if rest != 1 {
		return nil, fmt.Errorf("fft: size %d has a prime factor other than 2, 3 and 5: the nearest sizes that work are %d and %d",
			n, nearestSize(n, -1), nearestSize(n, +1))
	}
	return factors, nil
}

// divideOut splits n into factors of 2, 3 and 5, and what is left.
func divideOut(n int) (factors []int, rest int) {
	for _, p := range [...]int{2, 3, 5} {
		for ; n%p == 0; n /= p {
			factors = append(factors, p)
		}
	}
	return factors, n
}

// nearestSize returns the closest valid size below n if side is -1, and above
// it if side is +1.
func nearestSize(n, side int) int {
	best := MaxSize
	if side < 0 {
		best = 1
	}
	for a := int64(1); a <= MaxSize; a *= 5 {
		for b := a; b <= MaxSize; b *= 3 {
			for c := b; c <= MaxSize; c *= 2 {
				if m := int(c); side*n < side*m && side*m < side*best {
					best = m
				}
			}
		}
	}
	return best
}

// Flops is the conventional operation count of a transform, 5 n log₂ n. It
// turns a time into a rate, whatever the algorithm really executes.
func Flops(n int) float64 { return 5 * float64(n) * math.Log2(float64(n)) }
