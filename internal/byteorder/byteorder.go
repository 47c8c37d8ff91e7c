// Package byteorder converts numbers between little-endian and big-endian.
package byteorder

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/internal/round"
)

// Swap reverses the bytes of each number in p, in place. size is the bytes in a number: 1, 2, 4 or 8. For speed it
// handles eight bytes at a time, and then the numbers that are left over.
func Swap(p []byte, size int) {
	const lowBytes = 0x00ff_00ff_00ff_00ff // the low byte of each 2-byte number
	wholeBytes := round.AlignDown(len(p), 8)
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
	for rest := p[wholeBytes:]; len(rest) >= size; rest = rest[size:] {
		slices.Reverse(rest[:size])
	}
}
