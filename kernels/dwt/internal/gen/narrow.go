package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// This file emits the routines that transform a block of a narrow level, one strip of columns after another. See
// narrow.go in package dwt.

// blockType must match dwt's block, which the compiler checks.
const blockType = `struct {
	samples, ll, hl, lh, hh struct{ at *byte; stride, cols int }
	endsOnOdd, firstIn, step, lastRow, firstOut, top, bottom, lo, hi, loParity int
	lifted *byte
}`

// The narrow routines use only AVX2: with wider vectors, most of a strip would lie beyond the level's edge.
const (
	ymm   = avogen.AVX2
	lanes = 8
)

// maxSpills is the most vectors that a routine keeps on the stack: the state of two cascades of four steps,
// strip.align, and the mask and index of two gathers.
const maxSpills = 2*4 + 1 + 2*2

// A strip emits a narrow routine, and names the registers and stack slots that the routine uses.
type strip struct {
	field  func(string) operand.Mem // addresses a field of the routine's block
	steps  []step
	scaled bool
	x      reg.GPVirtual // the first column written
	from   reg.GPVirtual // the first column read, before mirroring
	in     reg.GPVirtual // the row being read, after mirroring
	step   reg.GPVirtual // 1 or -1: the distance to the next row to read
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
	s := strip{
		field:  avogen.Fields("b"),
		steps:  f.steps(ymm),
		scaled: f.scaled,
		x:      avogen.Get(operand.U32(0)),
	}
	frame := build.GP64()
	room := build.AllocLocal((maxSpills + 1) * int(ymm)) // with a vector for alignment to skip
	build.LEAQ(room.Offset(int(ymm)), frame)
	build.ANDQ(operand.I8(-ymm), frame)
	s.free = avogen.At(frame, 0)
	s.state = s.free
	for range 2 * len(s.steps) {
		s.spill(ymm.Zero())
	}
	align := ymm.Splat32(1)
	build.VPADDD(avogen.LaneNumbers(), align, align)
	build.VPSUBD(ymm.Splat(s.get("endsOnOdd")), align, align)
	s.align = s.spill(align)

	build.Label("strip")
	s.from = avogen.Plus(s.x, -len(s.steps))
	build.ADDQ(s.field("endsOnOdd"), s.from)
	pair := prepare(&s)
	s.in = s.get("firstIn")
	s.step = s.get("step")
	s.out = s.get("firstOut")
	build.Label("pair")
	pair()
	build.CMPQ(s.out, s.field("bottom"))
	build.JLT(operand.LabelRef("pair"))
	build.ADDQ(operand.U8(2*s.pairs()), s.x)
	build.CMPQ(s.x, s.field("samples.cols"))
	build.JLT(operand.LabelRef("strip"))
	avogen.Return()
}

// pairs returns how many pairs of columns a strip finishes. Each lifting step along a row invalidates one lane.
func (s *strip) pairs() int { return lanes - len(s.steps) }

// bandsOf names the low and the high band of even and of odd rows.
var bandsOf = [2][2]string{{"ll", "hl"}, {"lh", "hh"}}

// analyse is narrow's prepare for the forward transform, which lifts down the columns and then along the rows.
func (s *strip) analyse() func() {
	var halves [2]gather
	for i := range halves {
		halves[i] = s.gather("samples", avogen.Plus(s.from, i*lanes), load(ymm, evensFirst()), imageShift)
	}
	column := half(s.x)
	counts := [2]reg.GPVirtual{s.count("ll", column, s.pairs()), s.count("hl", column, s.pairs())}
	return func() {
		var rows [2][]vec
		for i := range rows {
			at := s.row("samples", s.in)
			rows[i] = []vec{halves[0].load(at), halves[1].load(at)}
			s.advance()
		}
		for i, row := range s.liftColumns(rows) {
			parity := 1 - i // the odd row comes first
			s.ifOwned(func() {
				// Each half of the row was loaded with its even lanes first. Collect all the even lanes in a, and
				// all the odd lanes in b.
				a, b := ymm.Vec(), ymm.Vec()
				build.VINSERTF128(operand.U8(1), row[1].AsX(), row[0], a)
				build.VPERM2F128(operand.U8(avogen.BothHigh), row[1], row[0], b)
				low, high := s.liftRow(a, b)
				s.scale(high, low, parity)
				for j, v := range []vec{low, high} {
					bandRow := s.row(bandsOf[parity][j], half(s.out))
					to := avogen.At(bandRow, 0).Idx(column, sampleSize)
					ymm.StoreFirst(s.label(), v, to, counts[j], sampleSize)
				}
			})
		}
	}
}

// synthesise is narrow's prepare for the inverse transform. Its setup lifts along all the strip's rows, so that a
// row that is also read as a mirror image is lifted only once. The work on each pair then lifts down the columns.
func (s *strip) synthesise() func() {
	vecs := (2*s.pairs() + lanes - 1) / lanes // vectors in a finished row of the strip
	s.liftRows(vecs)

	counts := []reg.GPVirtual{s.count("samples", s.x, 2*s.pairs())}
	if vecs > 1 {
		counts = append(counts, avogen.Plus(counts[0], -lanes))
		avogen.AtLeastZero(counts[1])
	}
	return func() {
		var rows [2][]vec
		for i := range rows {
			from := s.lifted(s.in)
			for j := range vecs {
				rows[i] = append(rows[i], load(ymm, from.Offset(j*int(ymm))))
			}
			s.advance()
		}
		for _, row := range s.liftColumns(rows) {
			s.ifOwned(func() {
				to := avogen.At(s.row("samples", s.out), 0).Idx(s.x, sampleSize)
				for j, v := range row {
					ymm.StoreFirst(s.label(), v, to.Offset(j*int(ymm)), counts[j], sampleSize)
				}
			})
		}
	}
}

// liftRows emits the inverse's loop that lifts along rows [lo, hi). It stores vecs vectors per row in block.lifted.
func (s *strip) liftRows(vecs int) {
	var bands [2]gather
	for i, band := range bandsOf[0] {
		offsets := load(ymm, avogen.LaneNumbers())
		build.VPADDD(offsets, offsets, offsets)
		// The inverse's first step changes the low band, so that band has the strip's samples 1, 3, and so on.
		bands[i] = s.gather(band, avogen.Plus(s.from, 1-i), offsets, bandShift)
	}
	// The loop's body lifts an even row and then an odd row. It is entered in the middle if the first row is odd.
	y := s.get("lo")
	build.CMPQ(s.field("loParity"), operand.U8(0))
	build.JNE(operand.LabelRef("parity1"))
	for i := range 2 {
		build.Label(fmt.Sprint("parity", i))
		low := bands[0].load(s.row(bandsOf[i][0], half(y)))
		high := bands[1].load(s.row(bandsOf[i][1], half(y)))
		s.scale(low, high, i)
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
	build.JMP(operand.LabelRef("parity0"))
	build.Label("lifted")
}

// lifted addresses the vectors that liftRows leaves for row y.
func (s *strip) lifted(y reg.GPVirtual) operand.Mem {
	const lineShift = 6 // log₂ cacheLine
	at := avogen.Get(y)
	build.SUBQ(s.field("lo"), at)
	build.SHLQ(operand.U8(lineShift), at)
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

// liftRow lifts along one row of the strip. a has the strip's samples 0, 2, ..., and b has its samples 1, 3, ...,
// which the first step changes. It returns the samples that the last step changed, and the samples of the other
// parity. Both results start at the strip's first finished pair.
func (s *strip) liftRow(a, b vec) (last, others vec) {
	for _, lift := range s.steps {
		after := shiftOut(a)
		lift(b, a, after)
		others = a
		a = b
		b = after
	}
	build.VPERMD(others, load(ymm, s.align), others)
	return a, others
}

// liftColumns feeds a pair of rows to the column cascades, one cascade per vector, and returns the finished pair.
func (s *strip) liftColumns(rows [2][]vec) [2][]vec {
	for j := range rows[0] {
		state := s.state.Offset(j * len(s.steps) * int(ymm))
		rows[0][j], rows[1][j] = cascade(s.steps, rows[0][j], rows[1][j], false, savedAt(ymm, state))
	}
	return rows
}

// scale multiplies t and u in place by the two scale factors for a row of the given parity, if the filter has any.
func (s *strip) scale(t, u vec, rowParity int) {
	if !s.scaled {
		return
	}
	weights := "w"
	if rowParity == 1 {
		weights = "oddRows"
	}
	for i, v := range []vec{t, u} {
		build.VMULPS(weight(ymm, weights, len(s.steps)+i), v, v)
	}
}

// advance moves to the next row to read, turning back at the image's edges.
func (s *strip) advance() {
	inside := s.label()
	build.ADDQ(s.step, s.in)
	build.CMPQ(s.in, s.field("lastRow"))
	build.JLS(operand.LabelRef(inside)) // an unsigned comparison, so row -1 is outside too
	build.NEGQ(s.step)
	build.LEAQ(operand.Mem{Base: s.in, Index: s.step, Scale: 2}, s.in)
	build.Label(inside)
}

// ifOwned emits write so that it runs only if row s.out is in the block. It then advances s.out in either case.
func (s *strip) ifOwned(write func()) {
	skip := s.label()
	build.CMPQ(s.out, s.field("top"))
	build.JLT(operand.LabelRef(skip))
	build.CMPQ(s.out, s.field("bottom"))
	build.JGE(operand.LabelRef(skip))
	write()
	build.Label(skip)
	build.INCQ(s.out)
}

// count returns the number of the area's columns from column to its right edge, but at most limit.
func (s *strip) count(area string, column reg.GPVirtual, limit int) reg.GPVirtual {
	n := s.get(area + ".cols")
	build.SUBQ(column, n)
	avogen.AtMost(n, avogen.Get(operand.U32(limit)))
	return n
}

// row returns the address of an area's row i.
func (s *strip) row(area string, i reg.GPVirtual) reg.GPVirtual {
	at := s.get(area + ".stride")
	build.IMULQ(i, at)
	build.ADDQ(s.field(area+".at"), at)
	return at
}

func (s *strip) get(field string) reg.GPVirtual { return avogen.Get(s.field(field)) }

// label returns a new name for a label.
func (s *strip) label() string {
	s.labels++
	return fmt.Sprint("l", s.labels)
}

// half returns a new register that holds r/2, for r ≥ 0.
func half(r reg.GPVirtual) reg.GPVirtual {
	h := avogen.Get(r)
	build.SHRQ(operand.U8(1), h)
	return h
}

// spill puts v on the stack.
func (s *strip) spill(v reg.Register) operand.Mem {
	m := s.free
	s.free = m.Offset(int(ymm))
	build.VMOVUPS(v, m)
	return m
}
