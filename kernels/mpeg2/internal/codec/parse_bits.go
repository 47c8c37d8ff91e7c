package codec

import "math/bits"

// This file reads numbers and codes. Here and in the rest of the parser, a shift's count or an index that is already in
// range may still be masked, which saves the compiler a range check.

// The stream is held in 32-bit words, with its first bit at the top of the first.
const (
	wordShift = 5
	wordBits  = 1 << wordShift
	lastBit   = wordBits - 1 // the index of a word's last bit, and so also the mask for an index
)

// peek returns the 32 bits that start at the given bit of the words.
func peek(words []uint32, bit int) uint32 {
	at, used := bit>>wordShift, uint(bit&lastBit) // the word, and the bits of it that come before
	// The second word takes two shifts, so that neither is by 32. This is one expression because with a variable for
	// each word, skipZeros would be too large to inline.
	return (words[at] << used) | ((words[at+1] >> 1) >> (lastBit - used))
}

// take reads a number of the given length, from 0 to 31 bits.
func (p *Parser) take(length int) int {
	word := peek(p.words, p.bit)
	p.bit += length
	// This is word >> (wordBits - length), in two shifts so that neither is by 32.
	return int((word >> 1) >> uint((lastBit-length)&lastBit))
}

// decode reads a variable-length code, and returns the value that it stands for. The table is indexed by the next
// indexBits bits.
func (p *Parser) decode(table []symbol, indexBits int) int {
	s := table[peek(p.words, p.bit)>>(wordBits-indexBits)]
	p.check(s != noSymbol, BadCode)
	p.bit += s.length()
	return s.value()
}

// skipZeros goes on to the next bit that is set, and reports whether the row has one.
func (p *Parser) skipZeros() bool {
	for p.bit < p.end {
		word := peek(p.words, p.bit)
		if word != 0 {
			p.bit += bits.LeadingZeros32(word)
			break
		}
		p.bit += wordBits
	}
	return p.bit < p.end
}
