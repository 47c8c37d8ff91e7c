package arrays

import "encoding/binary"

// ToBigEndian turns data, in place, into the bytes that a Cell would hold, and returns them.
func ToBigEndian[T Element](data []T) []byte {
	raw := rawBytes(data)
	part, _ := dtypeOf[T]().parts()
	swapBytes(raw, part.size)
	return raw
}

// WriteBigEndian is [Write] for a vector whose elements are given as a Cell holds
// them. It overwrites raw, which must hold whole elements.
func WriteBigEndian[T Element](path string, raw []byte) error {
	d := dtypeOf[T]()
	part, _ := d.parts()
	swapBytes(raw, part.size)
	return write(path, d, []int{len(raw) / d.size}, raw)
}

// swapBytes reverses each word of 1, 2, 4 or 8 bytes.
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
