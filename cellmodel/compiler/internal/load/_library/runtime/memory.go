// Package runtime implements the operations of Go that take more than a few SPU instructions. The compiler inserts
// calls of its exported functions, and compiles them with each program that needs them.
package runtime

import "machine"

// The SPU reads and writes its memory, the local store, only in aligned quadwords of 16 bytes. No function here touches
// a quadword that holds none of its operands' bytes, since a DMA transfer may be using that quadword.

const (
	quadword   = 16           // bytes
	inQuadword = quadword - 1 // the bits of an address that a load or a store ignores
	lastOffset = quadword - 1 // the distance from the first of 16 bytes to the last
	allBytes   = 0xffff       // a bit for each byte of a quadword
)

// Move copies n bytes from src to dst. The two ranges may overlap. It reads the data for the destination's first and
// last quadwords before it writes anything, then copies the whole quadwords between them, and last merges in the two
// ends.
//
//go:noinline
func Move(dst, src, n uint32) {
	if n == 0 {
		return
	}
	// The addresses of the destination's first and last quadwords.
	first := dst &^ inQuadword
	last := (dst + n - 1) &^ inQuadword
	distance := src - dst
	pattern := realignment(distance)
	head := edge(first+distance, src, src+n-1, pattern)
	tail := edge(last+distance, src, src+n-1, pattern)
	hasInterior := last-first > quadword
	if machine.Expect(hasInterior, false) {
		moveInterior(first, last, distance, n)
	}
	storeEdges(dst, n, head, tail)
}

// moveInterior fills the quadwords that lie strictly between first and last. The source of each byte is distance bytes
// further on, modulo 2^32, and n is the length of the whole move.
//
//go:noinline
func moveInterior(first, last, distance, n uint32) {
	pattern := realignment(distance)
	dstInSource := -distance < n // -distance is dst-src
	if dstInSource {             // going upwards would overwrite bytes that are still to be read
		for at := last - quadword; at > first; at -= quadword {
			machine.Store(at, unaligned(at+distance, pattern))
		}
		return
	}
	at := first + quadword
	for ; at+3*quadword < last; at += 4 * quadword { // four at a time, so that the loads overlap
		from := at + distance
		a := unaligned(from, pattern)
		b := unaligned(from+quadword, pattern)
		c := unaligned(from+2*quadword, pattern)
		d := unaligned(from+3*quadword, pattern)
		machine.Store(at, a)
		machine.Store(at+quadword, b)
		machine.Store(at+2*quadword, c)
		machine.Store(at+3*quadword, d)
	}
	for ; at < last; at += quadword {
		machine.Store(at, unaligned(at+distance, pattern))
	}
}

// Clear sets the n bytes at dst to zero.
//
//go:noinline
func Clear(dst, n uint32) {
	if n == 0 {
		return
	}
	storeEdges(dst, n, machine.Quad{}, machine.Quad{})
	last := (dst + n - 1) &^ inQuadword
	for at := (dst &^ inQuadword) + quadword; at < last; at += quadword {
		machine.Store(at, machine.Quad{})
	}
}

// realignment returns the pattern with which shufb, the byte shuffle, picks the 16 bytes at address out of the two
// aligned quadwords that they span.
func realignment(address uint32) machine.Quad {
	offset := machine.Preferred(address & inQuadword)
	// The offset is in the register's first word, which is big-endian, so byte 3 holds it.
	lowByteEverywhere := machine.Quad{3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3}
	offsets := machine.Wide("shufb", offset, offset, lowByteEverywhere)
	ascending := machine.Quad{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	// The instruction a adds words. That adds the bytes too, since no sum exceeds 30 and so none carries.
	return machine.Wide("a", offsets, ascending, offsets) // the third operand is ignored
}

// unaligned returns the 16 bytes at address. The pattern must be realignment(address).
func unaligned(address uint32, pattern machine.Quad) machine.Quad {
	return machine.Wide("shufb", machine.Load(address), machine.Load(address+lastOffset), pattern)
}

// edge is like unaligned, but loads only quadwords that overlap the addresses from firstByte to lastByte
// inclusive. Bytes of the result that come from outside that range are arbitrary.
func edge(address, firstByte, lastByte uint32, pattern machine.Quad) machine.Quad {
	start := max(int32(address), int32(firstByte)) // signed, since address may be just below zero
	left := machine.Load(uint32(start))
	right := machine.Load(min(address+lastOffset, lastByte))
	return machine.Wide("shufb", left, right, pattern)
}

// storeEdges writes the first and last quadwords of the n bytes at dst, from head and tail. It preserves the bytes of
// those quadwords that are outside the range.
func storeEdges(dst, n uint32, head, tail machine.Quad) {
	lastByte := dst + n - 1
	headBits := uint32(allBytes) >> (dst & inQuadword)            // the bytes from dst on
	tailBits := ^(uint32(allBytes>>1) >> (lastByte & inQuadword)) // the bytes up to and including lastByte
	oneQuadword := (dst &^ inQuadword) == (lastByte &^ inQuadword)
	if oneQuadword {
		headBits &= tailBits
		tailBits = headBits
	}
	head = merge(machine.Load(dst), head, headBits)
	tail = merge(machine.Load(lastByte), tail, tailBits)
	machine.Store(dst, head)
	machine.Store(lastByte, tail)
}

// merge returns old with some bytes replaced by those of fresh. Each of the low 16 bits of bits selects one byte of
// fresh, and the highest of them selects byte 0. The instruction fsmb expands each bit to a byte, and selb selects.
func merge(old, fresh machine.Quad, bits uint32) machine.Quad {
	mask := machine.Wide("fsmb", machine.Preferred(bits), old, old) // uses only its first operand
	return machine.Wide("selb", old, fresh, mask)
}

// CompareMemory returns 0 if the n bytes at x equal the n bytes at y, and otherwise 1.
//
//go:noinline
func CompareMemory(x, y, n uint32) uint32 {
	for i := uint32(0); i < n; i += quadword {
		a := edge(x+i, x, x+n-1, realignment(x))
		b := edge(y+i, y, y+n-1, realignment(y))
		equal := machine.Wide("ceqb", a, b, b)       // compares a with b: all ones in each byte that is equal
		gathered := machine.Wide("gbb", equal, b, b) // gathers a bit from each byte of equal into bytes 2 and 3
		beyond := uint32(allBytes) >> (n - i)        // the bits for the bytes past the end, which may differ
		same := (uint32(gathered[2]) << 8) | uint32(gathered[3])
		if (same | beyond) != allBytes {
			return 1
		}
	}
	return 0
}
