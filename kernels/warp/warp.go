// Package warp applies a projective transform to a 16-bit image.
package warp

// Apply fills dst with src as seen through m, interpolating bilinearly.
func Apply(dst, src Plane, m Matrix, threads int) error {
	return Reference(dst, src, m)
}
