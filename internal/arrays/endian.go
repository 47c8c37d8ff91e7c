package arrays

import (
	"encoding/binary"

	"github.com/cellbench/cellbench/internal/alias"
)

// ToBigEndian converts data in place to the Cell's big-endian byte order, and returns its memory as bytes. Every
// supported host is little-endian. The two parts of a complex number are converted separately.
func ToBigEndian[T Element](data []T) []byte {
	raw := alias.Bytes(data)
	part, _ := dtypeOf[T]().parts()
	swapBytes(raw, part.size)
	return raw
}

// WriteBigEndian is like [Write] for a one-dimensional array, whose elements are given in raw as big-endian bytes. It
// overwrites raw, which must hold a whole number of elements.
func WriteBigEndian[T Element](path string, raw []byte) error {
	d := dtypeOf[T]()
	part, _ := d.parts()
	swapBytes(raw, part.size)
	return write(path, d, []int{len(raw) / d.size}, raw)
}

// swapBytes reverses the bytes of each word of raw in place. size is the bytes in a word: 1, 2, 4 or 8.
func swapBytes(raw []byte, size int) {
	switch size {
	case 2:
		for ; len(raw) >= 2; raw = raw[2:] {
			binary.LittleEndian.PutUint16(raw, binary.BigEndian.Uint16(raw))
		}
	case 4:
		for ; len(raw) >= 4; raw = raw[4:] {
			binary.LittleEndian.PutUint32(raw, binary.BigEndian.Uint32(raw))
		}
	case 8:
		for ; len(raw) >= 8; raw = raw[8:] {
			binary.LittleEndian.PutUint64(raw, binary.BigEndian.Uint64(raw))
		}
	}
}
