package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// The SPU cannot look up a vector of table entries, so the vector checksum has no table. The CRC's polynomial divides
// x³⁰⁰ + x¹⁵⁵ + x¹¹⁷ + x⁸⁹ + 1, and so its eighth power too. A byte can therefore be cleared, without changing the CRC,
// by adding it to the bytes 145, 183, 211 and 300 further on. That folds a message into its last 300 or so.
const (
	foldedTail     = 300                   // bytes
	shortestFolded = foldedTail + quadword // message
	ringMask       = 31                    // a folder's quadwords less one; they must reach back past the tail
)

// A folder has the latest quadwords of a message, as they were when they were cleared.
type folder struct{ ring [ringMask + 1]spu.Uchar16 }

// start folds the first quadword, with the CRC so far, and returns all those that can be folded.
func (f *folder) start(crc uint32, data []byte) []spu.Uchar16 {
	quads := spu.Vectors[spu.Uchar16](data[:len(data)-foldedTail])
	register := ^crc
	lowestFirst := spu.Uchar16{byte(register), byte(register >> 8), byte(register >> 16), byte(register >> 24)}
	f.ring[0] = spu.Xor(quads[0], lowestFirst)
	return quads
}

// fold returns quadword i of the message with all that earlier bytes add to it.
func (f *folder) fold(quad spu.Uchar16, i int) spu.Uchar16 {
	near := spu.Xor(f.before(i, 145), f.before(i, 183))
	far := spu.Xor(f.before(i, 211), f.before(i, foldedTail))
	return spu.Xor(quad, spu.Xor(near, far))
}

// before returns the 16 bytes that start some way before quadword i.
func (f *folder) before(i, bytes int) spu.Uchar16 {
	const inEveryByte = 0x01010101
	right := i - bytes/quadword        // the later of the two quadwords that have them
	first := quadword - bytes%quadword // their first byte, in the earlier one
	counting := spu.Uint4{0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f}
	pattern := spu.Add(counting, spu.Splats[spu.Uint4](uint32(first)*inEveryByte))
	return spu.Shuffle(f.ring[(right-1)&ringMask], f.ring[right&ringMask], spu.Cast[spu.Uchar16](pattern))
}

// finish returns the CRC of a message whose first quadwords have been folded.
func (f *folder) finish(data []byte, folded int) uint32 {
	var tail [shortestFolded + quadword]byte
	n := copy(tail[:], data[folded*quadword:])
	quads := spu.Vectors[spu.Uchar16](tail[:])
	for i := range quads {
		quads[i] = f.fold(quads[i], folded+i)
		f.ring[(folded+i)&ringMask] = spu.Uchar16{} // the tail is not cleared, so it adds nothing to later bytes
	}
	const emptyRegister = 0xffffffff // the CRC whose register is zero, since start has added the real one
	return reference{}.checksum(emptyRegister, tail[:n])
}
