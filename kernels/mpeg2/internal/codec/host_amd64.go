package codec

import (
	"image"

	host "github.com/cellbench/cellbench/internal/simd" // renamed, as simd is a type here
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
	// lines has, for each cache line of a [Fetched], the offset in the frames that it would be copied from, in quads.
	// A cache line here is the Cell's 128 bytes, whatever the host's is.
	lines [FetchQuads / cacheLineQuads]int
}

// Reconstruct first notes where each cache line of the pieces lies, in place of copying it.
func (l *avx2Loops) Reconstruct(b *Batch, frames []Quad, pieces []Piece, tiles *Tiles) {
	line := 0
	for _, piece := range pieces {
		first := int(piece.At / QuadBytes)
		end := first + len(piece.of(frames)) // slicing checks the bounds, which the assembly does not
		for quad := first; quad < end; quad += cacheLineQuads {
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

// source returns the quad of the frames that would be copied to the given offset in a [Fetched]. A prediction reads
// each strip within one piece, so its further rows follow that quad in the frames too.
func (l *avx2Loops) source(frames []Quad, fetched uint16) *samples {
	line, inLine := fetched/cacheLineQuads, fetched%cacheLineQuads
	return (*samples)(&frames[l.lines[line]+int(inLine)])
}

// predict calls the assembly for one prediction.
func (l *avx2Loops) predict(p *prediction, frames []Quad, tiles *Tiles) {
	isSecond := &allZeros // p.second as a mask
	if p.second {
		isSecond = &allOnes
	}
	to := (*samples)(&tiles[p.to])
	left, right := l.source(frames, p.left), l.source(frames, p.right)
	here := &stripShuffles[p.shift]
	across := &stripShuffles[p.shift+p.across]
	// A row is one quad, and the assembly takes its distances in bytes.
	height := int(p.height) * QuadBytes
	step := int(p.step) * QuadBytes
	down := int(p.down) * QuadBytes
	predictAVX2(to, left, right, height, step, down, here, across, isSecond)
}

// add calls the assembly that transforms a block and adds it to its place.
func (*avx2Loops) add(block *Block, at *place, tiles *Tiles) {
	widen, spread := &halfQuadWidening[at.halfQuad], &halfQuadSpreading[at.halfQuad]
	if at.intra {
		widen = &takeNothing // there is no prediction to add to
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
