package warpcell

import (
	"math"
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A routineKey holds everything that decides the code of a routine. Routines are cached by it.
type routineKey struct {
	variant
	// partial selects a routine that counts pixels outside the source as zero, and can write a single column.
	partial bool
	// run is the trip count, in rows, of the routine's pipelined loop, or 1 if it has no such loop. It is a power of
	// two, and must divide the height of every block that the routine fills.
	run int
}

// routine returns the SPU routine that fills one block. [blockWriter] lists the routine's arguments.
var routine = asm.Cached(func(k routineKey) *asm.Routine {
	name := k.name + " whole"
	if k.partial {
		name = k.name + " partial"
	}
	return asm.Build(name, func(b *asm.Builder) {
		w := newBlockWriter(b, k)
		switch k.style {
		case kit.Scalar:
			scalarBlock(w)
		case kit.Vector:
			vectorBlock(w)
		case kit.Pipelined:
			pipelinedBlock(w)
		}
	})
})

// These index a position's coordinates, and the rows of a matrix. The first two also index the columns
// that multiply an output pixel's x and y.
const (
	xAxis = iota
	yAxis
	wAxis
	matrixSide
)

// constantColumn is the index of a matrix's last column, which holds the constant terms.
const constantColumn = 2

// A homogeneous is a source position before its division by w: xh, yh and w.
type homogeneous [matrixSide]asm.Reg

// A block's parameters are six quadwords in the local store. The first three are the rows of the block's matrix,
// and these constants are the byte offsets of the others. Source coordinates are relative to [block.origin], which
// lies above and left of every position in the block. So no position is negative, and truncating one gives its floor.
const (
	fetchedOffset  = (matrixSide + iota) * kit.Quadword // x and y of the first pixel in the buffer
	insideOffset                                        // x, y, width and height of the box's part in the source
	columnsOffset                                       // the mask of the block's columns in a quadword of output
	parameterBytes                                      // the size of all six quadwords
)

// encode returns a block's parameters.
func encode(b *block, p placement) (words [parameterBytes / kit.Word]uint32) {
	for i, v := range b.local {
		row, column := i/matrixSide, i%matrixSide
		words[kit.Lanes*row+column] = math.Float32bits(float32(v))
	}
	set := func(offset int, values ...int) {
		for i, v := range values {
			words[offset/kit.Word+i] = uint32(v)
		}
	}
	fetched, inside := p.fetched.Sub(b.origin()), p.inside.Sub(b.origin())
	set(fetchedOffset, fetched.Min.X, fetched.Min.Y)
	set(insideOffset, inside.Min.X, inside.Min.Y, inside.Dx(), inside.Dy())
	// The mask covers one column, or all eight, since a wider block is made of whole quadwords.
	mask := words[columnsOffset/kit.Word:]
	const pixelsPerWord = kit.Word / pixelBytes
	halves := [pixelsPerWord]uint32{0xffff0000, 0x0000ffff} // the masks of a word's pixels
	for x := b.Min.X; x < min(b.Max.X, b.Min.X+quadPixels); x++ {
		pixel := x % quadPixels
		mask[pixel/pixelsPerWord] |= halves[pixel%pixelsPerWord]
	}
	return words
}

// A blockWriter writes a routine that fills one block. Its Builder has a method for each SPU instruction. Note that
// Sf, Sfh and Sfi ("subtract from") subtract their first operand from their second, and that the number of indices
// given to [asm.Builder.Pick] says whether they count words (4), halfwords (8) or bytes (16).
type blockWriter struct {
	*asm.Builder
	routineKey

	// The arguments, in order.
	parameters    asm.Reg // the address of the block's parameters
	source, pitch asm.Reg // the first pixel that was fetched, and the bytes from row to row
	out, outPitch asm.Reg // the block's first output pixel, and the bytes from row to row
	columns, rows asm.Reg // the block's size, in pixels

	// The parameters, in every lane.
	m       [matrixSide][matrixSide]asm.Reg // the block's matrix
	fetched [2]asm.Reg                      // x and y of the pixel at source
	// In a partial routine, a coordinate is inside the source if it is in [first, first+count) for its axis. The tuned
	// routine repeats these values in every halfword, and the others in every word.
	first, count [2]asm.Reg
	written      asm.Reg // in a partial routine, the mask of the block's columns in a quadword of output
}

// newBlockWriter starts a routine: it declares the arguments, and emits the loads of the block's parameters.
func newBlockWriter(b *asm.Builder, k routineKey) *blockWriter {
	w := &blockWriter{Builder: b, routineKey: k}
	w.parameters = b.Arg()
	w.source, w.pitch = b.Arg(), b.Arg()
	w.out, w.outPitch = b.Arg(), b.Arg()
	w.columns, w.rows = b.Shape(), b.Shape()
	for i := range w.m {
		row := b.Lqd(kit.Quadword*i, w.parameters)
		for j := range w.m[i] {
			w.m[i][j] = b.Splat(row, j)
		}
	}
	fetched := b.Lqd(fetchedOffset, w.parameters)
	w.fetched = [2]asm.Reg{b.Splat(fetched, xAxis), b.Splat(fetched, yAxis)}
	if k.partial {
		inside := b.Lqd(insideOffset, w.parameters)
		const sizeWord = 2 // the width and height follow x and y
		for axis := range w.first {
			w.first[axis] = b.Splat(inside, axis)
			w.count[axis] = b.Splat(inside, sizeWord+axis)
		}
		w.written = b.Lqd(columnsOffset, w.parameters)
	}
	return w
}

// positionAt returns the position that lies index output pixels from base, along an axis.
func (b *blockWriter) positionAt(index asm.Reg, axis int, base homogeneous) (t homogeneous) {
	for i := range t {
		t[i] = b.Fma(index, b.m[i][axis], base[i])
	}
	return t
}

// corner returns the source position of the block's top left pixel.
func (b *blockWriter) corner() homogeneous {
	return homogeneous{b.m[xAxis][constantColumn], b.m[yAxis][constantColumn], b.m[wAxis][constantColumn]}
}

// address returns the local-store address of a source pixel. xy holds its x and y: the integer parts of a position.
func (b *blockWriter) address(xy [2]asm.Reg) asm.Reg {
	x := b.Sf(b.fetched[xAxis], xy[xAxis]) // counted from the first pixel that was fetched
	y := b.Sf(b.fetched[yAxis], xy[yAxis])
	rowOffset := b.Mpy(y, b.pitch)
	row := b.A(b.source, rowOffset)
	columnOffset := b.Shli(x, 1) // times pixelBytes
	return b.A(row, columnOffset)
}

// store writes a quadword of eight pixels at out+offset. A partial routine changes only the block's columns.
func (b *blockWriter) store(pixels asm.Reg, offset int, out asm.Reg) {
	if b.partial {
		pixels = b.Selb(b.Lqd(offset, out), pixels, b.written)
	}
	b.Stqd(pixels, offset, out)
}

// quadwords returns the number of quadwords that a row of the block touches.
func (b *blockWriter) quadwords() asm.Reg {
	padded := b.Ai(b.columns, quadPixels-1) // so that the division rounds up
	return kit.Divide(b.Builder, padded, quadPixels)
}

// clearLines returns the SPU routine that zeroes part of the local store. The routine takes an address and a number
// of 128-byte lines.
var clearLines = sync.OnceValue(func() *asm.Routine {
	return asm.Build("clear", func(b *asm.Builder) {
		at, count := b.Arg(), b.Shape()
		b.Loop(count, func() { kit.Clear(b, cellmodel.Line, at) })
	})
})
