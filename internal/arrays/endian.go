package arrays

import (
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/byteorder"
)

// ToBigEndian converts data in place to the Cell's big-endian byte order, and returns its memory as bytes. Every
// supported host is little-endian. The two parts of a complex number are converted separately.
func ToBigEndian[T Element](data []T) []byte {
	raw := alias.Bytes(data)
	part, _ := dtypeOf[T]().parts()
	byteorder.Swap(raw, part.size)
	return raw
}

// WriteBigEndian is like [Write] for a one-dimensional array, whose elements are given in raw as big-endian bytes. It
// overwrites raw, which must hold a whole number of elements.
func WriteBigEndian[T Element](path string, raw []byte) error {
	d := dtypeOf[T]()
	part, _ := d.parts()
	byteorder.Swap(raw, part.size)
	return write(path, d, []int{len(raw) / d.size}, raw)
}
