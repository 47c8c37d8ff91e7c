package cellmodel

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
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
	swapEach(p, size)
}

// swapEach reverses the bytes of each size-byte number in p. For speed it handles eight bytes at a time, and then the
// numbers that are left over.
func swapEach(p []byte, size int) {
	const lowBytes = 0x00ff_00ff_00ff_00ff // the low byte of each 2-byte number
	wholeBytes := len(p) / 8 * 8
	whole := p[:wholeBytes]
	switch size { // a single byte needs no swap
	case 2:
		for ; len(whole) >= 8; whole = whole[8:] {
			w := binary.LittleEndian.Uint64(whole)
			low := w & lowBytes
			high := (w >> 8) & lowBytes
			binary.LittleEndian.PutUint64(whole, (low<<8)|high)
		}
	case 4:
		for ; len(whole) >= 8; whole = whole[8:] {
			reversed := binary.BigEndian.Uint64(whole) // this also exchanges the two numbers, which the rotate undoes
			binary.LittleEndian.PutUint64(whole, bits.RotateLeft64(reversed, 32))
		}
	case 8:
		for ; len(whole) >= 8; whole = whole[8:] {
			binary.LittleEndian.PutUint64(whole, binary.BigEndian.Uint64(whole))
		}
	}
	for rest := p[wholeBytes:]; len(rest) > 0; rest = rest[size:] {
		slices.Reverse(rest[:size])
	}
}
