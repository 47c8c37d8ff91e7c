package codec

import (
	"image"

	host "github.com/cellbench/cellbench/internal/simd"
)

// NewNativeLoops returns the quickest loops for this processor.
func NewNativeLoops() HostLoops {
	if host.Best == host.Portable {
		return NewPlainLoops()
	}
	return new(avx2Loops)
}

// avx2Loops are the [HostLoops] in AVX2 assembly. They predict straight from the frames, without copying the pieces.
type avx2Loops struct {
	// lines has, for each line of a [Fetched], the place in the frames that it would be copied from, in quads.
	lines [FetchQuads / lineQuads]int
}

func (l *avx2Loops) Reconstruct(b *Batch, frames []Quad, pieces []Piece, tiles *Tiles) {
	line := 0
	for _, piece := range pieces {
		first := int(piece.At / QuadBytes)
		end := first + len(piece.of(frames)) // slicing checks the bounds, which the assembly does not
		for quad := first; quad < end; quad += lineQuads {
			l.lines[line] = quad
			line++
		}
	}
	for i := range b.predictions[:b.predictionCount] {
		l.predict(&b.predictions[i], frames, tiles)
	}
	for i := range b.blocks[:b.blockCount] {
		l.add(&b.blocks[i], &b.places[i], tiles)
	}
}

// source returns the quad of the frames that would be copied to a place in a [Fetched].
func (l *avx2Loops) source(frames []Quad, fetched uint16) *samples {
	return (*samples)(&frames[l.lines[fetched/lineQuads]+int(fetched%lineQuads)])
}

// predict calls the assembly for one prediction.
func (l *avx2Loops) predict(p *prediction, frames []Quad, tiles *Tiles) {
	second := &noZ
	if p.second {
		second = &allZ
	}
	to := (*samples)(&tiles[p.to])
	left, right := l.source(frames, p.left), l.source(frames, p.right)
	height := int(p.height) * QuadBytes
	step, down := int(p.step)*QuadBytes, int(p.down)*QuadBytes
	here, across := &stripShuffles[p.shift], &stripShuffles[p.shift+p.across]
	predictAVX2(to, left, right, height, step, down, here, across, second)
}

// add calls the assembly that transforms a block and adds it to its place.
func (*avx2Loops) add(block *Block, at *place, tiles *Tiles) {
	widen, spread := &laneWidening[at.lane], &laneSpreading[at.lane]
	if at.intra {
		widen = &allZ
	}
	to := (*samples)(&tiles[at.to])
	step := int(at.step) * QuadBytes
	addAVX2(to, step, (*[8]int16)(&block[0]), widen, spread, &pairedBasis, &scalings)
}

func (*avx2Loops) Paint(frame *image.YCbCr, column, row int, tile *Tile) {
	// square returns the first sample of the macroblock in a plane, and panics unless all of them are within it.
	square := func(plane []byte, stride, side int) *byte {
		first := (row*stride + column) * side
		end := first + (side-1)*stride + side
		return &plane[first:end][0]
	}
	y := square(frame.Y, frame.YStride, Side)
	cb := square(frame.Cb, frame.CStride, ChromaSide)
	cr := square(frame.Cr, frame.CStride, ChromaSide)
	paintAVX2(y, cb, cr, frame.YStride, frame.CStride, (*samples)(&tile[0]))
}

// These are patterns for x86's byte shuffle. Each byte of a pattern is the index of a byte to take from a quad, or z
// for a zero.
var (
	// stripShuffles[n] is a pair of patterns that together take the 16 bytes from byte n of the left strip on. The
	// first takes the part in the left strip, and the second the part in the right strip.
	stripShuffles [QuadBytes + 1][2]samples
	// laneWidening takes a lane's bytes as 16-bit numbers, and laneSpreading moves eight bytes to the lane's positions.
	laneWidening, laneSpreading [lanes]samples
	// allZ is the pattern that gives only zeros. Every byte has its top bit set, so it also serves as a blend's mask
	// for true, with noZ for false.
	allZ, noZ samples
)

func init() {
	for i := range allZ {
		allZ[i] = z
	}
	for shift := range stripShuffles {
		stripShuffles[shift] = [2]samples{allZ, allZ}
		for i := range QuadBytes {
			from := shift + i
			stripShuffles[shift][from/QuadBytes][i] = uint8(from % QuadBytes)
		}
	}
	for lane, bytes := range laneBytes {
		laneWidening[lane] = allZ
		laneSpreading[lane] = allZ
		for i := range 8 {
			at := bytes.first + i*bytes.step
			laneWidening[lane][2*i] = uint8(at)
			laneSpreading[lane][at] = uint8(i)
		}
	}
}

// These are the constants of [transformLine], as [addAVX2] takes them.
var (
	pairedBasis = [4][4][8][2]int16{
		{pairs(cos4, cos4), pairs(cos2, cos6), pairs(cos1, cos3), pairs(cos5, cos7)},
		{pairs(cos4, -cos4), pairs(cos6, -cos2), pairs(cos3, -cos7), pairs(-cos1, -cos5)},
		{pairs(cos4, -cos4), pairs(-cos6, cos2), pairs(cos5, -cos1), pairs(cos7, cos3)},
		{pairs(cos4, cos4), pairs(-cos2, -cos6), pairs(cos7, -cos5), pairs(cos3, -cos1)},
	}
	scalings = [2][2][8]int32{scaling(acrossShift), scaling(downShift)}
)

// pairs returns a vector that has two factors in each of its eight words.
func pairs(first, second int16) [8][2]int16 { return eightOf([2]int16{first, second}) }

// scaling returns the vectors with which a pass divides by 1<<shift: the half that it adds to round, and the shift.
func scaling(shift int32) [2][8]int32 {
	half := int32(1) << (shift - 1)
	return [2][8]int32{eightOf(half), eightOf(shift)}
}

func eightOf[T any](x T) [8]T { return [8]T{x, x, x, x, x, x, x, x} }
