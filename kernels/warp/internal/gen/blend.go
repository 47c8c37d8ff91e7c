package main

import (
	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// blender sets up the second loop, and returns the code that turns one vector
// of the buffer into output pixels.
func (r *routine) blender() func(out, buffer operand.Mem) {
	upper, lower, ahead := avogen.Arg("src"), avogen.Arg("stride"), avogen.Arg("ahead")
	build.LEAQ(pixel(upper, lower), lower)
	build.LEAQ(pixel(upper, ahead), ahead)
	lowHalf, half, mixer := r.keep(r.Splat32(0xffff)), r.keep(r.float32(0.5)), r.mixer()

	return func(out, buffer operand.Mem) {
		offset := build.GP64()
		build.MOVL(buffer, offset.As32())
		build.PREFETCHT0(pixel(ahead, offset))

		rows := r.gather(buffer, upper, lower)
		across := mixer(buffer.Offset(int(r.Width)))
		for i, pair := range rows {
			left, right := r.op(build.VANDPS, lowHalf, pair), r.op(build.VPSRLD, operand.Imm(16), pair)
			rows[i] = across(r.op(build.VCVTDQ2PS, left), r.op(build.VCVTDQ2PS, right))
		}
		value := mixer(buffer.Offset(2*int(r.Width)))(rows[0], rows[1])
		value = r.op(build.VCVTTPS2DQ, r.op(build.VADDPS, half, value))

		if r.Width == avogen.AVX512 {
			build.VPMOVUSDW(value, out)
			return
		}
		high := build.XMM()
		build.VEXTRACTI128(operand.Imm(1), value, high)
		build.VPACKUSDW(high, value.AsX(), high)
		build.VMOVDQU(high, out)
	}
}

func pixel(base, offset reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: offset, Scale: 2}
}

// gather loads, from each of the rows, the two pixels at every offset in the buffer.
func (r *routine) gather(buffer operand.Mem, rows ...reg.Register) []vec {
	pairs := r.Vecs(len(rows))
	if r.Width == avogen.AVX512 {
		offsets := r.op(build.VMOVUPS, buffer)
		for i, row := range rows {
			all := build.K()
			build.KXNORW(reg.K0, reg.K0, all)
			pairs[i] = r.Zero()
			build.VPGATHERDD(pixel(row, offsets), all, pairs[i])
		}
		return pairs
	}
	// Separate loads beat the gather instruction of most processors that stop at AVX2.
	for lane := range r.Lanes(4) {
		offset := build.GP64()
		build.MOVL(buffer.Offset(4*lane), offset.As32())
		for i, row := range rows {
			if lane == 0 {
				build.VPBROADCASTD(pixel(row, offset), pairs[i])
			} else {
				build.VPBLENDD(operand.Imm(1<<lane), r.op(build.VPBROADCASTD, pixel(row, offset)), pairs[i], pairs[i])
			}
		}
	}
	return pairs
}

// A mix interpolates between two neighbours, and may overwrite them.
type mix func(a, b vec) vec

// mixer returns the code that prepares a mix by a vector of fractions.
func (r *routine) mixer() func(fractions operand.Mem) mix {
	if !r.edge {
		return func(fractions operand.Mem) mix {
			f := r.op(build.VMOVUPS, fractions)
			return func(a, b vec) vec {
				build.VFMADD231PS(f, r.op(build.VSUBPS, a, b), a)
				return a
			}
		}
	}
	// Each neighbour's weight falls from 1 on the pixel to 0 a pixel away.
	// Whatever the two leave goes to the zeros outside the source.
	one, two, zero := r.float32(1), r.float32(2), r.keep(r.Zero())
	return func(fractions operand.Mem) mix {
		f := r.op(build.VMOVUPS, fractions)
		tent := func(rising, falling vec) vec { return r.op(build.VMAXPS, zero, r.op(build.VMINPS, rising, falling)) }
		wa := tent(r.op(build.VADDPS, f, one), r.op(build.VSUBPS, f, one))
		wb := tent(f, r.op(build.VSUBPS, f, two))
		return func(a, b vec) vec {
			build.VMULPS(wa, a, a)
			build.VFMADD231PS(wb, b, a)
			return a
		}
	}
}
