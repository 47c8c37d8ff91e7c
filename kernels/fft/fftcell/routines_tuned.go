package fftcell

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A tuned pass works in place on a tile, whose rows have 4, 8 or 16 points. The columns are transformed side by
// side, one in each lane. In main memory a point's two parts are adjacent. Between the first pass and the last, every
// four points are held as a [vector] instead: four real parts, then four imaginary parts.
//
// [plan] defines the two phases, and their tiles and blocks. A phase's leaf pass is its one pass without twiddles.

// A passKind is what a pass does besides its butterflies.
type passKind string

const (
	inputPass   passKind = "first"     // the first phase's leaf pass: turns points into vectors
	inTime      passKind = "time"      // a pass of decimation in time: twiddles its inputs
	inFrequency passKind = "frequency" // a pass of decimation in frequency: twiddles its outputs
	outputPass  passKind = "last"      // the second phase's leaf pass: turns vectors into points
)

// A passShape selects a version of the routine for a pass.
type passShape struct {
	kind  passKind
	radix int
	width int // points in a row
	// swapped exchanges real and imaginary parts. Doing so in the first pass
	// and the last makes the transform an inverse one.
	swapped bool
}

func (s passShape) twiddled() bool { return s.kind == inTime || s.kind == inFrequency }

func (s passShape) String() string {
	name := fmt.Sprintf("fft.%s.radix%d.width%d", s.kind, s.radix, s.width)
	if s.swapped {
		name += ".inverse"
	}
	return name
}

// twiddleBytes returns the size of a butterfly's twiddles, one for each row but the first, in whole quadwords.
func twiddleBytes(radix int) int { return cellmodel.RoundUp((radix-1)*pointBytes, quadword) }

// passRoutine returns the routine for a pass. The routine's arguments are the address of the first row, the bytes
// between a butterfly's rows, the bytes between butterflies, and the number of butterflies. A pass with twiddles
// takes two more: the address of the twiddles, and the number of sub-transforms, each of which has that many
// butterflies.
var passRoutine = asm.Cached(func(s passShape) *asm.Routine {
	return asm.Build(s.String(), func(b *asm.Builder) {
		b.Restrict()
		rows := []asm.Reg{b.Arg()}
		rowStride, butterflyStride := b.Arg(), b.Arg()
		butterflies := b.Shape()
		for len(rows) < s.radix {
			rows = append(rows, b.A(rows[len(rows)-1], rowStride))
		}
		advance := func(by asm.Reg) {
			for _, row := range rows {
				b.To(row).A(row, by)
			}
		}
		if !s.twiddled() {
			b.Loop(butterflies, func() {
				var noTable asm.Reg
				s.butterfly(complexOps{b}, rows, noTable)
				advance(butterflyStride)
			})
			return
		}
		table, transforms := b.Arg(), b.Shape()
		// A sub-transform's butterflies advance the rows by one rowStride in all, and the next sub-transform starts
		// radix-1 strides further on. Sf subtracts its first operand from its second.
		toNextTransform := b.Sf(rows[0], rows[s.radix-1])
		b.Loop(transforms, func() {
			next := b.Copy(table)
			b.Loop(butterflies, func() {
				s.butterfly(complexOps{b}, rows, next)
				kit.Advance(b, twiddleBytes(s.radix), next)
				advance(butterflyStride)
			})
			advance(toNextTransform)
		})
	})
})

// butterfly emits one butterfly for every column of the tile. rows has a pointer for each of the butterfly's radix
// rows, and table points to its twiddles.
func (s passShape) butterfly(b complexOps, rows []asm.Reg, table asm.Reg) {
	twiddles := &twiddleLoader{complexOps: b, table: table, quadwords: map[int]asm.Reg{}, twiddles: map[int]vector{}}
	swap := func(x vector) vector {
		if s.swapped {
			return vector{x.im, x.re}
		}
		return x
	}
	for offset := 0; offset < s.width*pointBytes; offset += vectorBytes {
		input := func(row int) vector {
			x := b.load(offset, rows[row])
			switch s.kind {
			case inputPass:
				// As loaded, each of the two registers holds two whole points.
				x.re, x.im = kit.Unzip(b.Builder, x.re, x.im)
				return swap(x)
			case inTime:
				return twiddles.apply(x, row)
			}
			return x
		}
		output := func(row int, x vector) {
			switch s.kind {
			case inFrequency:
				x = twiddles.apply(x, row)
			case outputPass:
				x = swap(x)
				x.re, x.im = kit.Zip(b.Builder, x.re, x.im)
			}
			b.store(x, offset, rows[row])
		}
		b.dft(s.radix, input, output)
	}
}

// A twiddleLoader holds one butterfly's twiddles in registers. It loads each, and copies it to every lane, at its first
// use.
type twiddleLoader struct {
	complexOps
	table     asm.Reg         // the address of the twiddles, which start with that of row 1
	quadwords map[int]asm.Reg // those loaded so far, by their offset in the table
	twiddles  map[int]vector  // those copied to every lane so far, by row
}

// apply returns x times the twiddle of a row.
func (l *twiddleLoader) apply(x vector, row int) vector {
	if row == 0 { // the twiddle is 1
		return x
	}
	if _, ok := l.twiddles[row]; !ok {
		l.twiddles[row] = l.splat((row - 1) * pointBytes)
	}
	return l.mul(x, l.twiddles[row])
}

// splat returns a vector that has, in every lane, the twiddle at the given offset in bytes in the table.
func (l *twiddleLoader) splat(offset int) vector {
	within := offset % quadword
	start := offset - within
	if _, ok := l.quadwords[start]; !ok {
		l.quadwords[start] = l.Lqd(start, l.table)
	}
	loaded := l.quadwords[start]
	realLane := within / word
	return vector{l.Splat(loaded, realLane), l.Splat(loaded, realLane+1)}
}

// A transposeShape describes a block on its way from a tile of the first phase to
// one of the second.
type transposeShape struct{ from, to rowShape }

// transposeRoutine returns the routine that twiddles a block and transposes it. The routine's arguments are the
// addresses of the block, of the result, of a table with a row of twiddles for each row of the block, and of one more
// row of twiddles that multiplies every row of that table.
var transposeRoutine = asm.Cached(func(s transposeShape) *asm.Routine {
	name := fmt.Sprintf("fft.transpose.%dx%d", s.to.width, s.from.width)
	return asm.Build(name, func(builder *asm.Builder) {
		b := complexOps{builder}
		b.Restrict()
		from, to := b.Arg(), b.Arg()
		rowTwiddles, blockTwiddles := b.Arg(), b.Arg()
		for column := 0; column < s.from.width; column += lanes {
			offset := column * pointBytes
			factor := b.load(offset, blockTwiddles)
			for row := 0; row < s.to.width; row += lanes {
				var re, im [lanes]asm.Reg
				for i := range lanes {
					inTable := (row+i)*s.from.width*pointBytes + offset
					inBlock := (row+i)*s.from.pitch + offset
					twiddle := b.mul(b.load(inTable, rowTwiddles), factor)
					x := b.mul(b.load(inBlock, from), twiddle)
					re[i], im[i] = x.re, x.im
				}
				re, im = transpose(builder, re), transpose(builder, im)
				for i := range lanes {
					inResult := (column+i)*s.to.pitch + row*pointBytes
					b.store(vector{re[i], im[i]}, inResult, to)
				}
			}
		}
	})
})

// transpose emits the transposition of a 4×4 matrix of words, one row to a register. Each round moves one bit of
// a word's row number into its column number, so two rounds exchange the two.
func transpose(b *asm.Builder, x [lanes]asm.Reg) [lanes]asm.Reg {
	for range 2 {
		var zipped [lanes]asm.Reg
		zipped[0], zipped[1] = kit.Zip(b, x[0], x[2])
		zipped[2], zipped[3] = kit.Zip(b, x[1], x[3])
		x = zipped
	}
	return x
}

// A slideShape selects a version of the routine that moves a row.
type slideShape struct {
	width int // points in the row
	by    int // points by which the row shifts within its quadwords: -1, 0 or 1
}

// slideRoutine returns the routine that moves a row which DMA cannot transfer where it lies. The routine's arguments
// are the row's address and its new address. The two places may overlap, since all the loads come first.
var slideRoutine = asm.Cached(func(s slideShape) *asm.Routine {
	return asm.Build(fmt.Sprintf("fft.slide%+d.width%d", s.by, s.width), func(b *asm.Builder) {
		from, to := b.Arg(), b.Arg()
		quadwords := s.width * pointBytes / quadword
		loads, stores := quadwords, quadwords
		// A row spans one more quadword in the place where it starts half way through one.
		switch {
		case s.by < 0:
			loads++
		case s.by > 0:
			stores++
		}
		var row []asm.Reg
		for i := range loads {
			row = append(row, b.Lqd(i*quadword, from))
		}
		if s.by > 0 { // pad both ends with any quadword, since the padding is never sent
			row = slices.Concat(row[:1], row, row[len(row)-1:])
		}
		for i := range stores {
			x := row[i]
			if s.by != 0 {
				// Given two indexes, Pick chooses halves of quadwords, which are whole points. These are the second
				// point of x and the first of the next quadword.
				x = b.Pick(x, row[i+1], 1, 2)
			}
			b.Stqd(x, i*quadword, to)
		}
	})
})
