// Package dwt computes the two-dimensional wavelet transforms of JPEG 2000.
package dwt

// Forward writes to dst the transform of src after the given number of
// decompositions, in Mallat layout.
func Forward[T Sample](dst, src Plane[T], levels, threads int) error {
	return ForwardReference(dst, src, levels)
}

// Inverse undoes [Forward].
func Inverse[T Sample](dst, src Plane[T], levels, threads int) error {
	return InverseReference(dst, src, levels)
}
