package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// fetch returns the stage that loads each output pixel's four neighbours, as an upper pair and a lower pair. The stage
// also prefetches source pixels for the next tile.
func (r *routine) fetch() stage {
	upper := avogen.Arg("src")
	// These two start as offsets from upper, in pixels, and become addresses. lower is one row down, and ahead is about
	// as far on as the next tile's source.
	lower := avogen.Arg("stride")
	ahead := avogen.Arg("ahead")
	build.LEAQ(pixel(upper, lower), lower)
	build.LEAQ(pixel(upper, ahead), ahead)
	return stage{run: func(slot func(int) operand.Mem) {
		offset := build.GP64()
		build.MOVLQSX(slot(offsets), offset)
		build.PREFETCHT0(pixel(ahead, offset))
		for i, v := range r.gather(slot(offsets), upper, lower) {
			build.VMOVUPS(v, slot(pairs+i))
		}
	}}
}

// blend returns the stage that interpolates with mixAt, and writes the output.
func (r *routine) blend(mixAt mixer) stage {
	const pixelBits = 8 * pixelSize
	lowHalf := r.SplatConstant(math.MaxUint16)
	half := r.keep(r.float32(0.5))
	out := pixel(r.dst, r.col)
	return stage{run: func(slot func(int) operand.Mem) {
		var rows [2]vec
		across := mixAt(slot(fractions + xRow))
		for i := range rows {
			pair := r.op(build.VMOVUPS, slot(pairs+i))
			leftPixel := r.op(build.VANDPS, lowHalf, pair)
			rightPixel := r.op(build.VPSRLD, operand.Imm(pixelBits), pair)
			left := r.op(build.VCVTDQ2PS, leftPixel)
			right := r.op(build.VCVTDQ2PS, rightPixel)
			rows[i] = across(left, right)
		}
		down := mixAt(slot(fractions + yRow))
		value := down(rows[0], rows[1])
		plusHalf := r.op(build.VADDPS, half, value)
		rounded := r.op(build.VCVTTPS2DQ, plusHalf) // truncates

		build.PREFETCHT0(out.Offset(pixelSize * tileWidth)) // for the next tile
		r.storePixels(rounded, out)
	}}
}

// storePixels narrows the 32-bit integers in v to pixels, with saturation, and stores them at out.
func (r *routine) storePixels(v vec, out operand.Mem) {
	if r.Width == avogen.AVX512 {
		build.VPMOVUSDW(v, out)
		return
	}
	high := build.XMM()
	build.VEXTRACTI128(operand.U8(avogen.UpperHalf), v, high)
	build.VPACKUSDW(high, v.AsX(), high)
	build.VMOVDQU(high, out)
}

// gather returns a vector for each base address in rows. Each lane holds the two adjacent pixels at that lane's offset
// from the base. The offsets are read from memory at the given address.
func (r *routine) gather(from operand.Mem, rows ...reg.Register) []vec {
	loaded := r.Vecs(len(rows))
	if r.Width == avogen.AVX512 {
		index := r.op(build.VMOVUPS, from)
		for i, row := range rows {
			allLanes := build.K()
			build.KXNORW(reg.K0, reg.K0, allLanes) // sets every bit; each gather clears its mask
			loaded[i] = r.Zero()
			build.VPGATHERDD(pixel(row, index), allLanes, loaded[i])
		}
		return loaded
	}
	// On most processors that have AVX2 but not AVX-512, separate loads are faster than the gather instruction.
	const halfLanes = 4        // in 128 bits
	const destinationShift = 4 // in VINSERTPS's immediate
	intoLane := func(lane int) operand.U8 { return operand.U8((lane % halfLanes) << destinationShift) }
	highs := make([]vec, len(rows)) // each vector's upper 128 bits, which are filled separately
	for lane := range r.Lanes(singleSize) {
		offset := build.GP64()
		build.MOVLQSX(from.Offset(singleSize*lane), offset)
		for i, row := range rows {
			pair := pixel(row, offset)
			switch {
			case lane == 0:
				build.VBROADCASTSS(pair, loaded[i])
			case lane < halfLanes:
				build.VINSERTPS(intoLane(lane), pair, loaded[i].AsX(), loaded[i].AsX())
			case lane == halfLanes:
				highs[i] = build.XMM()
				build.VMOVD(pair, highs[i])
			default:
				build.VINSERTPS(intoLane(lane), pair, highs[i], highs[i])
			}
		}
	}
	for i, v := range loaded {
		build.VINSERTF128(operand.U8(avogen.UpperHalf), highs[i], v, v)
	}
	return loaded
}

// A mix emits the interpolation between two vectors of neighbouring pixels. It may overwrite a and b.
type mix func(a, b vec) vec

// A mixer returns the mix along one axis, given the address of a vector of that axis's fractions.
type mixer func(from operand.Mem) mix

// lerp is a mixer that interpolates linearly. The fractions must be between 0 and 1.
func (r *routine) lerp(from operand.Mem) mix {
	f := r.op(build.VMOVUPS, from)
	return func(a, b vec) vec {
		difference := r.op(build.VSUBPS, a, b) // b - a
		build.VFMADD231PS(f, difference, a)    // a += f * difference
		return a
	}
}

// tents returns a mixer for fractions from -1 to 2, which occur at the edge of the source. Each neighbour's weight
// is a tent function, which falls from 1 on that neighbour to 0 a pixel away. If the two weights add up to less
// than 1, the rest belongs to a pixel outside the source, which is zero.
func (r *routine) tents() mixer {
	one := r.float32(1)
	two := r.float32(2)
	zero := r.keep(r.Zero())
	return func(from operand.Mem) mix {
		f := r.op(build.VMOVUPS, from)
		tent := func(rising, falling vec) vec {
			lesser := r.op(build.VMINPS, rising, falling)
			return r.op(build.VMAXPS, zero, lesser)
		}
		onePlusF := r.op(build.VADDPS, f, one)
		oneMinusF := r.op(build.VSUBPS, f, one)
		weightA := tent(onePlusF, oneMinusF)
		twoMinusF := r.op(build.VSUBPS, f, two)
		weightB := tent(f, twoMinusF)
		return func(a, b vec) vec {
			build.VMULPS(weightA, a, a)
			build.VFMADD231PS(weightB, b, a)
			return a
		}
	}
}
