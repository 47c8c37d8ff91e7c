package cellmodel

import (
	"unsafe"

	"github.com/cellbench/cellbench/internal/byteorder"
)

// A Number is a type that memory can hold.
type Number interface {
	uint8 | int16 | uint16 | int32 | uint32 | uint64 | float32 | float64 | complex64
}

// swapBytes converts the numbers in p between the host's byte order, little-endian, and the Cell's, big-endian.
func swapBytes[T Number](p []byte) {
	var zero T
	size := int(unsafe.Sizeof(zero))
	if _, isComplex := any(zero).(complex64); isComplex {
		size /= 2 // the real and the imaginary part are swapped separately
	}
	byteorder.Swap(p, size)
}
