package codec

// These are the routines that an SPE's control code calls. Each SPE has its own variables.
var (
	parser Parser
	// batches take turns, so that one can be parsed while the other's pieces are on their way.
	batches [Slots]Batch
)

// Slots is the number of batches that an SPE has.
const Slots = 2

// Initialise is empty. An SPE's first call of any routine makes the package's tables. Control code calls this one
// first, so that later calls take the same time on any SPE.
func Initialise() {}

// StartRow is [Parser.Start], with the fields of its [Row] as arguments.
func StartRow(c *Coding, number int, words []uint32, first, end, forward, backward int) {
	parser.Start(c, Row{Number: number, Words: words, First: first, End: end, Frames: [2]int{forward, backward}})
}

func Parse(slot int, pieces *Pieces) uint32 { return pack(parser.Parse(&batches[slot], pieces)) }

func ReconstructReference(slot int, fetched *Fetched, tiles *Tiles) {
	reconstruct[reference](&batches[slot], fetched, tiles)
}

func ReconstructSIMD(slot int, fetched *Fetched, tiles *Tiles) {
	reconstruct[simd](&batches[slot], fetched, tiles)
}

func ReconstructUnrolled(slot int, fetched *Fetched, tiles *Tiles) {
	reconstruct[unrolled](&batches[slot], fetched, tiles)
}

// pack makes the one word that a routine can return.
func pack(p Progress) uint32 { return uint32(p.Pieces<<16 | p.Macroblocks<<8 | int(p.Fault)) }

// Unpack returns the result of [Parse].
func Unpack(word uint32) Progress {
	return Progress{Pieces: int(word >> 16), Macroblocks: int((word >> 8) & 0xff), Fault: Fault(word & 0xff)}
}
