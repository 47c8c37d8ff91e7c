package rc5

// This file is also compiled for the SPU, the Cell's vector processor, so it keeps to the subset of docs/compiler.md.

import "math/bits"

// BlockSize is the size of a block, in bytes.
const BlockSize = 8

// Encrypt encrypts data in place, with a schedule from [Expand]. It panics unless the data are whole blocks.
func Encrypt(schedule []uint32, data []byte) {
	for ; len(data) > 0; data = data[BlockSize:] {
		block := (*[BlockSize]byte)(data)
		a, b := load(block)
		a += schedule[0]
		b += schedule[1]
		for i := 2; i < len(schedule); i += 2 { // a round; each rotation's count is taken modulo 32
			a = bits.RotateLeft32(a^b, int(b)) + schedule[i]
			b = bits.RotateLeft32(b^a, int(a)) + schedule[i+1]
		}
		store(block, a, b)
	}
}

// Decrypt is the inverse of Encrypt.
func Decrypt(schedule []uint32, data []byte) {
	for ; len(data) > 0; data = data[BlockSize:] {
		block := (*[BlockSize]byte)(data)
		a, b := load(block)
		for i := len(schedule) - 2; i >= 2; i -= 2 {
			b = bits.RotateLeft32(b-schedule[i+1], -int(a)) ^ a
			a = bits.RotateLeft32(a-schedule[i], -int(b)) ^ b
		}
		store(block, a-schedule[0], b-schedule[1])
	}
}

// load returns a block's two words, which are little-endian. The SPU has no package encoding/binary.
func load(block *[BlockSize]byte) (a, b uint32) {
	a = uint32(block[0]) | uint32(block[1])<<8 | uint32(block[2])<<16 | uint32(block[3])<<24
	b = uint32(block[4]) | uint32(block[5])<<8 | uint32(block[6])<<16 | uint32(block[7])<<24
	return a, b
}

// store is the inverse of load.
func store(block *[BlockSize]byte, a, b uint32) {
	block[0] = byte(a)
	block[1] = byte(a >> 8)
	block[2] = byte(a >> 16)
	block[3] = byte(a >> 24)
	block[4] = byte(b)
	block[5] = byte(b >> 8)
	block[6] = byte(b >> 16)
	block[7] = byte(b >> 24)
}
