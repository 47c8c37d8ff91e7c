// Package alias tells whether a kernel's output shares memory with its input.
package alias

import "unsafe"

// Overlap reports whether a and b have an element in common.
func Overlap[T any](a, b []T) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	// The slices overlap if each starts no later than the other ends. This is a single expression because with
	// variables for the addresses, the function would be too large to inline.
	return address(&a[0]) <= address(&b[len(b)-1]) && address(&b[0]) <= address(&a[len(a)-1])
}

func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }
