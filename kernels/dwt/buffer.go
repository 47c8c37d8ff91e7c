package dwt

import (
	"image"
	"unsafe"

	"github.com/cellbench/cellbench/internal/alias"
)

// A buffer is memory that grows to the largest size asked of it.
type buffer[T Sample] []T

// take returns n samples that start on a cache line. A spare line follows them, so they share no line with another
// allocation. If the previous call asked for the same n, they are the same samples, with their contents. Otherwise
// their contents are undefined.
func (b *buffer[T]) take(n int) []T {
	const extra = 2 * cacheLineSamples // a line that alignment may skip, and the spare line
	if len(*b) < n+extra {
		*b = make([]T, n+extra)
	}
	start := toCacheLine(*b)
	return (*b)[start : start+n]
}

// plane is like take, but returns a plane that covers r and has no padding between its rows.
func (b *buffer[T]) plane(r image.Rectangle) Plane[T] {
	return Plane[T]{Pix: b.take(r.Dx() * r.Dy()), Stride: r.Dx(), Rect: r}
}

// toCacheLine returns the number of samples from the start of s to the next cache line boundary, or 0 if s is
// aligned.
func toCacheLine[T Sample](s []T) int {
	const lineBytes = cacheLineSamples * sampleSize
	return alias.BytesToAlign(unsafe.SliceData(s), lineBytes) / sampleSize
}
