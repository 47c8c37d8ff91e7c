// Package codec is deflate and inflate (RFC 1951), in the subset of Go that compiles for both the SPU and the host.
//
// Both work on a stream a [Chunk] at a time, so that all their data fit a local store, the 256 KiB of memory that an
// SPU can address. The variants differ only in their hot loops, and give the same bytes.
//
// A stream is what package gzip calls a Block: data that are compressed independently of the rest of the file. Here a
// block is one of the RFC's blocks, which are the parts of a stream.
package codec

import "math/bits"

// Chunk is the most bytes that one call takes, and the most that [Inflater.Inflate] gives: as many as one DMA command
// moves. [Deflater.Deflate] may give a little more; see [Room].
const Chunk = 16 << 10

// Limits of the format.
const (
	shortestMatch = 3
	longestMatch  = 258
	farthestMatch = 32 << 10
	longestCode   = 15 // bits
)

// A block starts with a bit that says whether it is the final block, and then its type.
const (
	finalBits = 1
	typeBits  = 2
)

// The types of a block.
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

// A stored block starts with its length in bytes, and then the same with every bit inverted.
const (
	storedLengthBits = 16
	storedLengthMask = (1 << storedLengthBits) - 1
)

// The literal alphabet has the literal bytes, the end of a block, and the lengths of matches. The distance alphabet has
// the distances of matches. The fixed codes have two more symbols in each alphabet, which no block may use.
const (
	endOfBlock      = 256
	firstLength     = 257
	literalSymbols  = 286
	distanceSymbols = 30
	fixedLiterals   = 288
	fixedDistances  = 32
)

// A dynamic block's header lists the lengths of the block's codes in a third alphabet, the header alphabet, which the
// RFC calls the code length alphabet. Its symbols 0 to 15 are lengths, and the rest are runs.
const (
	repeatLast        = 16 // the previous length, shortestRun to longestRepeat times
	fewZeros          = 17 // at least shortestRun zeros, and fewer than shortestMany
	manyZeros         = 18 // shortestMany to longestRun zeros
	headerSymbols     = 19
	longestHeaderCode = 7 // the most bits in one of that alphabet's codes
)

// The sizes of the header alphabet's runs.
const (
	shortestRun   = 3
	longestRepeat = 6
	shortestMany  = 11
	longestRun    = 138
)

// A dynamic header starts with three counts, RFC 1951's HLIT, HDIST and HCLEN. Each is the number of code lengths given
// for one alphabet, less the minimum. The code lengths of the header alphabet follow.
const (
	literalCountBits  = 5
	distanceCountBits = 5
	headerCountBits   = 4
	countBits         = literalCountBits + distanceCountBits + headerCountBits

	fewestHeaderLengths = 4 // the least that HCLEN can stand for
	headerLengthBits    = 3 // the size of each code length of the header alphabet
)

// headerOrder is the order in which a header gives the code lengths of the header alphabet.
var headerOrder = [headerSymbols]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// A span is the range of values that one symbol stands for. Extra bits after the symbol's code select the value.
type span struct {
	base  int // the least value
	extra int // the number of extra bits
}

// lengthSpan returns the match lengths that a symbol stands for. In the RFC's table the first eight symbols have no
// extra bit, and each further group of four has one bit more. The last symbol stands for the longest match alone.
func lengthSpan(symbol int) span {
	if symbol == literalSymbols-1 {
		return span{base: longestMatch}
	}
	n := symbol - firstLength
	extra := max((n>>2)-1, 0)
	leadingBits := n - 4*extra // the top bits of length - shortestMatch
	return span{base: (leadingBits << extra) + shortestMatch, extra: extra}
}

// distanceSpan returns the distances that a symbol stands for. The first four symbols have no extra bit, and each
// further pair has one bit more.
func distanceSpan(symbol int) span {
	extra := max((symbol>>1)-1, 0)
	leadingBits := symbol - 2*extra // the top bits of distance - 1
	return span{base: (leadingBits << extra) + 1, extra: extra}
}

// headerSpan returns the run sizes that a symbol of the header alphabet stands for, or its one code length.
func headerSpan(symbol int) span {
	switch symbol {
	case repeatLast:
		return span{base: shortestRun, extra: 2}
	case fewZeros:
		return span{base: shortestRun, extra: 3}
	case manyZeros:
		return span{base: shortestMany, extra: 7}
	}
	return span{base: symbol}
}

// lengthSymbol returns the symbol whose span contains a match length.
func lengthSymbol(length int) int {
	if length == longestMatch {
		return literalSymbols - 1
	}
	n := uint32(length - shortestMatch)
	extra := bits.Len32(n >> 3) // the symbol gives the top three bits of n, and the rest are extra
	return firstLength + 4*extra + int(n>>extra)
}

// distanceSymbol returns the symbol whose span contains a distance.
func distanceSymbol(distance int) int {
	n := uint32(distance - 1)
	extra := bits.Len32(n >> 2) // the symbol gives the top two bits of n, and the rest are extra
	return 2*extra + int(n>>extra)
}

// fixedDistanceBits is the length of each fixed code of the distance alphabet.
const fixedDistanceBits = 5

// fixedLiteralBits returns the length of a symbol's fixed code in the literal alphabet, from section 3.2.6 of the RFC.
func fixedLiteralBits(symbol int) int {
	switch {
	case symbol < 144 || symbol >= 280:
		return 8
	case symbol < endOfBlock:
		return 9
	}
	return 7
}

// fixedLengths fills in the lengths of the fixed codes.
func fixedLengths(literals, distances []uint8) {
	for symbol := range literals {
		literals[symbol] = uint8(fixedLiteralBits(symbol))
	}
	for symbol := range distances {
		distances[symbol] = fixedDistanceBits
	}
}

// perLength has a number for each length of code.
type perLength [longestCode + 1]int32

// countCodes counts the codes of each length. A length of 0 is no code.
func countCodes(counts *perLength, lengths []uint8) {
	clear(counts[:])
	for _, length := range lengths {
		counts[length]++
	}
	counts[0] = 0
}

// firstCodes fills the given array with the least code of each length. The codes of one length count up from there, in
// the order of their symbols.
func firstCodes(first, counts *perLength) {
	first[0] = 0
	for length := 1; length <= longestCode; length++ {
		first[length] = (first[length-1] + counts[length-1]) << 1
	}
}

// reversed returns a code as a stream holds it, with its first bit lowest.
func reversed(code int32, length uint8) uint16 { return bits.Reverse16(uint16(code)) >> (16 - length) }

// lowBits returns the lowest n bits of a word, for n below 32. Here and elsewhere, masking the count of a shift with 31
// does not change the result, but saves the compiler a range check.
func lowBits(word, n uint32) uint32 { return word &^ (^uint32(0) << (n & 31)) }
