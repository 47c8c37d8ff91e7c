package warpcell

import (
	"math"
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A shape chooses a routine.
type shape struct {
	variant
	// partial routines count pixels outside the source as zero, and can
	// write a single column.
	partial bool
	run     int // rows that it overlaps
}

var routine = asm.Cached(func(k shape) *asm.Routine {
	name := k.name + " whole"
	if k.partial {
		name = k.name + " partial"
	}
	return asm.Build(name, func(b *asm.Builder) {
		c := newCoder(b, k)
		switch k.style {
		case kit.Scalar:
			scalarBlock(c)
		case kit.Vector:
			vectorBlock(c)
		case kit.Pipelined:
			pipelinedBlock(c)
		}
	})
})

// A block's parameters are six quadwords: the rows of its matrix, the first
// pixel in its buffer, the part of its box that is in the source, and the mask
// of the columns that it writes.
const (
	fetchedOffset = (3 + iota) * kit.Quadword
	insideOffset
	columnsOffset
	parameterBytes
)

// encode returns a block's parameters.
func encode(b *block, p placement) (words [parameterBytes / kit.Word]uint32) {
	for i, v := range b.local {
		row, column := i/3, i%3
		words[4*row+column] = math.Float32bits(float32(v))
	}
	set := func(offset int, values ...int) {
		for i, v := range values {
			words[offset/kit.Word+i] = uint32(v)
		}
	}
	fetched, inside := p.fetched.Sub(b.origin()), p.inside.Sub(b.origin())
	set(fetchedOffset, fetched.Min.X, fetched.Min.Y)
	set(insideOffset, inside.Min.X, inside.Min.Y, inside.Dx(), inside.Dy())
	for x := b.Min.X; x < min(b.Max.X, b.Min.X+quadPixels); x++ {
		const upperHalf = 0xffff0000
		lane := x % quadPixels
		word, half := lane/2, lane%2
		words[columnsOffset/kit.Word+word] |= upperHalf >> (16 * half)
	}
	return words
}

// A coder writes a routine that fills one block.
type coder struct {
	*asm.Builder
	shape

	// The arguments.
	parameters, source, pitch asm.Reg
	out, outPitch             asm.Reg
	columns, rows             asm.Reg

	// The parameters, in every lane.
	m      [3][3]asm.Reg
	offset [2]asm.Reg // the position of the pixel at source
	// A partial routine's source pixels start at first and number count, along each axis.
	first, count [2]asm.Reg
	written      asm.Reg // its mask of the columns in a quadword of output
}

func newCoder(b *asm.Builder, k shape) *coder {
	c := &coder{
		Builder: b, shape: k,
		parameters: b.Arg(), source: b.Arg(), pitch: b.Arg(), out: b.Arg(), outPitch: b.Arg(),
		columns: b.Shape(), rows: b.Shape(),
	}
	for i := range c.m {
		row := b.Lqd(kit.Quadword*i, c.parameters)
		for j := range c.m[i] {
			c.m[i][j] = b.Splat(row, j)
		}
	}
	fetched := b.Lqd(fetchedOffset, c.parameters)
	c.offset = [2]asm.Reg{b.Splat(fetched, 0), b.Splat(fetched, 1)}
	if k.partial {
		inside := b.Lqd(insideOffset, c.parameters)
		for axis := range 2 {
			c.first[axis], c.count[axis] = b.Splat(inside, axis), b.Splat(inside, 2+axis)
		}
		c.written = b.Lqd(columnsOffset, c.parameters)
	}
	return c
}

// terms returns base + index times one column of the matrix: xh, yh and w.
func (c *coder) terms(index asm.Reg, column int, base [3]asm.Reg) (t [3]asm.Reg) {
	for i := range t {
		t[i] = c.Fma(index, c.m[i][column], base[i])
	}
	return t
}

// corner is xh, yh and w at the block's first pixel.
func (c *coder) corner() [3]asm.Reg { return [3]asm.Reg{c.m[0][2], c.m[1][2], c.m[2][2]} }

// eachRow runs a row's code with the terms at its first pixel, and a pointer to its output.
func (c *coder) eachRow(row func(start [3]asm.Reg, out asm.Reg)) {
	i := c.Il(0)
	c.Loop(c.rows, func() {
		row(c.terms(i, 1, c.corner()), c.Copy(c.out))
		c.To(i).Fa(i, c.Float(1))
		c.To(c.out).A(c.out, c.outPitch)
	})
}

// reciprocal refines the 12-bit estimate of 1/w by one Newton step towards one/w.
func (c *coder) reciprocal(w, one asm.Reg) asm.Reg {
	r := c.Fi(w, c.Frest(w))
	return c.Fma(c.Fnms(w, r, one), r, r)
}

// The slides' weights are in fixed point.
const (
	weightBits = 8
	fullWeight = 1 << weightBits
)

// weights are the slides' 8-bit weights of the pixels at whole and whole+1.
func (c *coder) weights(axis int, whole, fraction asm.Reg) [2]asm.Reg {
	w := [2]asm.Reg{c.Sfi(fraction, fullWeight), fraction}
	if !c.partial {
		return w
	}
	at := c.Sf(c.first[axis], whole)
	inside := func(at asm.Reg) asm.Reg { return c.Clgt(c.count[axis], at) }
	if c.without != edgeMasks {
		return [2]asm.Reg{c.And(w[0], inside(at)), c.And(w[1], inside(c.Ai(at, 1)))}
	}
	near, far := inside(at), inside(c.Ai(at, 1))
	outside := c.Nand(near, far)
	if c.style == kit.Vector {
		outside = c.Orx(outside)
	}
	c.If(outside, func() {
		c.To(w[0]).And(w[0], near)
		c.To(w[1]).And(w[1], far)
	})
	return w
}

func (c *coder) multiply(x, y asm.Reg) asm.Reg { return kit.Multiply(c.Builder, x, y) }

// address is &source[y - yOffset][x - xOffset].
func (c *coder) address(whole [2]asm.Reg) asm.Reg {
	x, y := c.Sf(c.offset[0], whole[0]), c.Sf(c.offset[1], whole[1])
	row := c.A(c.source, c.Mpy(y, c.pitch))
	return c.A(row, c.Shli(x, 1)) // times pixelBytes
}

// pixel is C's load of an unsigned short.
func (c *coder) pixel(at asm.Reg) asm.Reg {
	quad := c.Lqd(0, at)
	rotated := c.Rotqby(quad, c.Ai(at, kit.Quadword-pixelBytes)) // to the low half of the preferred slot
	return c.And(rotated, c.Word(math.MaxUint16))
}

// neighbours loads the four pixels that start at an address, row by row.
func (c *coder) neighbours(at asm.Reg) [4]asm.Reg {
	below := c.A(at, c.pitch)
	return [4]asm.Reg{c.pixel(at), c.pixel(c.Ai(at, pixelBytes)), c.pixel(below), c.pixel(c.Ai(below, pixelBytes))}
}

// store writes eight pixels, or in a partial routine those that are the block's.
func (c *coder) store(pixels asm.Reg, offset int, out asm.Reg) {
	if c.partial {
		pixels = c.Selb(c.Lqd(offset, out), pixels, c.written)
	}
	c.Stqd(pixels, offset, out)
}

// quadwords is the number that a row of the block touches.
func (c *coder) quadwords() asm.Reg {
	return c.Rotmi(c.Ai(c.columns, quadPixels-1), -3) // over quadPixels, rounded up
}

// clearLines takes an address and a number of lines, and zeroes them.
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
