package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// Sizes of elements, in bytes.
const (
	double = 8 // float64
	single = 4 // float32
)

// unroll is the number of vectors that one trip (iteration) of the main loop processes. A sum has as many
// accumulators. It is a choice: more would hide more of an addition's latency, but take more registers and code.
const unroll = 4

// A slice is a slice parameter of the routine being generated.
type slice struct {
	base reg.Register // holds the address of the first element
	elem int          // the size of an element, in bytes
}

// sliceArg loads the address of a slice parameter.
func sliceArg(name string, elem int) slice {
	return slice{base: build.Load(build.Param(name).Base(), build.GP64()), elem: elem}
}

// lengthOf loads the length of a slice parameter.
func lengthOf(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// A piece is the run of elements that one copy of a loop's body processes. It is a whole vector, or part of a
// vector at the end of the slices. The body computes on whole vectors in both cases; only the loads and stores
// differ.
type piece struct {
	w      avogen.Width
	index  reg.GPVirtual // holds the index of the trip's first element
	way    int           // the accumulator that a sum adds this piece to; below unroll
	offset int           // where the piece starts, in elements after index
	length int           // in elements
}

// loop emits code that runs body on all n elements: an unrolled loop, a loop of single vectors, and then the
// partial pieces. The code's labels begin with name.
func loop(w avogen.Width, name string, n reg.Register, body func(piece)) {
	lanes := w.Lanes(double)
	left := avogen.Get(n)
	index := avogen.Get(operand.U32(0))
	for _, ways := range []int{unroll, 1} {
		avogen.CountDown(fmt.Sprint(name, "_vectors", ways), left, ways*lanes, func() {
			for way := range ways {
				body(piece{w: w, index: index, way: way, offset: way * lanes, length: lanes})
			}
			build.ADDQ(operand.U8(ways*lanes), index)
		})
	}
	// Fewer elements than a vector remain. A masked store would delay the loads that follow it, so the remainder is
	// split into powers of two instead, with one piece for each set bit of its length. These pieces use the last
	// accumulator, so that they do not wait for the single vectors, which use the first.
	for length := lanes / 2; length > 0; length /= 2 {
		skip := fmt.Sprint(name, "_no", length)
		build.TESTB(operand.U8(length), left.As8())
		build.JZ(operand.LabelRef(skip))
		body(piece{w: w, index: index, way: unroll - 1, length: length})
		build.ADDQ(operand.U8(length), index)
		build.Label(skip)
	}
}

// at returns the address of the piece within s.
func (p piece) at(s slice) operand.Mem {
	return avogen.At(s.base, p.offset*s.elem).Idx(p.index, uint8(s.elem))
}

// load reads the piece of s into v, and zeroes v's other lanes.
func (p piece) load(s slice, v reg.VecVirtual) {
	bytes := p.length * s.elem
	move(bytes, p.at(s), lowBytes(v, bytes))
}

// loadWidened is load for a slice of float32, which it converts to float64.
func (p piece) loadWidened(s slice, v reg.VecVirtual) {
	if p.length == p.w.Lanes(double) {
		build.VCVTPS2PD(p.at(s), v)
		return
	}
	p.load(s, v)
	narrow := lowBytes(v, p.w.Lanes(double)*single) // the singles that widen to a whole vector
	build.VCVTPS2PD(narrow, v)
}

// store writes the lanes of v that lie within the piece to s.
func (p piece) store(v reg.VecVirtual, s slice) {
	bytes := p.length * s.elem
	move(bytes, lowBytes(v, bytes), p.at(s))
}

// clearRest zeroes the lanes of v, a vector of float64, that lie beyond the piece. It moves the low part of the
// register to itself, which zeroes the upper part.
func (p piece) clearRest(v reg.VecVirtual) {
	low := lowBytes(v, p.length*double)
	switch {
	case p.length == 1:
		build.VMOVQ(low, low)
	case p.length < p.w.Lanes(double):
		build.VMOVAPD(low, low)
	}
}

// lowBytes returns the narrowest of v's XMM, YMM and ZMM forms that holds the given number of bytes.
func lowBytes(v reg.VecVirtual, bytes int) reg.Register {
	switch bytes {
	case int(avogen.AVX512):
		return v.AsZ()
	case int(avogen.AVX2):
		return v.AsY()
	}
	return v.AsX()
}

// move emits a load or a store of the given number of bytes.
func move(bytes int, from, to operand.Op) {
	switch bytes {
	case single:
		build.VMOVSS(from, to)
	case double:
		build.VMOVSD(from, to)
	default:
		build.VMOVUPD(from, to)
	}
}

// sum emits a loop over n elements, whose body adds each piece's terms to the accumulator that it is given. It then
// adds up the accumulators and their lanes, and returns a vector with the total in its first lane.
func sum(w avogen.Width, name string, n reg.Register, body func(p piece, partial reg.VecVirtual)) reg.VecVirtual {
	sums := make([]reg.VecVirtual, unroll)
	for way := range sums {
		sums[way] = w.Zero()
	}
	loop(w, name, n, func(p piece) { body(p, sums[p.way]) })
	for half := unroll / 2; half > 0; half /= 2 {
		for way := range half {
			build.VADDPD(sums[half+way], sums[way], sums[way])
		}
	}
	// Add the upper half of the vector to the lower half, until one lane is left.
	total := sums[0]
	upper := w.Vec()
	if w == avogen.AVX512 {
		build.VEXTRACTF64X4(operand.U8(avogen.UpperHalf), total, upper.AsY())
		build.VADDPD(upper.AsY(), total.AsY(), total.AsY())
	}
	build.VEXTRACTF128(operand.U8(avogen.UpperHalf), total.AsY(), upper.AsX())
	build.VADDPD(upper.AsX(), total.AsX(), total.AsX())
	build.VUNPCKHPD(total.AsX(), total.AsX(), upper.AsX())
	build.VADDSD(upper.AsX(), total.AsX(), total.AsX())
	return total
}
