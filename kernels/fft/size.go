package fft

import (
	"fmt"
	"math"
)

// MaxSize is the longest transform. Its input takes 1 GiB, and its plan somewhat more.
const MaxSize = 1 << 27

// Factors returns the prime factors of n in ascending order, none for 1. If this package cannot transform n points,
// the error names sizes that it can.
func Factors(n int) ([]int, error) {
	if n < 1 || n > MaxSize {
		return nil, fmt.Errorf("fft: size %d is out of range: use 1 to %d points", n, MaxSize)
	}
	factors, rest := divideOut(n)
	if rest != 1 {
		return nil, fmt.Errorf("fft: size %d has a prime factor other than 2, 3 and 5: "+
			"the nearest sizes that work are %d and %d", n, sizeBelow(n), sizeAbove(n))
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

// sizeBelow returns the largest valid size under n, or 1 if there is none.
func sizeBelow(n int) int {
	best := 1
	for size := range validSizes {
		if size < n {
			best = max(best, size)
		}
	}
	return best
}

// sizeAbove returns the smallest valid size over n, or MaxSize if there is none.
func sizeAbove(n int) int {
	best := MaxSize
	for size := range validSizes {
		if size > n {
			best = min(best, size)
		}
	}
	return best
}

// validSizes yields every size that this package transforms, in no useful order.
func validSizes(yield func(int) bool) {
	for fives := 1; fives <= MaxSize; fives *= 5 {
		for odd := fives; odd <= MaxSize; odd *= 3 {
			for size := odd; size <= MaxSize; size *= 2 {
				if !yield(size) {
					return
				}
			}
		}
	}
}

// Flops is the conventional operation count of a transform, 5 n log₂ n. It
// turns a time into a rate, whatever the algorithm really executes.
func Flops(n int) float64 {
	const perPointPerStage = 5 // a radix-2 butterfly does 10 operations on two points
	stages := math.Log2(float64(n))
	return perPointPerStage * float64(n) * stages
}
