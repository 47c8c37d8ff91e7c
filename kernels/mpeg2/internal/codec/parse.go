package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// MarginWords is the most words that the parser may read past the end of a damaged row. It checks for the end after
// each macroblock, and the longest macroblock has a code of 24 bits for each coefficient. A word for each code leaves
// room for the macroblock's headers too.
const MarginWords = blocksPerMacroblock * blockCoefficients

// startCodeZeros is the number of zero bits that begin a start code. No macroblock starts with so many.
const startCodeZeros = 23

// A Parser reads a row of macroblocks, which is one or more slices.
type Parser struct {
	coding *Coding
	kind   Kind // a copy of coding.Kind
	row    int  // counted from 0, in macroblocks

	// These describe the frames.
	width, height int    // in luma samples, rounded up to whole macroblocks
	strip         uint16 // the size of a strip, in quads; the SPU multiplies 16-bit numbers in one instruction
	frames        [2]int // the offset of the reference frame in each direction, in quads

	words    []uint32 // see [Row]
	bit, end int      // the next bit of the words, and the end of the row's bits
	fault    Fault    // the row's first fault, or None

	column    int // the column of the next macroblock
	increment int // the macroblocks up to and including the next coded one, or 0 if its address is not yet read

	// These carry over from one macroblock to the next, within a slice.
	scale    uint8        // the quantiser's scale
	dc       [3]int       // the predictors of Y, Cb and Cr
	vectors  [2][2]vector // the predictors, by direction and then by field
	lastType int          // the type flags of the last coded macroblock, whose directions a skipped one repeats

	// These belong to the batch that is being parsed.
	batch  *Batch
	tile   int // the offset of the macroblock's tile in the batch's [Tiles], in quads
	pieces fetchList
}

// A Row says which macroblocks to parse.
type Row struct {
	Number int // counted from 0 at the top of the frame, in macroblocks
	// Words hold the row's slices, with their start codes, from the bit First up to the bit End. They are big-endian.
	// At least startCodeZeros zero bits must follow, and then MarginWords words of any value.
	Words      []uint32
	First, End int
	// Frames has the offset of the reference frame in each direction of prediction, in quads.
	Frames [2]int
}

// Start begins a row.
func (p *Parser) Start(c *Coding, row Row) {
	p.coding = c
	p.kind = c.Kind
	p.width = int(c.Columns) * Side
	p.height = int(c.Rows) * Side
	p.strip = uint16(c.strip())
	p.row = row.Number
	p.frames = row.Frames
	p.words = row.Words
	p.bit = row.First
	p.end = row.End
	p.fault = None
	p.column = 0
	p.increment = 0
}

// Progress is what one call of [Parser.Parse] has done.
type Progress struct {
	Macroblocks, Pieces int   // the number of each in the batch
	Fault               Fault // if there is one, the batch is of no use
}

// Parse fills a batch with the row's next macroblocks, and lists the pieces that they need. The row must have
// macroblocks left.
func (p *Parser) Parse(b *Batch, pieces *Pieces) Progress {
	b.blockCount = 0
	b.predictionCount = 0
	p.batch = b
	p.pieces.reset(pieces)
	columns := int(p.coding.Columns)
	first, limit := p.column, min(p.column+BatchSize, columns)
	for p.column < limit && p.pieces.hasRoom() && p.fault == None {
		p.tile = (p.column - first) * TileQuads
		p.next()
		p.column++
	}
	if p.column == columns {
		// The row is full, so neither a coded macroblock nor any bit but zero may remain.
		hasMore := p.increment > 0 || p.skipZeros()
		if hasMore {
			p.fail(BadAddress)
		}
	}
	return Progress{Macroblocks: p.column - first, Pieces: p.pieces.count, Fault: p.fault}
}

// next adds one macroblock to the batch.
func (p *Parser) next() {
	if p.increment == 0 {
		leadingBits := peek(p.words, p.bit) >> (wordBits - startCodeZeros)
		if leadingBits == 0 {
			p.startSlice()
		} else {
			p.increment = p.readIncrement()
		}
		if p.fault != None {
			return
		}
	}
	p.increment--
	if p.increment > 0 {
		p.skipMacroblock()
	} else {
		p.readMacroblock()
	}
	p.check(p.bit <= p.end, Cut)
}

// startSlice reads a slice's header (6.2.4), and the address of its first macroblock.
func (p *Parser) startSlice() {
	found := p.skipZeros()
	if !found {
		p.fail(Cut)
		return
	}
	p.check(p.bit%8 == 7, BadCode) // the 1 of a start code ends a byte
	p.bit += 1 + 8                 // that 1, and a byte with the row's number, which the caller has already read
	p.readScale()
	for { // skip extra_information_slice, which decoding does not need; a flag precedes each of its bytes
		hasByte := p.take(1) == 1
		if !hasByte || p.bit >= p.end {
			break
		}
		p.bit += 8
	}
	address := p.readIncrement() // a column, counted from 1
	p.check(address == p.column+1, BadAddress)
	p.increment = 1 // a slice's first macroblock is never skipped
	p.resetDC()
	p.resetVectors()
}

// readIncrement reads the distance, in macroblocks, from the last coded macroblock to the next.
func (p *Parser) readIncrement() int {
	const perEscape = 33 // what each macroblock_escape code adds to the distance
	for escaped := 0; ; escaped += perEscape {
		increment := p.decode(increments[:], incrementBits)
		if increment != addressEscape {
			return escaped + increment
		}
	}
}

// nonLinearScales gives the quantiser's scale for each code, when q_scale_type is 1 (table 7-6).
var nonLinearScales = [32]uint8{
	0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 22,
	24, 28, 32, 36, 40, 44, 48, 52, 56, 64, 72, 80, 88, 96, 104, 112,
}

// readScale reads the quantiser's scale into p.scale.
func (p *Parser) readScale() {
	scaleCode := p.take(5) // quantiser_scale_code
	p.check(scaleCode != 0, BadCode)
	p.scale = uint8(2 * scaleCode) // the linear scale of table 7-6
	if p.coding.NonLinear == 1 {
		p.scale = nonLinearScales[scaleCode]
	}
}

// The values of frame_motion_type.
const (
	reservedMotion = iota
	fieldMotion
	frameMotion
	dualPrimeMotion
)

// readMacroblock reads a macroblock (6.2.5), after its address.
func (p *Parser) readMacroblock() {
	flags := p.decode(types[p.kind][:], typeBits)
	p.lastType = flags
	moves := flags&(hasForward|hasBackward) != 0
	motionType := frameMotion
	dctType := frameDCT
	if p.coding.FrameOnly == 0 {
		if moves {
			motionType = p.take(2) // frame_motion_type
			p.check(motionType != reservedMotion, BadCode)
			p.check(motionType != dualPrimeMotion, DualPrime)
		}
		if flags&(isIntra|hasPattern) != 0 {
			dctType = p.take(1) // dct_type
		}
	}
	if spu.Expect(flags&hasScale != 0, false) {
		p.readScale()
	}
	if flags&isIntra != 0 {
		p.resetVectors()
		p.readIntraBlocks(dctType)
		return
	}
	p.resetDC()
	if moves {
		byFields := motionType == fieldMotion
		p.readMotion(flags, byFields)
	} else {
		p.predictStill()
	}
	if flags&hasPattern != 0 {
		pattern := p.decode(patterns[:], patternBits)
		p.readInterBlocks(pattern, dctType)
	}
}

// skipMacroblock makes a macroblock that the stream leaves out (7.6.6).
func (p *Parser) skipMacroblock() {
	p.resetDC()
	switch {
	case p.kind == P:
		p.predictStill()
	case p.lastType&isIntra != 0: // always so in an I picture
		p.fail(BadSkip)
	default:
		p.repeatMotion(p.lastType)
	}
}
