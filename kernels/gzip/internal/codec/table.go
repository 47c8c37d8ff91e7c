package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// An alphabet identifies one of the three sets of symbols that a stream has Huffman codes for.
type alphabet int

const (
	literalAlphabet alphabet = iota
	distanceAlphabet
	headerAlphabet
)

// The kinds of symbol. isUnknown must be zero, as that is the kind of a cleared entry.
const (
	isUnknown = iota // a code that is too long for the quick table, or an invalid code
	isLiteral        // a byte, or in a header one length
	isMatch          // a length or a distance
	isEnd            // the end of a block
	isRepeat         // in a header, a run of the last length
	isZeros          // in a header, a run of zeros
)

// quickBits is the length of the longest code that one look-up decodes. It can be no larger: [unrolled] takes two such
// codes, and a length's 5 extra bits between them, from the 25 bits of one peek.
const quickBits = 10

// A table decodes the Huffman codes of one alphabet's symbols.
type table struct {
	// quick is indexed by the next quickBits of the input, and decodes the codes that are no longer than that.
	// For the header alphabet it is indexed by only longestHeaderCode bits, and the rest of it is stale.
	quick    [1 << quickBits]entry
	alphabet alphabet
	// counts and symbols decode longer codes, by their rank among the codes of their length. counts has the number of
	// codes of each length, and symbols has the symbols in the order of their codes.
	counts  perLength
	symbols [fixedLiterals]uint16
}

// An entry is the meaning of a code. It is a vector, which the SPU loads or stores in one instruction.
type entry struct{ fields spu.Uint4 }

func (e entry) bits() uint32     { return e.fields[0] } // the code's length, with its extra bits
func (e entry) codeBits() uint32 { return e.fields[1] } // the code's length alone
func (e entry) base() uint32     { return e.fields[2] } // the least value of the symbol's span
func (e entry) kind() uint32     { return e.fields[3] } // isLiteral, isMatch and so on

// value returns the value of the code and extra bits in the lowest bits of a word of input.
func (e entry) value(word uint32) int {
	base := e.base()
	extra := lowBits(word, e.bits()) >> (e.codeBits() & 31)
	return int(base + extra)
}

// entry returns the table entry of a symbol whose code is codeBits long.
func (a alphabet) entry(symbol, codeBits int) entry {
	kind := uint32(isUnknown)
	s := span{base: symbol}
	switch {
	case a == literalAlphabet && symbol < endOfBlock, a == headerAlphabet && symbol < repeatLast:
		kind = isLiteral
	case a == literalAlphabet && symbol == endOfBlock:
		kind = isEnd
	case a == literalAlphabet && symbol < literalSymbols:
		kind = isMatch
		s = lengthSpan(symbol)
	case a == distanceAlphabet && symbol < distanceSymbols:
		kind = isMatch
		s = distanceSpan(symbol)
	case a == headerAlphabet && symbol == repeatLast:
		kind = isRepeat
		s = headerSpan(symbol)
	case a == headerAlphabet:
		kind = isZeros
		s = headerSpan(symbol)
	}
	return entry{spu.Uint4{uint32(codeBits + s.extra), uint32(codeBits), uint32(s.base), kind}}
}

// build makes the table from each symbol's code length, and reports whether the lengths are valid. They are if they
// form a complete prefix code, an empty code, or a single code of one bit.
func (t *table) build(a alphabet, lengths []uint8) bool {
	var next, index perLength
	t.alphabet = a
	countCodes(&t.counts, lengths)
	firstCodes(&next, &t.counts)
	const complete = 1 << longestCode
	// covered is the Kraft sum, scaled by complete: a code of n bits adds 2^(longestCode-n) to it. firstCodes has
	// already added up the shorter codes.
	covered := next[longestCode] + t.counts[longestCode]
	singleBit := covered == complete/2 && t.counts[1] == 1
	if covered != complete && covered != 0 && !singleBit {
		return false
	}
	// next[length] is the next code of that length, and index[length] is that code's place in t.symbols.
	for length := 1; length <= longestCode; length++ {
		index[length] = index[length-1] + t.counts[length-1]
	}
	quick := t.quick[:]
	if a == headerAlphabet {
		quick = quick[:1<<longestHeaderCode]
	}
	clear(quick)
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		t.symbols[index[length]] = uint16(symbol)
		index[length]++
		first := int(reversed(next[length], length))
		next[length]++
		if length <= quickBits {
			// Fill each entry whose index starts with the code, whatever bits follow.
			e := a.entry(symbol, int(length))
			for i := first; i < len(quick); i += 1 << length {
				quick[i] = e
			}
		}
	}
	return true
}

// A reading is a symbol of the input, with its extra bits.
type reading struct {
	kind  int // isLiteral, isMatch and so on; isUnknown if the code is invalid
	value int // a byte, a length or a distance
	bits  int // the bits of input that the code and its extra bits take
}

// read decodes the symbol at a bit of the input. t must not be a table of the header alphabet.
func (f *Inflater) read(t *table, bit int) reading {
	word := f.peek(bit)
	e := t.quick[lowBits(word, quickBits)]
	if e.kind() == isUnknown {
		return f.readLong(t, bit)
	}
	return reading{kind: int(e.kind()), value: e.value(word), bits: int(e.bits())}
}

// readLong is like read, but decodes a bit at a time, and so handles a code of any length.
//
//go:noinline
func (f *Inflater) readLong(t *table, bit int) reading {
	word := f.peek(bit)
	rank := int32(0)    // the rank of the bits so far, among the codes of their length
	shorter := int32(0) // the number of codes with fewer bits
	for length := 1; length <= longestCode; length++ {
		rank = rank<<1 | int32(word&1)
		word >>= 1
		count := t.counts[length]
		if rank < count {
			e := t.alphabet.entry(int(t.symbols[shorter+rank]), length)
			extra := lowBits(f.peek(bit+length), e.bits()-e.codeBits())
			return reading{kind: int(e.kind()), value: int(e.base() + extra), bits: int(e.bits())}
		}
		rank -= count
		shorter += count
	}
	return reading{kind: isUnknown}
}
