package codec

// This file turns the lists of variable-length codes in codes.go into tables, which decode in one look-up. Names such
// as B.14 are those of the tables in the MPEG-2 standard.

// A symbol is an entry of a table: a code's length in the low byte, and the code's value in the high byte.
type symbol uint16

// noSymbol is the entry for bits that start no valid code.
const noSymbol = 0

func newSymbol(length, value int) symbol { return symbol((value << 8) | length) }

func (s symbol) length() int { return int(s & 0xff) }
func (s symbol) value() int  { return int(s >> 8) }

// The tables of symbols are indexed by as many bits as their longest code has.
const (
	incrementBits = 11
	typeBits      = 6
	patternBits   = 9
	motionBits    = 10
	sizeBits      = 10
)

// Each of these tables decodes the list of codes that has the like name: increments decodes incrementCodes.
var (
	increments [1 << incrementBits]symbol
	types      [len(typeCodes)][1 << typeBits]symbol // by the picture's kind
	patterns   [1 << patternBits]symbol
	motions    [1 << motionBits]symbol
	sizes      [planes][1 << sizeBits]symbol // of luma, and of chroma
)

// A token is an entry of a table of coefficients: the length of a code with its sign, a run of zeros, and the level
// (magnitude) of the coefficient that ends the run. A special code has endOfBlock, escape or noCode as its run.
type token uint32

// The length is in a token's lowest byte. These are the positions of the run's byte, and of the level above it.
const runShift, levelShift = 8, 16

// firstLevelOne is the token for the bit 1 and a sign at the start of an inter block: a length of 2, a run of 0 and a
// level of 1. No block starts with the end code, so this first coefficient can have a shorter code than in table B.14.
const firstLevelOne token = 2 | (1 << levelShift)

func newToken(length, run, level int) token {
	return token(length | (run << runShift) | (level << levelShift))
}

func (t token) length() int { return int(t & 0xff) }
func (t token) run() int    { return int((t >> runShift) & 0xff) }
func (t token) level() int  { return int(t >> levelShift) }

// A coefficient's code is either short, with up to 8 bits, or long, with up to 16 bits of which the first six are
// zeros.
const (
	shortBits  = 8
	longBits   = 16
	longZeros  = 6
	longTokens = 1 << (longBits - longZeros)
)

// A tokenTable decodes coefficients. Its first longTokens entries are for the long codes, and the rest for the short
// ones.
type tokenTable [longTokens + (1 << shortBits)]token

// tokenTables decode tables B.14 and B.15. They are indexed by intra_vlc_format.
var tokenTables [2]tokenTable

// interFormat is the index of table B.14, which inter blocks always use.
const interFormat = 0

// find returns the token that a word starts with.
func (t *tokenTable) find(word uint32) token {
	index := longTokens + (word >> (wordBits - shortBits))
	long := word >> (wordBits - longBits)
	if long < longTokens { // the word starts with longZeros zeros
		index = long
	}
	return t[index]
}

func init() {
	fillSymbols(increments[:], incrementBits, incrementCodes[:])
	for kind := I; kind <= B; kind++ {
		fillSymbols(types[kind][:], typeBits, typeCodes[kind][:])
	}
	fillSymbols(patterns[:], patternBits, patternCodes[:])
	fillSymbols(motions[:], motionBits, motionCodes[:])
	fillSymbols(sizes[luma][:], sizeBits, lumaSizeCodes[:])
	fillSymbols(sizes[chroma][:], sizeBits, chromaSizeCodes[:])
	for format := range tokenTables {
		tokenTables[format].fill(format)
	}
}

// fillSymbols fills a table that is indexed by the given number of bits, from a list of codes indexed by their values.
func fillSymbols(table []symbol, bits int, codes []code) {
	for value, c := range codes {
		if c.length > 0 {
			entry := newSymbol(int(c.length), value)
			enterCode(table, bits, c, entry)
		}
	}
}

// fill makes the table of B.14 for format 0, or of B.15 for format 1.
func (t *tokenTable) fill(format int) {
	for i := range t {
		t[i] = newToken(0, noCode, 0)
	}
	for _, row := range coefficientCodes {
		c := row.codes[format]
		length := int(c.length)
		if row.level > 0 {
			length++ // the sign
		}
		entry := newToken(length, int(row.run), int(row.level))
		if c.length <= shortBits {
			enterCode(t[longTokens:], shortBits, c, entry)
		} else {
			enterCode(t[:longTokens], longBits, c, entry)
		}
	}
}

// enterCode sets every entry of a table whose index starts with the code c. An index has the given number of bits.
func enterCode[Entry symbol | token](table []Entry, bits int, c code, entry Entry) {
	spare := bits - int(c.length)
	first := int(c.bits) << spare
	matching := table[first:][:1<<spare]
	for i := range matching {
		matching[i] = entry
	}
}
