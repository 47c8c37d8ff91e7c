package codec

// This file has the entry points that package mpeg2cell calls on an SPE.

// Each SPE has its own copy of these variables.
var (
	parser Parser
	// batches are used in turn, so that one can be parsed while DMA fetches the other's pieces.
	batches [Slots]Batch
)

// Slots is the number of batches that an SPE has.
const Slots = 2

// Initialise does nothing itself. The first routine that an SPE calls also builds the package's tables, so calling this
// one first keeps that cost out of the others.
func Initialise() {}

// StartRow is [Parser.Start], with the fields of its [Row] as arguments.
func StartRow(c *Coding, number int, words []uint32, first, end, forward, backward int) {
	parser.Start(c, Row{Number: number, Words: words, First: first, End: end, Frames: [2]int{forward, backward}})
}

// Parse is [Parser.Parse] for the batch in a slot. [Unpack] decodes its result.
func Parse(slot int, pieces *Pieces) uint32 {
	progress := parser.Parse(&batches[slot], pieces)
	return pack(progress)
}

// ReconstructReference makes the tiles of the batch in a slot, with the plain loops.
func ReconstructReference(slot int, fetched *Fetched, tiles *Tiles) {
	reconstruct[reference](&batches[slot], fetched, tiles)
}

// ReconstructSIMD is ReconstructReference with the vector loops.
func ReconstructSIMD(slot int, fetched *Fetched, tiles *Tiles) {
	reconstruct[simd](&batches[slot], fetched, tiles)
}

// ReconstructUnrolled is ReconstructReference with the unrolled vector loops.
func ReconstructUnrolled(slot int, fetched *Fetched, tiles *Tiles) {
	reconstruct[unrolled](&batches[slot], fetched, tiles)
}

// A routine can return only one word, so Parse packs the fields of its Progress. From the top, Pieces has two bytes,
// and Macroblocks and Fault have one each.
const (
	piecesShift      = 16
	macroblocksShift = 8
	byteMask         = 0xff
)

func pack(p Progress) uint32 {
	return uint32((p.Pieces << piecesShift) | (p.Macroblocks << macroblocksShift) | int(p.Fault))
}

// Unpack decodes the result of [Parse].
func Unpack(word uint32) Progress {
	return Progress{
		Pieces:      int(word >> piecesShift),
		Macroblocks: int((word >> macroblocksShift) & byteMask),
		Fault:       Fault(word & byteMask),
	}
}
