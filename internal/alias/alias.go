// Package alias looks at the memory behind slices and pointers. It tells whether two slices overlap, as a kernel's
// output and input might, gives a pointer's address and alignment, and views a slice as bytes.
package alias

import (
	"unsafe"

	"github.com/cellbench/cellbench/internal/round"
)

// Overlap reports whether a and b have an element in common.
func Overlap[T any](a, b []T) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	// The slices overlap if each starts no later than the other ends. This is a single expression because with
	// variables for the addresses, the function would be too large to inline.
	return Address(&a[0]) <= Address(&b[len(b)-1]) && Address(&b[0]) <= Address(&a[len(a)-1])
}

// Address returns p as a number, for comparing pointers or finding their alignment.
func Address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// BytesToAlign returns how far it is from p to the next address that is a multiple of unit bytes, or 0 if p is one.
func BytesToAlign[T any](p *T, unit int) int {
	address := int(Address(p))
	return round.Up(address, unit) - address
}

// Bytes returns the memory of values, without copying it. Numbers are in the host's byte order, which is little-endian
// on every supported host.
func Bytes[T any](values []T) []byte {
	first := unsafe.Pointer(unsafe.SliceData(values))
	size := int(unsafe.Sizeof(values[0]))
	return unsafe.Slice((*byte)(first), len(values)*size)
}
