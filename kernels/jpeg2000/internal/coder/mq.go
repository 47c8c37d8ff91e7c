package coder

import "math/bits"

// The MQ coder keeps an interval, which each decision cuts in two. The lower part has a width Qe that the context's
// state gives. It belongs to the less probable symbol (LPS), and the upper part to the more probable symbol (MPS),
// except that they are exchanged if the lower part is the larger. The chosen part is then doubled until it fills its
// register again, which the standard calls renormalisation. Whenever that is needed, the context moves to another
// state. In the terms LPS and MPS, a symbol is just a bit, and not the type [symbol].

// estimates is Table C.2. Each row has a Qe, and the indices of the next row after a renormalisation, for each symbol.
var estimates = [...]struct {
	qe                 uint16
	afterMPS, afterLPS uint8
}{
	{0x5601, 1, 1}, {0x3401, 2, 6}, {0x1801, 3, 9}, {0x0ac1, 4, 12}, {0x0521, 5, 29}, {0x0221, 38, 33},
	{0x5601, 7, 6}, {0x5401, 8, 14}, {0x4801, 9, 14}, {0x3801, 10, 14}, {0x3001, 11, 17}, {0x2401, 12, 18},
	{0x1c01, 13, 20}, {0x1601, 29, 21}, {0x5601, 15, 14}, {0x5401, 16, 14}, {0x5101, 17, 15}, {0x4801, 18, 16},
	{0x3801, 19, 17}, {0x3401, 20, 18}, {0x3001, 21, 19}, {0x2801, 22, 19}, {0x2401, 23, 20}, {0x2201, 24, 21},
	{0x1c01, 25, 22}, {0x1801, 26, 23}, {0x1601, 27, 24}, {0x1401, 28, 25}, {0x1201, 29, 26}, {0x1101, 30, 27},
	{0x0ac1, 31, 28}, {0x09c1, 32, 29}, {0x08a1, 33, 30}, {0x0521, 34, 31}, {0x0441, 35, 32}, {0x02a1, 36, 33},
	{0x0221, 37, 34}, {0x0141, 38, 35}, {0x0111, 39, 36}, {0x0085, 40, 37}, {0x0049, 41, 38}, {0x0025, 42, 39},
	{0x0015, 43, 40}, {0x0009, 44, 41}, {0x0005, 45, 42}, {0x0001, 45, 43}, {0x5601, 46, 46},
}

// halfBits is the number of bits in each half of a word. Qe and the interval's width are kept in the upper half.
const halfBits = 16

// lowerHalf masks the lower half of a word.
const lowerHalf = (1 << halfBits) - 1

// A state is a context's probability estimate. Its upper 16 bits are Qe. Its lower 16 bits are twice the index of its
// row of estimates, plus the value of the MPS.
type state uint32

// stateOf returns the state with a row of estimates and an MPS of 0 or 1.
func stateOf(row uint8, mps int) state {
	return (state(estimates[row].qe) << halfBits) | (state(row) << 1) | state(mps)
}

// qe returns Qe, in the upper half of a word.
func (s state) qe() uint32 { return uint32(s) &^ lowerHalf }

// index returns the state's index in successors.
func (s state) index() int { return int(s) & (len(successors) - 1) }

// successors gives the state after a renormalisation, indexed by [state.index] and the bit that was coded. It
// needs two elements for each row of estimates. Its length is the next power of two, for the mask in that method.
var successors [128][2]state

// uniformRow is the row of estimates that never adapts.
const uniformRow = 46

// init fills successors.
func init() {
	const evenOdds = 0x5601 // the Qe at which an LPS becomes the new MPS: the table's SWITCH column
	for row, e := range estimates {
		for mps := range 2 {
			next := &successors[2*row+mps]
			next[mps] = stateOf(e.afterMPS, mps)
			next[1-mps] = stateOf(e.afterLPS, mps)
			if e.qe == evenOdds && row != uniformRow {
				next[1-mps] = stateOf(e.afterLPS, 1-mps)
			}
		}
	}
}

// states has each context's state, indexed by a symbol's contextBits. That saves a shift, and leaves the odd elements
// unused.
type states [contextBits + 1]state

// contextBits masks the context in a symbol.
const contextBits = 0b11_1110

// reset gives each context its initial state, from Table D.7.
func (s *states) reset() {
	const ( // rows of estimates
		usualRow    = 0
		runRow      = 3
		isolatedRow = 4
	)
	for context := range contextCount {
		s[2*context] = stateOf(usualRow, 0)
	}
	s[0] = stateOf(isolatedRow, 0) // the context with no significant neighbour
	s[runSymbol] = stateOf(runRow, 0)
	s[uniformSymbol] = stateOf(uniformRow, 0)
}

// halfFull is the least that the interval's width can be after a renormalisation: half of a word's range.
const halfFull = 1 << 31

// doublings returns how often a width must be doubled to reach halfFull.
func doublings(width uint32) int { return bits.LeadingZeros32(width) & 31 }

// below returns 1 if a < b, and otherwise 0. It compiles without a branch, for both the host and the SPU.
func below(a, b uint32) uint32 {
	if a < b {
		return 1
	}
	return 0
}

// onlyIf returns v if bit is 1, and 0 if bit is 0. It has no branch.
func onlyIf(bit, v uint32) uint32 { return v & -bit }

// Stuffing is the byte value after which the next byte has only seven bits of data, so that the pair never looks like a
// marker. In a block's code the eighth bit absorbs any carry. Packet headers follow the same rule.
const Stuffing = 0xff

// BitsAfter returns how many bits of data the byte after b has.
func BitsAfter(b uint32) int {
	if b == Stuffing {
		return 7
	}
	return 8
}
