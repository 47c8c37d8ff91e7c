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
	run     int // the trip count, in rows, of the routine's pipelined loop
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

// lanes is the number of words in a register.
const lanes = kit.Quadword / kit.Word

// A homogeneous is a source position before its division by w: xh, yh and w.
type homogeneous [matrixSide]asm.Reg

// A block's parameters are six quadwords in the local store. The first three are the rows of the block's matrix,
// and these constants are the byte offsets of the others. Coordinates are relative to the block's origin.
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
		words[lanes*row+column] = math.Float32bits(float32(v))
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
	for x := b.Min.X; x < min(b.Max.X, b.Min.X+quadPixels); x++ {
		halves := [2]uint32{0xffff0000, 0x0000ffff} // the masks of a word's two pixels
		pixel := x % quadPixels
		words[columnsOffset/kit.Word+pixel/2] |= halves[pixel%2]
	}
	return words
}

// A blockWriter writes a routine that fills one block.
type blockWriter struct {
	*asm.Builder
	routineKey

	// The arguments, in order.
	parameters    asm.Reg // the address of the block's parameters
	source, pitch asm.Reg // the first pixel that was fetched, and the bytes from row to row
	out, outPitch asm.Reg // the block's first output pixel, and the bytes from row to row
	columns, rows asm.Reg // the block's size, in pixels

	// The parameters, in every lane.
	m      [matrixSide][matrixSide]asm.Reg // the block's matrix
	offset [2]asm.Reg                      // the position of the pixel at source
	// In a partial routine, count pixels from first on are inside the source, along each axis.
	first, count [2]asm.Reg
	written      asm.Reg // in a partial routine, the mask of the block's columns in a quadword of output
}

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
	w.offset = [2]asm.Reg{b.Splat(fetched, xAxis), b.Splat(fetched, yAxis)}
	if k.partial {
		inside := b.Lqd(insideOffset, w.parameters)
		for axis := range 2 {
			w.first[axis] = b.Splat(inside, axis)
			w.count[axis] = b.Splat(inside, 2+axis) // the width and height follow x and y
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

// eachRow emits a loop over the block's rows, whose body row emits. row receives the source position of the row's
// first pixel, and the address of the row's output.
func (b *blockWriter) eachRow(row func(start homogeneous, out asm.Reg)) {
	i := b.Il(0) // the row, as a float, whose zero has the same bits as an integer's
	b.Loop(b.rows, func() {
		start := b.positionAt(i, yAxis, b.corner())
		row(start, b.Copy(b.out))
		b.To(i).Fa(i, b.Float(1))
		b.To(b.out).A(b.out, b.outPitch)
	})
}

// reciprocal returns 1/w, by refining the SPU's 12-bit estimate with one Newton step. one must hold 1, or very
// nearly 1.
func (b *blockWriter) reciprocal(w, one asm.Reg) asm.Reg {
	r := b.Fi(w, b.Frest(w))
	residual := b.Fnms(w, r, one)
	return b.Fma(residual, r, r)
}

// The slides' weights are in fixed point.
const (
	weightBits = 8
	fullWeight = 1 << weightBits
)

// weights returns the slides' 8-bit weights for the pixels at whole and whole+1 along an axis. In a partial
// routine, a pixel outside the source has a weight of zero.
func (b *blockWriter) weights(axis int, whole, fraction asm.Reg) [2]asm.Reg {
	w := [2]asm.Reg{b.Sfi(fraction, fullWeight), fraction}
	if !b.partial {
		return w
	}
	at := b.Sf(b.first[axis], whole)
	// The comparison is unsigned, so it also fails for a pixel before the first.
	inside := func(at asm.Reg) asm.Reg { return b.Clgt(b.count[axis], at) }
	if b.without != edgeMasks {
		near := b.And(w[0], inside(at))
		far := b.And(w[1], inside(b.Ai(at, 1)))
		return [2]asm.Reg{near, far}
	}
	near, far := inside(at), inside(b.Ai(at, 1))
	outside := b.Nand(near, far)
	if b.style == kit.Vector {
		outside = b.Orx(outside)
	}
	b.If(outside, func() {
		b.To(w[0]).And(w[0], near)
		b.To(w[1]).And(w[1], far)
	})
	return w
}

func (b *blockWriter) multiply(x, y asm.Reg) asm.Reg { return kit.Multiply(b.Builder, x, y) }

// address returns the local-store address of the source pixel whose x and y are in whole.
func (b *blockWriter) address(whole [2]asm.Reg) asm.Reg {
	x, y := b.Sf(b.offset[xAxis], whole[xAxis]), b.Sf(b.offset[yAxis], whole[yAxis])
	row := b.A(b.source, b.Mpy(y, b.pitch))
	return b.A(row, b.Shli(x, 1)) // times pixelBytes
}

// pixel loads the 16-bit pixel at an address, as compiled C loads an unsigned short. The SPU loads only whole
// quadwords, so the code rotates the pixel into the preferred slot (the first word, where scalars are kept) and
// masks it.
func (b *blockWriter) pixel(at asm.Reg) asm.Reg {
	quad := b.Lqd(0, at)
	rotated := b.Rotqby(quad, b.Ai(at, kit.Quadword-pixelBytes)) // to the low half of the preferred slot
	return b.And(rotated, b.Word(math.MaxUint16))
}

// neighbours loads the square of four pixels that starts at an address.
func (b *blockWriter) neighbours(at asm.Reg) [4]asm.Reg {
	below := b.A(at, b.pitch)
	return [4]asm.Reg{
		topLeft:     b.pixel(at),
		topRight:    b.pixel(b.Ai(at, pixelBytes)),
		bottomLeft:  b.pixel(below),
		bottomRight: b.pixel(b.Ai(below, pixelBytes)),
	}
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
	return b.Rotmi(b.Ai(b.columns, quadPixels-1), -3) // over quadPixels, rounded up
}

// clearLines returns the SPU routine that zeroes part of the local store. The routine takes an address and a number
// of 128-byte lines.
var clearLines = sync.OnceValue(func() *asm.Routine {
	return asm.Build("clear", func(b *asm.Builder) {
		at, count := b.Arg(), b.Shape()
		b.Loop(count, func() {
			for offset := 0; offset < cellmodel.Line; offset += kit.Quadword {
				b.Stqd(b.Word(0), offset, at)
			}
			kit.Advance(b, cellmodel.Line, at)
		})
	})
})
