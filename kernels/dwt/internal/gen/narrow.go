package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// blockType must match dwt's block, which the compiler checks.
const blockType = `struct {
	samples, ll, hl, lh, hh struct{ at *byte; stride, cols int }
	late, first, step, last, start, top, bottom, lo, hi, loParity int
	lifted *byte
}`

// The narrow routines have one width: a wider strip would mostly hang over the edge.
const (
	ymm   = avogen.AVX2
	lanes = 8
)

// maxSpills is the vectors on the stack: the state of two cascades of four steps, align, and two for each gather.
const maxSpills = 2*4 + 1 + 2*2

// A strip is the state of a narrow routine, which walks down a few columns at a time.
type strip struct {
	field  func(string) operand.Mem
	steps  []step
	scaled bool
	x      reg.GPVirtual // the first column written
	from   reg.GPVirtual // the first column read, before mirroring
	in     reg.GPVirtual // the row being read, after mirroring
	step   reg.GPVirtual // from it to the next
	out    reg.GPVirtual // the row being written
	align  operand.Mem   // the permutation that moves lanes down by one, or by none if the block is late
	state  operand.Mem   // of the two cascades down the columns
	free   operand.Mem   // the next aligned vector on the stack
	labels int           // made so far
}

// narrow emits the routine that transforms a block. For each strip, prepare
// emits the setup and returns what emits the work on a pair of rows.
func narrow(name string, f filter, prepare func(*strip) (pair func())) {
	ymm.Func(name, "func(b *"+blockType+", w, oddRows *[6]float32)", "transforms a block of a narrow level.")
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
	build.VPSUBD(ymm.Splat(s.get("late")), align, align)
	s.align = s.spill(align)

	build.Label("strip")
	s.from = avogen.Plus(s.x, -len(s.steps))
	build.ADDQ(s.field("late"), s.from)
	pair := prepare(&s)
	s.in = s.get("first")
	s.step = s.get("step")
	s.out = s.get("start")
	build.Label("pair")
	pair()
	build.CMPQ(s.out, s.field("bottom"))
	build.JLT(operand.LabelRef("pair"))
	build.ADDQ(operand.U8(2*s.pairs()), s.x)
	build.CMPQ(s.x, s.field("samples.cols"))
	build.JLT(operand.LabelRef("strip"))
	avogen.Return()
}

// pairs is how many lanes come out finished: each step along a row loses one.
func (s *strip) pairs() int { return lanes - len(s.steps) }

// bandsOf names the low and the high band of even and of odd rows.
var bandsOf = [2][2]string{{"ll", "hl"}, {"lh", "hh"}}

// analyse lifts down the columns and then along the rows.
func (s *strip) analyse() func() {
	var halves [2]gather
	for i := range halves {
		halves[i] = s.gather("samples", avogen.Plus(s.from, i*lanes), load(ymm, evensFirst()), 0)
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
				// Each half of the row has its even lanes first. So a gets all the even ones, and b the odd.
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

// synthesise lifts the rows beforehand, so that the mirrored ones are not lifted twice.
func (s *strip) synthesise() func() {
	vecs := (2*s.pairs() + lanes - 1) / lanes // in a finished row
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

// liftRows emits the inverse's loop along rows [lo, hi), which leaves so many vectors of each in lifted.
func (s *strip) liftRows(vecs int) {
	var bands [2]gather
	for i, band := range bandsOf[0] {
		offsets := load(ymm, avogen.LaneNumbers())
		build.VPADDD(offsets, offsets, offsets)
		bands[i] = s.gather(band, avogen.Plus(s.from, 1-i), offsets, 1)
	}
	y := s.get("lo")
	build.CMPQ(s.field("loParity"), operand.U8(0))
	build.JNE(operand.LabelRef("parity1"))
	for i := range 2 {
		build.Label(fmt.Sprint("parity", i))
		low := bands[0].load(s.row(bandsOf[i][0], half(y)))
		high := bands[1].load(s.row(bandsOf[i][1], half(y)))
		s.scale(low, high, i)
		odd, even := s.liftRow(high, low)
		s.swapIfLate(odd, even)
		to := s.lifted(y)
		for j, v := range interleave(ymm, odd, even, vecs) {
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

// swapIfLate exchanges two vectors if the block's field late is set.
func (s *strip) swapIfLate(a, b vec) {
	done := s.label()
	spare := ymm.Vec()
	build.CMPQ(s.field("late"), operand.U8(0))
	build.JE(operand.LabelRef(done))
	build.VMOVAPS(a, spare)
	build.VMOVAPS(b, a)
	build.VMOVAPS(spare, b)
	build.Label(done)
}

// liftRow takes alternate samples of a row, of which the first step changes b.
// It returns those that the last step changed, and the others.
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

// liftColumns feeds a pair of rows to the cascades, one for each vector.
func (s *strip) liftColumns(rows [2][]vec) [2][]vec {
	for j := range rows[0] {
		state := s.state.Offset(j * len(s.steps) * int(ymm))
		rows[0][j], rows[1][j] = cascade(s.steps, rows[0][j], rows[1][j], false, savedAt(ymm, state))
	}
	return rows
}

// scale applies the gains of an even or an odd row.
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
	build.CMPQ(s.in, s.field("last"))
	build.JLS(operand.LabelRef(inside))
	build.NEGQ(s.step)
	build.LEAQ(operand.Mem{Base: s.in, Index: s.step, Scale: 2}, s.in)
	build.Label(inside)
}

// ifOwned runs write if the next finished row is in the block, and moves on.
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

// count returns how many of an area's columns, up to limit, lie from the given one on.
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
