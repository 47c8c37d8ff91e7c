package libc

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// This file reads and writes the local store for a call. An address wraps around the store, as it does on the SPU,
// but a range that then runs past the end is a fault. Numbers are big-endian.

const wordBytes = 4

// bytes returns a slice of the local store, not a copy. If the range runs past the end, it faults and returns nil.
func (c *call) bytes(address uint32, size uint64) []byte {
	rest := c.from(address)
	if size > uint64(len(rest)) {
		c.fail("%d bytes at %#x run past the end of the local store", size, address)
		return nil
	}
	return rest[:size]
}

// wrap returns the index in the local store that an address stands for.
func (c *call) wrap(address uint32) int { return int(address % uint32(len(c.store))) }

// from returns the local store from an address to its end.
func (c *call) from(address uint32) []byte { return c.store[c.wrap(address):] }

// word returns the 32-bit number at an address.
func (c *call) word(address uint32) uint32 {
	var word [wordBytes]byte // stays zero after a fault
	copy(word[:], c.bytes(address, wordBytes))
	return binary.BigEndian.Uint32(word[:])
}

// doubleword returns the 64-bit number at an address. The address of each of its words wraps separately.
func (c *call) doubleword(address uint32) uint64 {
	high := uint64(c.word(address))
	low := uint64(c.word(address + wordBytes))
	return (high << 32) | low
}

// text returns the C string at an address.
func (c *call) text(address uint32) string { return c.textUpTo(address, math.MaxInt) }

// textUpTo is like text, but reads at most limit bytes, which need not end in a zero.
func (c *call) textUpTo(address uint32, limit int) string {
	rest := c.from(address)
	readable := rest[:min(limit, len(rest))]
	text, _, ended := bytes.Cut(readable, []byte{0})
	if !ended && limit > len(rest) {
		c.fail("the string at %#x runs past the end of the local store", address)
	}
	return string(text)
}

// put copies data to the local store, and reports the change to the SPE.
func (c *call) put(address uint32, data []byte) {
	destination := c.bytes(address, uint64(len(data)))
	n := copy(destination, data)
	if n > 0 {
		c.changed(c.wrap(address), n)
	}
}

// putText stores text as a C string.
func (c *call) putText(address uint32, text []byte) { c.put(address, slices.Concat(text, []byte{0})) }

// putWords stores 32-bit numbers one after another, starting at an address.
func (c *call) putWords(address uint32, words ...uint32) {
	var data []byte
	for _, word := range words {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	c.put(address, data)
}

// integerBytes returns the low bits of a value, as they lie in the local store. bits must be a multiple of 8.
func integerBytes(value uint64, bits int) []byte {
	data := binary.BigEndian.AppendUint64(nil, value)
	return data[len(data)-bits/8:]
}
