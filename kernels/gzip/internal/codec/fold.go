package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// The SPU cannot look up a vector of table entries, so the vector checksum uses no table. The CRC's polynomial divides
// x³⁰⁰ + x¹⁵⁵ + x¹¹⁷ + x⁸⁹ + 1, and therefore also the eighth power of that sum. Modulo 2, that power is the same sum
// with each exponent multiplied by 8, so the exponents above can count bytes instead of bits. A byte can thus be
// cleared, without changing the CRC, by XORing it into four later bytes, at these distances.
const (
	distance1 = 300 - 155
	distance2 = 300 - 117
	distance3 = 300 - 89
	distance4 = 300 - 0
)

// Clearing each byte in turn folds a message into a short tail, whose CRC the plain code finds with its table.
const (
	foldedTail     = distance4             // the fewest bytes that are left after folding
	shortestFolded = foldedTail + quadword // the size of the shortest message that can be folded
	ringQuadwords  = 32                    // the least power of two that covers distance4 bytes
	ringMask       = ringQuadwords - 1
)

// A folder holds a ring of the latest quadwords of a message, with the values that they had when they were cleared.
// Each message needs a new folder, whose zeros stand for the bytes before the message.
type folder struct{ ring [ringQuadwords]spu.Uchar16 }

// start XORs the CRC so far into the first quadword of the data, and puts the result in the ring. It returns the
// quadwords that can be folded, including the first.
func (f *folder) start(crc uint32, data []byte) []spu.Uchar16 {
	quads := spu.Vectors[spu.Uchar16](data[:len(data)-foldedTail])
	register := ^crc
	lowestFirst := spu.Uchar16{byte(register), byte(register >> 8), byte(register >> 16), byte(register >> 24)}
	f.ring[0] = spu.Xor(quads[0], lowestFirst)
	return quads
}

// fold returns quad, which is quadword i of the message, XORed with the earlier bytes that fold into it.
func (f *folder) fold(quad spu.Uchar16, i int) spu.Uchar16 {
	near := spu.Xor(f.before(i, distance1), f.before(i, distance2))
	far := spu.Xor(f.before(i, distance3), f.before(i, distance4))
	return spu.Xor(quad, spu.Xor(near, far))
}

// before returns the 16 bytes of the ring that start the given number of bytes before quadword i.
func (f *folder) before(i, bytes int) spu.Uchar16 {
	const inEveryByte = 0x01010101
	right := i - bytes/quadword        // the later of the two quadwords that hold those bytes
	first := quadword - bytes%quadword // the offset of the first byte in the earlier quadword
	// The shuffle picks the bytes first, first+1 and so on.
	counting := spu.Uint4{0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f}
	pattern := spu.Add(counting, spu.Splats[spu.Uint4](uint32(first)*inEveryByte))
	return spu.Shuffle(f.ring[(right-1)&ringMask], f.ring[right&ringMask], spu.Cast[spu.Uchar16](pattern))
}

// finish returns the CRC of a message, given the number of its quadwords that have been folded. That number may
// be one short of the quadwords that start returned.
func (f *folder) finish(data []byte, folded int) uint32 {
	var tail [shortestFolded + quadword]byte
	n := copy(tail[:], data[folded*quadword:])
	// These quadwords leave out the last few bytes of tail, but nothing folds into a byte beyond foldedTail.
	quads := spu.Vectors[spu.Uchar16](tail[:])
	for i := range quads {
		quads[i] = f.fold(quads[i], folded+i)
		f.ring[(folded+i)&ringMask] = spu.Uchar16{} // the tail is not cleared, so it adds nothing to later bytes
	}
	// The CRC so far is already in the data, so the register must start at zero. checksum inverts its argument.
	const invertedZero = 0xffffffff
	return reference{}.checksum(invertedZero, tail[:n])
}
