package main

import (
	"fmt"
	"sync"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/cellbench/cellbench/internal/round"
)

// This file emits the routines that transform a block of a narrow level, one strip of columns after another. See
// narrow.go in package dwt.

// blockType must match dwt's block, which the compiler checks.
const blockType = `struct {
	samples, ll, hl, lh, hh struct{ at *byte; stride, cols int }
	endsOnOdd, firstIn, inStep, lastRow, firstOut, top, bottom, lo, hi, loParity int
	lifted *byte
}`

// The narrow routines use only AVX2: with wider vectors, most of a strip would lie beyond the level's edge.
const (
	ymm   = avogen.AVX2
	lanes = 8 // samples in a vector
)

// The numbers of vectors that a routine reads and keeps.
const (
	stripVectors = 2 // read from each row of a strip; each has its own gather and its own column cascade
	gatherSpills = 2 // kept for a gather: its mask and its index
	alignSpills  = 1 // kept for strip.align

	// maxSpills is the most that a routine keeps on the stack.
	maxSpills = stripVectors*(steps97+gatherSpills) + alignSpills
)

// A strip emits a narrow routine, and names the registers and stack slots that the routine uses.
type strip struct {
	routine
	x      reg.GPVirtual // the first column written, which is even
	from   reg.GPVirtual // the first column read, before mirroring
	in     reg.GPVirtual // the row being read, after mirroring
	inStep reg.GPVirtual // 1 or -1: the distance to the next row to read
	out    reg.GPVirtual // the row being written
	align  operand.Mem   // the permutation that moves lanes down by one, or not at all if block.endsOnOdd is 1
	state  operand.Mem   // the state of the two cascades down the columns
	free   operand.Mem   // the next aligned vector on the stack
	labels int           // the number of labels made so far
}

// narrow emits a routine that transforms a block. prepare emits the setup for a strip, and returns a function that
// emits the work on one pair of rows. The routine's parameters w and oddRows are the weights for even and odd rows.
func narrow(name string, f filter, prepare func(*strip) (pair func())) {
	ymm.Func(name, "func(b *"+blockType+", w, oddRows "+weightsType+")", "transforms a block of a narrow level.")
	s := strip{routine: newRoutine(ymm, "b", f)}
	s.x = avogen.Get(operand.U32(0))
	s.setUpStack()

	build.Label("strip")
	// The strip's samples count from s.from, which is chosen so that the last lifting step along a row changes the
	// strip's even samples. The number of steps is even, so the first step changes the odd ones.
	s.from = avogen.Plus(s.x, -len(s.steps))
	build.ADDQ(s.field("endsOnOdd"), s.from)
	pair := prepare(&s)
	s.in = s.get("firstIn")
	s.inStep = s.get("inStep")
	s.out = s.get("firstOut")
	build.Label("pair")
	pair()
	build.CMPQ(s.out, s.field("bottom"))
	build.JLT(operand.LabelRef("pair"))
	build.ADDQ(operand.U8(s.columns()), s.x)
	build.CMPQ(s.x, s.field("samples.cols"))
	build.JLT(operand.LabelRef("strip"))
	avogen.Return()
}

// setUpStack reserves aligned stack space for spill, and puts s.state and s.align there.
func (s *strip) setUpStack() {
	const vectorBytes = int(ymm)
	frame := avogen.AlignedLocal(maxSpills*vectorBytes, vectorBytes)
	s.free = avogen.At(frame, 0)

	s.state = s.free // the next spills are consecutive from here
	for range stripVectors * len(s.steps) {
		s.spill(ymm.Zero())
	}

	align := ymm.SplatConstant(1)
	build.VPADDD(avogen.LaneNumbers(), align, align)
	endsOnOdd := ymm.Splat(s.get("endsOnOdd"))
	build.VPSUBD(endsOnOdd, align, align)
	s.align = s.spill(align)
}

// pairs returns how many pairs of columns a strip finishes. Each lifting step along a row invalidates one lane.
func (s *strip) pairs() int { return lanes - len(s.steps) }

// columns returns how many columns a strip finishes.
func (s *strip) columns() int { return 2 * s.pairs() }

// The parities of a row's coordinate.
const (
	evenRow = 0
	oddRow  = 1
)

// rowNames gives, by a row's parity, the block's fields for its two bands and the routine's parameter for its weights.
// Even and odd rows have the same columns in their low bands, and likewise in their high bands.
var rowNames = [2]struct{ low, high, weights string }{
	evenRow: {low: "ll", high: "hl", weights: weightsParam},
	oddRow:  {low: "lh", high: "hh", weights: "oddRows"},
}

// analyse emits a strip's setup for the forward transform, and returns the function that emits the work on a pair of
// rows; see [narrow]. That work lifts down the columns and then along the rows.
func (s *strip) analyse() (pair func()) {
	var gathers [stripVectors]gather
	for i := range gathers {
		from := avogen.Plus(s.from, i*lanes)
		offsets := load(ymm, evensFirst())
		gathers[i] = s.gather("samples", from, offsets, imageShift)
	}
	bandColumn := halved(s.x)
	lowCount := s.columnsLeft("ll", bandColumn, s.pairs())
	highCount := s.columnsLeft("hl", bandColumn, s.pairs())
	store := func(band string, v vec, count reg.GPVirtual) {
		row := s.rowAddress(band, halved(s.out))
		to := avogen.At(row, 0).Idx(bandColumn, sampleSize)
		ymm.StoreFirst(s.label(), v, to, count, sampleSize)
	}
	return func() {
		var rows [2][]vec
		for i := range rows {
			at := s.rowAddress("samples", s.in)
			for _, g := range gathers {
				rows[i] = append(rows[i], g.load(at))
			}
			s.nextInput()
		}
		s.liftColumns(rows)
		for i, parity := range []int{oddRow, evenRow} { // a finished pair starts with its odd row
			names := rowNames[parity]
			s.outputRow(func() {
				evens, odds := regroup(rows[i][0], rows[i][1])
				low, high := s.liftRow(evens, odds)
				s.scale(names.weights, high, low)
				store(names.low, low, lowCount)
				store(names.high, high, highCount)
			})
		}
	}
}

// evensFirst addresses the permutation that puts the even lanes ahead of the odd.
var evensFirst = sync.OnceValue(func() operand.Mem {
	return avogen.Constant("evensFirst", 0, 2, 4, 6, 1, 3, 5, 7)
})

// regroup takes two vectors that were loaded in the order evensFirst. It returns all their even samples, and all their
// odd samples.
func regroup(first, second vec) (evens, odds vec) {
	evens, odds = ymm.Vec(), ymm.Vec()
	build.VINSERTF128(operand.U8(avogen.UpperHalf), second.AsX(), first, evens)
	build.VPERM2F128(operand.U8(avogen.BothHigh), second, first, odds)
	return evens, odds
}

// synthesise is like analyse, for the inverse transform. Its setup lifts along all the strip's rows, so that a
// row that is also read as a mirror image is lifted only once. The work on each pair then lifts down the columns.
func (s *strip) synthesise() (pair func()) {
	vecs := round.Pieces(s.columns(), lanes) // vectors in a finished row of the strip: 1 or 2
	s.liftRows(vecs)

	// counts has, for each of those vectors, the number of columns to store from its start on.
	counts := []reg.GPVirtual{s.columnsLeft("samples", s.x, s.columns())}
	if vecs > 1 {
		rest := avogen.Plus(counts[0], -lanes)
		avogen.AtLeastZero(rest)
		counts = append(counts, rest)
	}
	return func() {
		var rows [2][]vec
		for i := range rows {
			from := s.lifted(s.in)
			for j := range vecs {
				v := load(ymm, from.Offset(j*int(ymm)))
				rows[i] = append(rows[i], v)
			}
			s.nextInput()
		}
		s.liftColumns(rows)
		for _, row := range rows {
			s.outputRow(func() {
				at := s.rowAddress("samples", s.out)
				to := avogen.At(at, 0).Idx(s.x, sampleSize)
				for j, v := range row {
					ymm.StoreFirst(s.label(), v, to.Offset(j*int(ymm)), counts[j], sampleSize)
				}
			})
		}
	}
}

// liftRows emits the inverse's loop that lifts along rows [lo, hi). It stores vecs vectors per row in block.lifted.
func (s *strip) liftRows(vecs int) {
	// everyOther prepares a gather of the strip's samples first, first+2 and so on, which lie in the given band.
	everyOther := func(band string, first int) gather {
		offsets := load(ymm, avogen.LaneNumbers())
		build.VPADDD(offsets, offsets, offsets)
		return s.gather(band, avogen.Plus(s.from, first), offsets, bandShift)
	}
	// The inverse's first step changes the low band, so that band has the strip's odd samples.
	lowGather := everyOther("ll", 1)
	highGather := everyOther("hl", 0)

	// The loop's body lifts an even row and then an odd row. It is entered in the middle if the first row is odd.
	labels := [2]string{evenRow: "parity0", oddRow: "parity1"}
	y := s.get("lo")
	build.CMPQ(s.field("loParity"), operand.U8(evenRow))
	build.JNE(operand.LabelRef(labels[oddRow]))
	for parity, names := range rowNames {
		build.Label(labels[parity])
		lowRow := s.rowAddress(names.low, halved(y))
		low := lowGather.load(lowRow)
		highRow := s.rowAddress(names.high, halved(y))
		high := highGather.load(highRow)
		s.scale(names.weights, low, high)
		first, second := s.liftRow(high, low)
		s.swapIfEndsOnOdd(first, second) // so that first has the strip's first finished column
		to := s.lifted(y)
		for j, v := range interleave(ymm, first, second, vecs) {
			build.VMOVUPS(v, to.Offset(j*int(ymm)))
		}
		build.INCQ(y)
		build.CMPQ(y, s.field("hi"))
		build.JGE(operand.LabelRef("lifted"))
	}
	build.JMP(operand.LabelRef(labels[evenRow]))
	build.Label("lifted")
}

// lifted addresses the vectors that liftRows leaves for row y.
func (s *strip) lifted(y reg.GPVirtual) operand.Mem {
	const rowShift = 6 // log₂ of the bytes in a row of block.lifted, which has room for stripVectors vectors
	at := avogen.Get(y)
	build.SUBQ(s.field("lo"), at)
	build.SHLQ(operand.U8(rowShift), at)
	build.ADDQ(s.field("lifted"), at)
	return avogen.At(at, 0)
}

// swapIfEndsOnOdd exchanges two vectors if the block's field endsOnOdd is set.
func (s *strip) swapIfEndsOnOdd(a, b vec) {
	done := s.label()
	spare := ymm.Vec()
	build.CMPQ(s.field("endsOnOdd"), operand.U8(0))
	build.JE(operand.LabelRef(done))
	build.VMOVAPS(a, spare)
	build.VMOVAPS(b, a)
	build.VMOVAPS(spare, b)
	build.Label(done)
}

// liftRow lifts along one row of the strip. evens has the strip's samples 0, 2, ..., and odds has its samples 1, 3,
// ..., which the first step changes. It returns the samples that the last step changed, and the samples of the other
// parity. Both results start at the strip's first finished pair.
func (s *strip) liftRow(evens, odds vec) (last, others vec) {
	// In each lane, left, middle and right are three consecutive samples. Each step moves them on by one sample.
	left, middle := evens, odds
	for _, lift := range s.steps {
		right := rotateDown(left)
		lift(middle, left, right)
		others = left
		left, middle = middle, right
	}
	last = left
	// last now starts at column s.x+endsOnOdd, and others one column earlier. So if endsOnOdd is 0, the first lane of
	// others lies before the strip, and s.align drops it.
	build.VPERMD(others, load(ymm, s.align), others)
	return last, others
}

// liftColumns feeds a pair of rows to the column cascades, one cascade per vector, and replaces it by the finished
// pair.
func (s *strip) liftColumns(rows [2][]vec) {
	upper, lower := rows[0], rows[1]
	for half := range upper {
		upper[half], lower[half] = s.columnCascade(s.state, half, upper[half], lower[half])
	}
}

// nextInput moves to the next row to read, turning back at the image's edges.
func (s *strip) nextInput() {
	inside := s.label()
	build.ADDQ(s.inStep, s.in)
	build.CMPQ(s.in, s.field("lastRow"))
	build.JLS(operand.LabelRef(inside)) // an unsigned comparison, so row -1 is outside too
	build.NEGQ(s.inStep)
	build.LEAQ(operand.Mem{Base: s.in, Index: s.inStep, Scale: 2}, s.in) // back to the edge, and one row further
	build.Label(inside)
}

// outputRow emits write so that it runs only if row s.out is in the block. It then advances s.out in either case.
func (s *strip) outputRow(write func()) {
	skip := s.label()
	build.CMPQ(s.out, s.field("top"))
	build.JLT(operand.LabelRef(skip))
	build.CMPQ(s.out, s.field("bottom"))
	build.JGE(operand.LabelRef(skip))
	write()
	build.Label(skip)
	build.INCQ(s.out)
}

// columnsLeft returns the number of the area's columns from column to its right edge, but at most limit.
func (s *strip) columnsLeft(area string, column reg.GPVirtual, limit int) reg.GPVirtual {
	n := s.get(area + ".cols")
	build.SUBQ(column, n)
	avogen.AtMost(n, avogen.Get(operand.U32(limit)))
	return n
}

// rowAddress returns the address of an area's row i.
func (s *strip) rowAddress(area string, i reg.GPVirtual) reg.GPVirtual {
	at := s.get(area + ".stride")
	build.IMULQ(i, at)
	build.ADDQ(s.field(area+".at"), at)
	return at
}

// label returns a new name for a label.
func (s *strip) label() string {
	s.labels++
	return fmt.Sprint("l", s.labels)
}

// halved returns a new register that holds r/2, for r ≥ 0.
func halved(r reg.GPVirtual) reg.GPVirtual {
	h := avogen.Get(r)
	build.SHRQ(operand.U8(1), h)
	return h
}

// spill puts v on the stack, after the previous spill, and returns its address.
func (s *strip) spill(v reg.Register) operand.Mem {
	m := s.free
	s.free = m.Offset(int(ymm))
	build.VMOVUPS(v, m)
	return m
}
