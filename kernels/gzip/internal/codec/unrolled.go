package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// unrolled implements [loops] by doing more in each iteration of simd's loops. It avoids branches on the data where it
// can, and marks the likely way of the rest, since the SPU has no branch predictor.
type unrolled struct{ simd }

// slide moves four vectors of positions in each iteration.
func (unrolled) slide(to, from []uint16) {
	in, out := spu.Vectors[spu.Ushort8](from), spu.Vectors[spu.Ushort8](to)
	for i := 0; i < len(in); i += 4 {
		v := [4]spu.Ushort8(in[i:])
		moved := [4]spu.Ushort8{slid(v[0]), slid(v[1]), slid(v[2]), slid(v[3])}
		*(*[4]spu.Ushort8)(out[i:]) = moved
	}
}

// checksum folds two quadwords in each iteration; see [folder].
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
func (u unrolled) search(d *Deflater, at, toBeat int) match {
	here := load(d.window[:], at)
	best := match{length: toBeat}
	first := int(d.earlier[at])
	tries := d.depth
	for {
		second := int(d.earlier[first])
		best = best.orLonger(d, here, first)
		best = best.orLonger(d, here, second)
		first = int(d.earlier[second])
		tries -= 2
		if min(tries, first) == 0 { // no tries or no candidates are left
			break
		}
	}
	if spu.Expect(best.length >= min(quadword, d.end-at), false) {
		return u.simd.search(d, at, toBeat)
	}
	return best
}

// orLonger returns the match at the given earlier position if it is longer than m, and otherwise m. The argument here
// has the first 16 bytes to be matched, and no more are compared.
func (m match) orLonger(d *Deflater, here spu.Uchar16, from int) match {
	length := commonPrefix(here, load(d.window[:], from))
	if from == 0 { // the chain has ended
		length = 0
	}
	if length > m.length {
		m = match{length: length, from: from}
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
		first := f.literal.quick[lowBits(word, quickBits)] // a literal, or a match's length
		rest := word >> (first.bits() & 31)
		second := f.distance.quick[lowBits(rest, quickBits)] // a match's distance; meaningless after a literal
		next := bit + int(first.bits())
		value := first.value(word)
		distance := second.value(peekVector(input, next))

		// Each of these tests is a number that is negative if the token fails it. An OR of tests is negative if any of
		// them is, so one branch serves for all.
		inputLeft := stop - bit
		windowLeft := chunkEnd - 1 - at
		within := inputLeft | windowLeft
		knownLength := -int(first.kind() ^ isMatch) // the code is in the quick table, and is a match's
		knownDistance := -int(second.kind() ^ isMatch)
		known := knownLength | knownDistance
		fitsQuadword := quadword - value
		noOverlap := distance - value
		short := fitsQuadword | noOverlap
		startsInOutput := at - oldest - distance
		copyable := short | startsInOutput
		common := known | copyable

		// Take the token for a match, and then correct that if it is a literal. The compiler needs no branch for this.
		length := value
		bytes := load(f.window[:], max(at-distance, 0))
		after := next + int(second.bits())
		literal := spu.Splats[spu.Uchar16](byte(value))
		if first.kind() == isLiteral {
			common = 0 // the tests of a match do not apply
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
