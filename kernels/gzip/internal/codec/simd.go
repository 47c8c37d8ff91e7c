package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// simd implements [loops] a quadword at a time, in the loops that Kang and Bader vectorised.
type simd struct{}

// load returns the 16 bytes at data[at], which need not be aligned.
func load(data []byte, at int) spu.Uchar16 { return spu.Uchar16(data[at:]) }

// store writes 16 bytes at data[at], which need not be aligned.
func store(data []byte, at int, v spu.Uchar16) { *(*[quadword]byte)(data[at:]) = v }

// commonPrefix returns the number of leading bytes in which two vectors agree.
func commonPrefix(a, b spu.Uchar16) int {
	const unusedBits = 32 - quadword    // the upper half of the word, which Cntlz counts too
	const allSame = 0xffff              // the result of Gather for equal vectors
	same := spu.Gather(spu.Cmpeq(a, b)) // a bit for each byte, in the lower half of a word
	differing := spu.Xor(same, spu.Splats[spu.Uint4](uint32(allSame)))
	return int(spu.Cntlz(differing)[0]) - unusedBits
}

// matchLength counts the bytes in which two positions agree, up to maxLength.
func (d *Deflater) matchLength(at, from, maxLength int) int {
	length := 0
	for {
		more := commonPrefix(load(d.window[:], at+length), load(d.window[:], from+length))
		length += more
		if more < quadword || length >= maxLength {
			return min(length, maxLength)
		}
	}
}

// slid subtracts Chunk from each position, but gives 0 where the difference would be negative.
func slid(positions spu.Ushort8) spu.Ushort8 {
	chunk := spu.Splats[spu.Ushort8](uint16(Chunk))
	return spu.And(spu.Sub(positions, chunk), spu.Cmpgt(positions, chunk))
}

func (simd) slide(to, from []uint16) {
	out := spu.Vectors[spu.Ushort8](to)
	for i, positions := range spu.Vectors[spu.Ushort8](from) {
		out[i] = slid(positions)
	}
}

// search follows the chain of earlier positions, which ends with 0. One quadword's comparison gives the length of a
// short match. Only a match that fills that quadword or reaches the chunk's end needs matchLength.
func (simd) search(d *Deflater, at, toBeat int) match {
	best := match{length: toBeat}
	maxLength := d.maxLength(at)
	here := load(d.window[:], at)
	from := int(d.earlier[at])
	for tries := d.depth; tries > 0 && from != 0; tries-- {
		length := commonPrefix(here, load(d.window[:], from))
		atLimit := length >= min(quadword, maxLength)
		if spu.Expect(atLimit, false) {
			length = d.matchLength(at, from, maxLength)
			if length > best.length && length >= min(d.enough, maxLength) {
				return match{length: length, from: from}
			}
		}
		if length > best.length {
			best = match{length: length, from: from}
		}
		from = int(d.earlier[from])
	}
	return best
}

// repeat copies a quadword at a time. If the distance is shorter than that, only the first distance bytes of a copy are
// right. But the output then repeats at twice the distance too, so the next copy can take twice as many.
func (simd) repeat(f *Inflater, at, distance, length int) {
	for end := at + length; at < end; {
		store(f.window[:], at, load(f.window[:], at-distance))
		at += min(distance, quadword)
		if distance < quadword {
			distance *= 2
		}
	}
}

// readCommonTokens reads nothing, as this variant has no fast path.
func (simd) readCommonTokens(_ *Inflater, bit, at int) (int, int) { return bit, at }

func (simd) checksum(crc uint32, data []byte) uint32 {
	if len(data) < shortestFolded {
		return reference{}.checksum(crc, data)
	}
	var f folder
	quads := f.start(crc, data)
	for i := 1; i < len(quads); i++ {
		f.ring[i&ringMask] = f.fold(quads[i], i)
	}
	return f.finish(data, len(quads))
}
