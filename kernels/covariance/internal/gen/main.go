// Gen writes the assembly of package covariance. The routines' contracts are on
// their portable twins in that package.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

const elem = 8 // bytes in a float64

func main() {
	avogen.Main("covariance", func(w avogen.Width) {
		sumAbove(w)
		elementwise(w, "subtract", build.VSUBPD, build.VSUBSD)
		elementwise(w, "divide", build.VDIVPD, build.VDIVSD)
	})
}

// slice loads a slice parameter's address and length.
func slice(name string) (at, n reg.GPVirtual) {
	at, n = build.GP64(), build.GP64()
	build.Load(build.Param(name).Base(), at)
	build.Load(build.Param(name).Len(), n)
	return at, n
}

// splat returns a float64 parameter in every lane.
func splat(w avogen.Width, name string) reg.VecVirtual {
	v := w.Vec()
	build.Load(build.Param(name), v.AsX())
	build.VBROADCASTSD(v.AsX(), v)
	return v
}

func sumAbove(w avogen.Width) {
	w.Func("sumAbove", "func(x []float64, base float64) (sum float64)", "is sumAbovePortable for this width.")
	x, n := slice("x")
	base := splat(w, "base")
	sums := []reg.VecVirtual{w.Zero(), w.Zero(), w.Zero(), w.Zero()} // enough to hide an addition's latency
	loop := func(name string, sums []reg.VecVirtual) {
		avogen.CountDown(name, n, len(sums)*w.Lanes(elem), func() {
			for i, sum := range sums {
				below := w.Vec()
				build.VSUBPD(avogen.At(x, i*int(w)), base, below)
				build.VSUBPD(below, sum, sum)
			}
			build.ADDQ(operand.U32(len(sums)*int(w)), x)
		})
	}
	loop("blocks", sums)
	loop("vectors", sums[:1])

	total := sums[0]
	part := w.Vec()
	for _, sum := range sums[1:] {
		build.VADDPD(sum, total, total)
	}
	if w == avogen.AVX512 {
		build.VEXTRACTF64X4(operand.U8(1), total, part.AsY())
		build.VADDPD(part.AsY(), total.AsY(), total.AsY())
	}
	build.VEXTRACTF128(operand.U8(1), total.AsY(), part.AsX())
	build.VADDPD(part.AsX(), total.AsX(), total.AsX())
	build.VHADDPD(total.AsX(), total.AsX(), total.AsX())
	avogen.CountDown("elements", n, 1, func() {
		build.VSUBSD(avogen.At(x, 0), base.AsX(), part.AsX())
		build.VSUBSD(part.AsX(), total.AsX(), total.AsX())
		build.ADDQ(operand.U8(elem), x)
	})
	build.VZEROUPPER()
	build.Store(total.AsX(), build.Return("sum"))
	build.RET()
}

// elementwise emits dst = x op by, given the operation's instructions for a vector and for one element.
func elementwise(w avogen.Width, name string, vector, scalar func(...operand.Op)) {
	w.Func(name, "func(dst, x []float64, by float64)", "is "+name+"Portable for this width.")
	dst := build.Load(build.Param("dst").Base(), build.GP64())
	x, n := slice("x")
	by := splat(w, "by")
	v := w.Vec()
	loop := func(name string, bytes int, move, op func(...operand.Op), by, v operand.Op) {
		avogen.CountDown(name, n, bytes/elem, func() {
			move(avogen.At(x, 0), v)
			op(by, v, v)
			move(v, avogen.At(dst, 0))
			build.ADDQ(operand.U8(bytes), x)
			build.ADDQ(operand.U8(bytes), dst)
		})
	}
	loop("vectors", int(w), build.VMOVUPD, vector, by, v)
	loop("elements", elem, build.VMOVSD, scalar, by.AsX(), v.AsX())
	avogen.Return()
}
