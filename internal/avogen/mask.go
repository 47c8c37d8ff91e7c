package avogen

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Mask selects 32-bit lanes of a vector. It takes a mask register
// under AVX-512 and a vector register under AVX2.
type Mask struct {
	w   Width
	Reg reg.Register // under AVX2, a selected lane has all its bits set, and any other lane has none
}

// Less returns the mask of the lanes in which a < b, as signed 32-bit integers.
func (w Width) Less(a operand.Op, b reg.VecVirtual) Mask { return w.less(a, b, w.Vec()) }

// less is like Less, but under AVX2 it puts the mask in the register spare, which may be b.
func (w Width) less(a operand.Op, b, spare reg.VecVirtual) Mask {
	m := w.newMask(spare)
	build.VPCMPGTD(a, b, m.Reg) // b > a: Go's assembler lists the operands in the reverse of Intel's order
	return m
}

// newMask returns a mask for a comparison to fill: a new mask register under AVX-512, and spare under AVX2.
func (w Width) newMask(spare reg.VecVirtual) Mask {
	if w == AVX512 {
		return Mask{w: w, Reg: build.K()}
	}
	return Mask{w: w, Reg: spare}
}

// Within returns the mask of the lanes in which 0 <= v <= last. last must not be negative. As an unsigned number, a
// negative v is then above last, so v is in range exactly when it equals the unsigned minimum of the two.
func (w Width) Within(v, last reg.VecVirtual) Mask {
	clamped := w.Vec()
	build.VPMINUD(last, v, clamped)
	m := w.newMask(clamped)
	build.VPCMPEQD(v, clamped, m.Reg)
	return m
}

// FirstLanes returns the mask of the first n 32-bit lanes. It selects no lanes if n <= 0, and all of them if n is at
// least the number of lanes. n must fit in an int32, and its register is not changed.
func (w Width) FirstLanes(n reg.GPVirtual) Mask {
	v := w.Splat(n)
	return w.less(LaneNumbers(), v, v)
}

// Load reads the selected lanes into dst and zeroes the rest. The other lanes'
// memory is not touched, and need not exist.
func (m Mask) Load(src operand.Mem, dst reg.VecVirtual) {
	if m.w == AVX2 {
		build.VMASKMOVPS(src, m.Reg, dst)
	} else {
		build.VMOVUPS_Z(src, m.Reg, dst)
	}
}

// Store writes the selected lanes of src.
func (m Mask) Store(src reg.VecVirtual, dst operand.Mem) {
	if m.w == AVX2 {
		build.VMASKMOVPS(src, m.Reg, dst)
	} else {
		build.VMOVUPS(src, m.Reg, dst)
	}
}

// Permute sets the selected lanes of dst to the lanes of src that index names, and zeroes the rest.
func (m Mask) Permute(src, index, dst reg.VecVirtual) {
	if m.w == AVX2 {
		build.VPERMPS(src, index, dst)
		build.VANDPS(m.Reg, dst, dst)
	} else {
		build.VPERMPS_Z(src, index, m.Reg, dst)
	}
}
