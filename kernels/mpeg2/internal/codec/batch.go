package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

const (
	// BatchSize is the most macroblocks in a batch.
	BatchSize = 15
	// FetchQuads is the most quads that a batch fetches.
	FetchQuads = 1280
	// MaxPieces is the most pieces that it fetches them in.
	MaxPieces = FetchQuads / (ChromaSide + lineQuads)

	blocksPerMacroblock = 6
	planes              = 2 // luma, and chroma
	maxVectors          = 4 // of a macroblock: for two fields, in two directions
	// maxMacroblockFetch is in quads. A vector needs two strips, and from each a tile's rows and a line more per plane.
	maxMacroblockFetch = maxVectors * 2 * (TileQuads + planes*lineQuads)
)

type (
	// Pieces lists what a batch needs of other frames.
	Pieces [MaxPieces]Piece
	// Fetched holds those pieces, one straight after another.
	Fetched [FetchQuads]Quad
	// Tiles holds the tile of each of a batch's macroblocks, one after another.
	Tiles [BatchSize * TileQuads]Quad
)

// A Piece is a few whole lines of a strip. It is in bytes, and has the form of an element of a DMA list.
type Piece struct {
	Bytes uint32
	At    uint32 // from the start of the first frame
}

// A Block is the columns of 8 x 8 coefficients, or the rows of the samples that they transform to.
type Block [8]spu.Short8

// A Batch is some neighbouring macroblocks that have been parsed, as two lists of work. The predictions are done first,
// and then each block is transformed and added to its place.
type Batch struct {
	blocks      [BatchSize * blocksPerMacroblock]Block
	places      [BatchSize * blocksPerMacroblock]place
	predictions [BatchSize * maxVectors * planes]prediction

	blockCount, predictionCount int
}

// A prediction makes the luma or the chroma of a tile, or one field of that, from two neighbouring strips. Each sample
// is the mean of four: one, that across from it, and the two below those. Where across or down is 0, they coincide.
type prediction struct {
	left, right uint16 // the first row of each strip, in Fetched
	to          uint16 // the first row, in Tiles
	height      uint16 // 16 or 8, counting the rows of both fields
	step        uint16 // from one row to the next: 2 for a field
	shift       uint16 // the bytes of the left strip that come before the first sample
	across      uint16 // bytes to the next sample if the vector has a half across, and otherwise 0
	down        uint8  // likewise, rows to the one below
	second      bool   // the tile has a prediction from the other direction, to be averaged with this
}

// A place is where a block belongs in the tiles.
type place struct {
	to    uint16 // the first row
	step  uint16 // from one row to the next: 2 for a field
	lane  uint16 // which bytes of each row
	intra bool   // there is no prediction, so the block replaces what is there
}

// The lanes of a quad, each of which has eight of its bytes.
const (
	leftLuma = iota
	rightLuma
	cb
	cr
	lanes
)
