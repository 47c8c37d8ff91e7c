// Package coder quantises and codes JPEG 2000's code blocks (ITU-T T.800, Annexes C to E). It is in the subset of Go
// that compiles for the SPU, the Cell's vector processor, and the host runs the same source.
//
// A block is coded one bit plane at a time, from the highest, in three passes: significance propagation, magnitude
// refinement and clean-up. A coefficient is significant once a 1 bit of its magnitude has been coded. Each pass scans
// stripes of four rows, column by column, and gives every bit a context that depends on the coefficient's eight
// neighbours. The MQ coder, an arithmetic coder, adapts to the probability of a 1 in each context.
//
// There are three variants, which give the same results. [reference] works on one coefficient at a time, and is the one
// that the host uses. [simd] finds the contexts of 16 coefficients at once, and [unrolled] adds a quicker MQ coder.
//
// Many indexes and shift counts are masked, as in plane&31. Such a mask does not change the result, but saves the
// compiler a range check.
package coder

// Limits on a block.
const (
	Side         = 64 // columns or rows
	MaxBitPlanes = 30 // what fits in a decoder's word, beside the sign and a bit for half a step
	MaxPasses    = passKinds*MaxBitPlanes - absentPasses
	// MaxBytes is the [Room] of the largest block.
	MaxBytes = roomPerSample*Side*Side + roomPerBlock

	// A sample takes at most MaxBitPlanes decisions of the MQ coder, and one for its sign. The coder spends about one
	// bit on a decision that it cannot predict, and roomPerSample allows two.
	roomPerSample = 8 // bytes
	// roomPerBlock is a generous margin for a tiny block, whose contexts have no time to adapt.
	roomPerBlock = 128 // bytes
)

// Room returns the bytes to set aside for a block's code, given the block's area in samples. It is at least twice what
// the code of random 27-bit magnitudes takes.
func Room(area int) int { return roomPerSample*area + roomPerBlock }

// Passes returns the number of passes that code a number of bit planes.
func Passes(bitPlanes int) int { return max(passKinds*bitPlanes-absentPasses, 0) }

// Unfinished returns how many of a block's bit planes still lack a pass, once the given number of passes are coded.
func Unfinished(bitPlanes, passes int) int {
	next, _ := nthPass(bitPlanes, passes)
	return next + 1 // the next pass's plane, and those below it
}

// The kinds of pass, in their order within a bit plane.
const (
	propagation = iota
	refinement
	cleanUp
	passKinds
)

// absentPasses counts the passes that a block's highest bit plane lacks: it has only a clean-up pass.
const absentPasses = passKinds - 1

// nthPass returns the bit plane and the kind of a block's n'th pass.
func nthPass(bitPlanes, n int) (plane, kind int) {
	n += absentPasses // count as if the highest plane had them
	return bitPlanes - 1 - n/passKinds, n % passKinds
}

// A Sample is a coefficient of the reversible transform, or of the irreversible one.
type Sample interface{ int32 | float32 }

// A Shape is what the coder must know of a block besides its coefficients.
type Shape struct {
	Width, Height int
	Orientation   int // of its sub-band: 0 to 3 for LL, HL, LH and HH
}

// orientations is the number of values of a [Shape]'s Orientation.
const orientations = 4

// orientationMask leaves an Orientation unchanged. It shows the compiler that an index needs no bounds check.
const orientationMask = orientations - 1

const (
	stripeRows = 4
	maxStripes = Side / stripeRows
	signShift  = 31
	signBit    = 1 << signShift
)

// A stripe holds four rows of coefficients, column by column. Each coefficient is a magnitude, with signBit set if the
// coefficient is negative.
type stripe [stripeRows * Side]uint32

// at returns the coefficient in column x and row y.
func (s *stripe) at(x, y int) *uint32 { return &s[(x*stripeRows+y)&(len(s)-1)] }

// A block is the state that encoding and decoding have in common.
type block struct {
	Shape
	coefficients [maxStripes]stripe
	// columns has a border all round, so that every column has eight neighbours. Column x of stripe s is at [s+1][x+1].
	columns [1 + maxStripes + 1]stripeColumns
}

// stripes returns the number of stripes that cover the block.
func (b *block) stripes() int { return (b.Height + stripeRows - 1) / stripeRows }

// rowsOf returns the set of the rows of stripe s that lie inside the block. See [column] for the form of a set.
func (b *block) rowsOf(s int) column {
	missing := max(stripeRows*(s+1)-b.Height, 0)
	return ownRows & (ownRows >> (rowBits * missing))
}

// clearColumns clears the flags of the block's stripes, and of the border above and below.
func (b *block) clearColumns() { clear(b.columns[:b.stripes()+2]) }

// update stores the flags of column x of stripe s, in which coefficients may have become significant. It also copies
// the flags of the first and last rows to the stripes above and below.
func (b *block) update(s, x int, own column) {
	// A shift by stripeBits moves a row's flags to where an adjacent stripe's [column] keeps the same row.
	const stripeBits = stripeRows * rowBits
	const firstRow = significanceAndSign << rowBits     // those two flags of the stripe's first row
	const rowAbove = significanceAndSign                // and of the row just above the stripe
	b.columns[s][x+1] |= (own & firstRow) << stripeBits // the stripe above keeps the first row as its row below
	b.columns[s+1][x+1] = own
	b.columns[s+2][x+1] |= (own >> stripeBits) & rowAbove // the stripe below keeps the last row as its row above
}
