// Package strided checks and slices two-dimensional arrays whose rows start a fixed distance apart in one slice.
package strided

import "math/bits"

// Fits reports whether a slice of the given length holds height rows of width elements, which start stride elements
// apart. The width, height and stride must be positive, and may be so large that their products overflow an int.
func Fits(length, width, height, stride int) bool {
	overflow, lastStart := bits.Mul(uint(height-1), uint(stride))
	limit := length - width // the greatest index at which a row can start
	return overflow == 0 && limit >= 0 && lastStart <= uint(limit)
}

// Span returns data from the array's first element to its last, or nil if the width or the height is zero. Any other
// array must fit data; see [Fits].
func Span[T any](data []T, width, height, stride int) []T {
	if width == 0 || height == 0 {
		return nil
	}
	lastStart := (height - 1) * stride
	return data[:lastStart+width]
}
