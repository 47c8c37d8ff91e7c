// Package strided checks two-dimensional arrays whose rows start a fixed distance apart in one slice.
package strided

import "math/bits"

// Fits reports whether a slice of the given length holds height rows of width elements, which start stride elements
// apart. The width, height and stride must be positive, and may be so large that their products overflow an int.
func Fits(length, width, height, stride int) bool {
	overflow, lastStart := bits.Mul(uint(height-1), uint(stride))
	limit := length - width // the greatest index at which a row can start
	return overflow == 0 && limit >= 0 && lastStart <= uint(limit)
}
