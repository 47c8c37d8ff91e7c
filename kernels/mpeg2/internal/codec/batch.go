package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

const (
	// BatchSize is the most macroblocks in a batch. It is a choice: a larger batch takes fewer calls and DMA commands
	// per row, but more of an SPE's 256 KiB of local store. It divides the rows of frames 720 and 1920 wide evenly.
	BatchSize = 15
	// FetchQuads is the most quads of reference frames that a batch may need: 20 KiB, a choice with the same trade.
	// That is well below BatchSize * maxMacroblockFetch, so a batch ends early if its next macroblock might not fit.
	FetchQuads = 1280
	// MaxPieces is the most pieces that those quads may come in. The smallest piece is a tile's chroma and one more
	// cache line.
	MaxPieces = FetchQuads / (ChromaSide + cacheLineQuads)

	blocksPerMacroblock = lumaBlocks + 2 // and one each of Cb and Cr
	maxVectors          = 4              // the most motion vectors of a macroblock: for two fields, in two directions
	// maxMacroblockFetch is the most quads that one macroblock may need. Each vector needs two strips, and from each
	// strip a tile's rows and one more cache line for each plane.
	maxMacroblockFetch = maxVectors * 2 * (TileQuads + planes*cacheLineQuads)
)

type (
	// Pieces lists what a batch needs of other frames.
	Pieces [MaxPieces]Piece
	// Fetched holds those pieces, one straight after another.
	Fetched [FetchQuads]Quad
	// Tiles holds the tile of each of a batch's macroblocks, one after another.
	Tiles [BatchSize * TileQuads]Quad
)

// A Piece is a few whole cache lines of a strip of a reference frame. Both numbers are in bytes, and it has the form
// of an element of a DMA list.
type Piece struct {
	Bytes uint32
	At    uint32 // from the start of the first frame
}

// blockCoefficients is the number of values in a [Block].
const blockCoefficients = 8 * 8

// A Block is 8 x 8 values. It holds DCT coefficients column by column, or the samples that they transform to row by
// row.
type Block [8]spu.Short8

// A Batch is some neighbouring macroblocks that have been parsed, as two lists of work. Reconstruction does the
// predictions first, and then transforms each block and adds it to its place.
type Batch struct {
	blocks      [BatchSize * blocksPerMacroblock]Block
	places      [BatchSize * blocksPerMacroblock]place // places[i] is where blocks[i] belongs
	predictions [BatchSize * maxVectors * planes]prediction

	blockCount, predictionCount int // how many entries are in use, from the start of the arrays
}

// A prediction describes how to make the luma or the chroma of a tile, or one field of either, from two neighbouring
// strips. Each sample is the mean of four: a sample of the reference frame, the one to its right, and the two below
// those. If across or down is 0, some of the four are the same sample.
type prediction struct {
	left, right uint16 // the first row of each strip, in Fetched
	to          uint16 // the first row, in Tiles
	height      uint16 // 16 or 8, counting the rows of both fields
	step        uint16 // from one row to the next: frameStep or fieldStep
	shift       uint16 // the bytes of the left strip that come before the first sample
	across      uint16 // bytes to the next sample if the vector has a horizontal half sample, and otherwise 0
	down        uint8  // rows to the sample below if the vector has a vertical half sample, and otherwise 0
	second      bool   // the tile already has a prediction from the other direction, to be averaged with this one
}

// The steps from one row to the next, in rows of the frame. A field is every other row.
const (
	frameStep = 1
	fieldStep = 2
)

// A place is where a block belongs in the tiles.
type place struct {
	to       uint16 // the first row, in Tiles
	step     uint16 // from one row to the next: frameStep or fieldStep
	halfQuad uint16 // which eight bytes of each row: leftLuma, rightLuma, cb or cr
	intra    bool   // there is no prediction, so the block replaces what is there
}

// A half-quad is the eight bytes of a quad that one row of a block covers: the left or right half of a quad of luma, or
// the even or odd bytes of a quad of chroma.
const (
	leftLuma = iota
	rightLuma
	cb
	cr
	halfQuads // their number
)
