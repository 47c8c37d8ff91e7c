package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// unrolled implements [loops] by doing more in each iteration of simd's loops. It avoids branches on the data where it
// can, and marks the likely way of the rest, since the SPU has no branch predictor.
type unrolled struct{ simd }

func (unrolled) slide(to, from []uint16) {
	in, out := spu.Vectors[spu.Ushort8](from), spu.Vectors[spu.Ushort8](to)
	for i := 0; i < len(in); i += 4 {
		v := [4]spu.Ushort8(in[i:])
		*(*[4]spu.Ushort8)(out[i:]) = [4]spu.Ushort8{slid(v[0]), slid(v[1]), slid(v[2]), slid(v[3])}
	}
}

func (unrolled) checksum(crc uint32, data []byte) uint32 {
	if len(data) < shortestFolded {
		return reference{}.checksum(crc, data)
	}
	var f folder
	quads := f.start(crc, data)
	i := 1
	// An odd quadword at the end is left for finish.
	for ; i+1 < len(quads); i += 2 {
		first, second := f.fold(quads[i], i), f.fold(quads[i+1], i+1)
		f.ring[i&ringMask] = first
		f.ring[(i+1)&ringMask] = second
	}
	return f.finish(data, i)
}

// search tries two candidates in each iteration, and compares only their first quadwords. In the rare case that a match
// fills the quadword or reaches the chunk's end, it repeats the search with simd's loop.
func (u unrolled) search(d *Deflater, at, beat int) match {
	here := load(d.window[:], at)
	best := match{length: beat}
	first := int(d.earlier[at])
	tries := d.depth
	for {
		second := int(d.earlier[first])
		best = best.orLonger(d, here, first).orLonger(d, here, second)
		first = int(d.earlier[second])
		tries -= 2
		if min(tries, first) == 0 { // no tries or no candidates are left
			break
		}
	}
	if spu.Expect(best.length >= min(quadword, d.end-at), false) {
		return u.simd.search(d, at, beat)
	}
	return best
}

// orLonger returns the match at the place from if it is longer than m, and otherwise m. It compares only one quadword,
// here, which has the bytes to be matched.
func (m match) orLonger(d *Deflater, here spu.Uchar16, from int) match {
	length := commonPrefix(here, load(d.window[:], from))
	if from == 0 { // the chain has ended
		length = 0
	}
	if length > m.length {
		m = match{length, from}
	}
	return m
}

// readCommonTokens reads literals and short matches without branching on which kind a token is, since that branch could
// not be predicted. Each iteration looks up a distance and stores a quadword, even for a literal.
func (unrolled) readCommonTokens(f *Inflater, bit, at int) (int, int) {
	input := spu.Vectors[spu.Uchar16](f.input[:])
	stop, oldest := f.stop, f.oldest
	for {
		word := peekVector(input, bit)
		first := f.literal.quick[lowBits(word, quickBits)]
		second := f.distance.quick[lowBits(word>>(first.bits()&31), quickBits)]
		next := bit + int(first.bits())
		value := first.value(word)
		distance := second.value(peekVector(input, next))

		// Each term is negative if the token fails a test, and so is any OR that has the term. The tests are: the input
		// and the window have room; both codes are in the quick tables, and are a match's; the match fits a quadword,
		// does not overlap itself, and starts within the data.
		within := (stop - bit) | (full - 1 - at)
		known := -int(first.kind()^isMatch) | -int(second.kind()^isMatch)
		short := (quadword - value) | (distance - value) | (at - oldest - distance)
		common := known | short
		length := value
		bytes := load(f.window[:], max(at-distance, 0))
		after := next + int(second.bits())
		literal := spu.Splats[spu.Uchar16](byte(value))
		if first.kind() == isLiteral {
			common = 0
			length = 1
			bytes = literal
			after = next
		}
		store(f.window[:], at, bytes) // harmless if the token fails a test, since at then stays where it is
		if spu.Expect((within|common) < 0, false) {
			return bit, at
		}
		bit = after
		at += length
	}
}

// peekVector does what [Inflater.peek] does, with one shuffle in place of four loads.
func peekVector(input []spu.Uchar16, bit int) uint32 {
	const reversedWord = 0x03020100 // the shuffle pattern that reverses four bytes
	byteInQuad := byte((bit >> 3) & (quadword - 1))
	offset := spu.Cast[spu.Uint4](spu.Splats[spu.Uchar16](byteInQuad))
	lowestFirst := spu.Add(offset, spu.Splats[spu.Uint4](uint32(reversedWord)))
	quad := bit >> 7 // a quadword has 128 bits
	word := spu.Shuffle(input[quad], input[quad+1], spu.Cast[spu.Uchar16](lowestFirst))
	return spu.Cast[spu.Uint4](word)[0] >> (bit & 7)
}
