package libc

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file reads and writes the local store for a call. An address wraps around the store, as it does on the SPU,
// but a range that then runs past the end is a fault.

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

// from returns the local store from an address to its end.
func (c *call) from(address uint32) []byte { return c.store[address%uint32(len(c.store)):] }

func (c *call) word(address uint32) uint32 {
	var word [wordBytes]byte // stays zero after a fault
	copy(word[:], c.bytes(address, wordBytes))
	return binary.BigEndian.Uint32(word[:])
}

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
	text, _, ended := bytes.Cut(rest[:min(limit, len(rest))], []byte{0})
	if !ended && limit > len(rest) {
		c.fail("the string at %#x runs past the end of the local store", address)
	}
	return string(text)
}

// put copies data to the local store, and reports the change to the SPE.
func (c *call) put(address uint32, data []byte) {
	n := copy(c.bytes(address, uint64(len(data))), data)
	if n > 0 {
		c.changed(int(address)%len(c.store), n)
	}
}

// putText stores text as a C string.
func (c *call) putText(address uint32, text []byte) { c.put(address, append(text, 0)) }

func (c *call) putWords(address uint32, words ...uint32) {
	var data []byte
	for _, word := range words {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	c.put(address, data)
}

// integerBytes returns the low bits of a value, as they lie in the local store.
func integerBytes(value uint64, bits int) []byte {
	data := binary.BigEndian.AppendUint64(nil, value)
	return data[len(data)-bits/8:]
}

// arg returns the call's ith argument, counted from 0, as an unsigned number or a pointer.
func (c *call) arg(i int) uint32 { return c.word(c.args + uint32(i)*isa.Quadword) }

// intArg returns the call's ith argument as a signed number.
func (c *call) intArg(i int) int { return int(int32(c.arg(i))) }

// textArg returns the C string that the call's ith argument points to.
func (c *call) textArg(i int) string { return c.text(c.arg(i)) }

// A varArgs is a C va_list, in which each argument takes a quadword. The arguments that came in registers were saved
// just below the caller's stack frame. Any further arguments lie in that frame, after its header.
type varArgs struct {
	next        uint32 // the address of the next argument
	callerFrame uint32 // the address of the caller's stack frame
}

// noFrame is the callerFrame of a contiguous list of arguments. It is odd, so it is the address of no quadword.
const noFrame = 1

// varArgs returns the va_list that is arguments i and i+1 of the call.
func (c *call) varArgs(i int) *varArgs { return &varArgs{next: c.arg(i), callerFrame: c.arg(i + 1)} }

// take consumes the next argument, and returns its address.
func (v *varArgs) take() uint32 {
	const frameHeader = 2 * isa.Quadword // the back chain and the link register
	if v.next == v.callerFrame {
		v.next += frameHeader
	}
	address := v.next
	v.next += isa.Quadword
	return address
}
