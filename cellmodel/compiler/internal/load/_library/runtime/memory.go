// Package runtime has the operations of Go that are more than a few instructions. The compiler calls its exported
// functions, and compiles them with each program that needs them.
package runtime

import "machine"

// The local store is read and written by quadwords. No function here touches one that holds none of its operands'
// bytes, since DMA may be busy there.

// Move copies bytes between places that may overlap.
//
//go:noinline
func Move(dst, src, n uint32) {
	if n == 0 {
		return
	}
	first, last := dst&^15, (dst+n-1)&^15
	distance := src - dst
	pattern := realignment(distance)
	head := edge(first+distance, src, src+n-1, pattern)
	tail := edge(last+distance, src, src+n-1, pattern)
	if machine.Expect(last-first > 16, false) {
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
		for at := last - 16; at > first; at -= 16 {
			machine.Store(at, unaligned(at+distance, pattern))
		}
		return
	}
	at := first + 16
	for ; at+48 < last; at += 64 {
		from := at + distance
		a, b := unaligned(from, pattern), unaligned(from+16, pattern)
		c, d := unaligned(from+32, pattern), unaligned(from+48, pattern)
		machine.Store(at, a)
		machine.Store(at+16, b)
		machine.Store(at+32, c)
		machine.Store(at+48, d)
	}
	for ; at < last; at += 16 {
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
	last := (dst + n - 1) &^ 15
	for at := (dst &^ 15) + 16; at < last; at += 16 {
		machine.Store(at, machine.Quad{})
	}
}

// realignment returns the shuffle pattern that takes the 16 bytes at an address out of two quadwords.
func realignment(address uint32) machine.Quad {
	offset := machine.Preferred(address & 15)
	everywhere := machine.Wide("shufb", offset, offset, machine.Quad{3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3})
	return machine.Wide("a", everywhere, machine.Quad{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, everywhere)
}

func unaligned(address uint32, pattern machine.Quad) machine.Quad {
	return machine.Wide("shufb", machine.Load(address), machine.Load(address+15), pattern)
}

// edge is like unaligned, but only the bytes from first to last are right.
func edge(address, first, last uint32, pattern machine.Quad) machine.Quad {
	left := machine.Load(uint32(max(int32(address), int32(first))))
	right := machine.Load(min(address+15, last))
	return machine.Wide("shufb", left, right, pattern)
}

// storeEdges writes the bytes of a range that lie in its first quadword and in its last.
func storeEdges(dst, n uint32, head, tail machine.Quad) {
	end := dst + n - 1
	headBits, tailBits := uint32(0xffff)>>(dst&15), ^(uint32(0x7fff) >> (end & 15))
	if dst&^15 == end&^15 {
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
	for i := uint32(0); i < n; i += 16 {
		a := edge(x+i, x, x+n-1, realignment(x))
		b := edge(y+i, y, y+n-1, realignment(y))
		same := machine.Wide("gbb", machine.Wide("ceqb", a, b, b), b, b)
		beyond := uint32(0xffff) >> (n - i)
		if uint32(same[2])<<8|uint32(same[3])|beyond != 0xffff {
			return 1
		}
	}
	return 0
}
