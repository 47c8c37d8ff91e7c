// Package runtime has the operations of Go that are more than a few instructions. The compiler calls its exported
// functions, and compiles them with each program that needs them.
package runtime

import "machine"

// The local store is read and written by quadwords. No function here touches one that holds none of its operands'
// bytes, since DMA may be busy there.

const (
	quadword   = 16           // bytes
	inQuadword = quadword - 1 // the bits of an address that a load or a store ignores
	allBytes   = 0xffff       // a bit for each byte of a quadword
)

// Move copies bytes between places that may overlap.
//
//go:noinline
func Move(dst, src, n uint32) {
	if n == 0 {
		return
	}
	first, last := dst&^inQuadword, (dst+n-1)&^inQuadword // the quadwords at its two ends
	distance := src - dst
	pattern := realignment(distance)
	head := edge(first+distance, src, src+n-1, pattern)
	tail := edge(last+distance, src, src+n-1, pattern)
	if machine.Expect(last-first > quadword, false) {
		moveInterior(first, last, distance, n)
	}
	storeEdges(dst, n, head, tail)
}

// moveInterior fills the quadwords between first and last from those that are a distance further on.
//
//go:noinline
func moveInterior(first, last, distance, n uint32) {
	pattern := realignment(distance)
	if -distance < n { // going upwards would overwrite bytes that are still to be read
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

// Clear sets bytes to zero.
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

// realignment returns the shuffle pattern that takes the 16 bytes at an address out of two quadwords.
func realignment(address uint32) machine.Quad {
	offset := machine.Preferred(address & inQuadword)
	lowByteEverywhere := machine.Quad{3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3}
	offsets := machine.Wide("shufb", offset, offset, lowByteEverywhere)
	ascending := machine.Quad{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	return machine.Wide("a", offsets, ascending, offsets) // which adds the first two
}

// unaligned returns the 16 bytes at an address, given its realignment.
func unaligned(address uint32, pattern machine.Quad) machine.Quad {
	return machine.Wide("shufb", machine.Load(address), machine.Load(address+inQuadword), pattern)
}

// edge is like unaligned, but loads no quadword outside the range from first to last. Only the bytes in that are right.
func edge(address, first, last uint32, pattern machine.Quad) machine.Quad {
	left := machine.Load(uint32(max(int32(address), int32(first))))
	right := machine.Load(min(address+inQuadword, last))
	return machine.Wide("shufb", left, right, pattern)
}

// storeEdges writes the bytes of a range that lie in its first quadword and in its last.
func storeEdges(dst, n uint32, head, tail machine.Quad) {
	end := dst + n - 1
	headBits := uint32(allBytes) >> (dst & inQuadword)       // the bytes from dst on
	tailBits := ^(uint32(allBytes>>1) >> (end & inQuadword)) // and those up to end
	if (dst &^ inQuadword) == (end &^ inQuadword) {
		headBits &= tailBits
		tailBits = headBits
	}
	head = merge(machine.Load(dst), head, headBits)
	tail = merge(machine.Load(end), tail, tailBits)
	machine.Store(dst, head)
	machine.Store(end, tail)
}

// merge takes a byte from fresh for each of 16 bits that is set, the highest first, and otherwise from old.
func merge(old, fresh machine.Quad, bits uint32) machine.Quad {
	return machine.Wide("selb", old, fresh, machine.Wide("fsmb", machine.Preferred(bits), old, old))
}

// CompareMemory returns zero if two places hold the same bytes.
//
//go:noinline
func CompareMemory(x, y, n uint32) uint32 {
	for i := uint32(0); i < n; i += quadword {
		a := edge(x+i, x, x+n-1, realignment(x))
		b := edge(y+i, y, y+n-1, realignment(y))
		equal := machine.Wide("ceqb", a, b, b)
		gathered := machine.Wide("gbb", equal, b, b) // a bit for each byte, in the low half of the first word
		beyond := uint32(allBytes) >> (n - i)
		same := (uint32(gathered[2]) << 8) | uint32(gathered[3])
		if (same | beyond) != allBytes {
			return 1
		}
	}
	return 0
}
