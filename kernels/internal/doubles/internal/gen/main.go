// Gen writes the assembly of package doubles. That package's portable.go says in plain Go what each routine computes:
// addScaled matches addScaledPortable, and so on. Each routine here is built from loop or sum, in loop.go, which cut
// the slices into pieces of at most one vector.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

func main() {
	avogen.Main("doubles", func(w avogen.Width) {
		addScaled(w)
		addSingles(w)
		inPlace(w, "scale", build.VMULPD)
		inPlace(w, "divide", build.VDIVPD)
		difference(w)
		centre(w)
		rotate(w)
		dot(w)
		weightedSquares(w)
		timesZero(w, "timesZero", double)
		timesZero(w, "timesZero32", single)
	})
}

// splatArg returns a float64 parameter in every lane.
func splatArg(w avogen.Width, name string) reg.VecVirtual {
	v := w.Vec()
	build.Load(build.Param(name), v.AsX())
	build.VBROADCASTSD(v.AsX(), v)
	return v
}

// returnSum ends a routine whose result is the first lane of total.
func returnSum(total reg.VecVirtual) {
	build.VZEROUPPER()
	build.Store(total.AsX(), build.Return("sum"))
	build.RET()
}

func addScaled(w avogen.Width) {
	w.Func("addScaled", "func(dst, x []float64, by float64)")
	dst, x := sliceArg("dst", double), sliceArg("x", double)
	by := splatArg(w, "by")
	v, term := w.Vec(), w.Vec()
	loop(w, "add", lengthOf("dst"), func(p piece) {
		p.load(dst, v)
		p.load(x, term)
		build.VFMADD231PD(by, term, v)
		p.store(v, dst)
	})
	avogen.Return()
}

func addSingles(w avogen.Width) {
	w.Func("addSingles", "func(dst []float64, x []float32)")
	dst, x := sliceArg("dst", double), sliceArg("x", single)
	v, term := w.Vec(), w.Vec()
	loop(w, "add", lengthOf("dst"), func(p piece) {
		p.load(dst, v)
		p.loadWidened(x, term)
		build.VADDPD(term, v, v)
		p.store(v, dst)
	})
	avogen.Return()
}

// inPlace emits the routine that sets x[i] = x[i] op by, for every i.
func inPlace(w avogen.Width, name string, op func(...operand.Op)) {
	w.Func(name, "func(x []float64, by float64)")
	x := sliceArg("x", double)
	by := splatArg(w, "by")
	v := w.Vec()
	loop(w, name, lengthOf("x"), func(p piece) {
		p.load(x, v)
		op(by, v, v)
		p.store(v, x)
	})
	avogen.Return()
}

func difference(w avogen.Width) {
	w.Func("difference", "func(dst []float64, a, b []float32)")
	dst := sliceArg("dst", double)
	a, b := sliceArg("a", single), sliceArg("b", single)
	v, term := w.Vec(), w.Vec()
	loop(w, "subtract", lengthOf("dst"), func(p piece) {
		p.loadWidened(a, v)
		p.loadWidened(b, term)
		build.VSUBPD(term, v, v)
		p.store(v, dst)
	})
	avogen.Return()
}

// centre emits three passes over x: one estimates the mean, one corrects that estimate, and one subtracts it.
func centre(w avogen.Width) {
	w.Func("centre", "func(dst, x []float64)")
	dst, x := sliceArg("dst", double), sliceArg("x", double)
	n := lengthOf("dst")
	v := w.Vec()

	// Both sums are multiplied by 1/n. The division comes first, so that the processor overlaps it with the first sum.
	reciprocal, count := build.XMM(), build.XMM()
	one := avogen.Get(operand.U64(math.Float64bits(1)))
	build.VMOVQ(one, reciprocal)
	build.VCVTSI2SDQ(n, reciprocal, count) // count = float64(n); the middle operand only fills the unused upper lane
	build.VDIVSD(count, reciprocal, reciprocal)

	mean := sum(w, "estimate", n, func(p piece, partial reg.VecVirtual) {
		p.load(x, v)
		build.VADDPD(v, partial, partial)
	})
	build.VMULSD(reciprocal, mean.AsX(), mean.AsX())
	build.VBROADCASTSD(mean.AsX(), mean)

	excess := sum(w, "correct", n, func(p piece, partial reg.VecVirtual) {
		p.load(x, v)
		build.VSUBPD(mean, v, v)
		p.clearRest(v) // the lanes beyond the piece now hold -mean
		build.VADDPD(v, partial, partial)
	})
	build.VFMADD231SD(reciprocal, excess.AsX(), mean.AsX())
	build.VBROADCASTSD(mean.AsX(), mean)

	loop(w, "subtract", n, func(p piece) {
		p.load(x, v)
		build.VSUBPD(mean, v, v)
		p.store(v, dst)
	})
	avogen.Return()
}

func rotate(w avogen.Width) {
	w.Func("rotate", "func(x, y []float64, cos, sin float64)")
	x, y := sliceArg("x", double), sliceArg("y", double)
	cos, sin := splatArg(w, "cos"), splatArg(w, "sin")
	oldX, oldY := w.Vec(), w.Vec()
	v := w.Vec()
	loop(w, "rotate", lengthOf("x"), func(p piece) {
		p.load(x, oldX)
		p.load(y, oldY)
		build.VMULPD(cos, oldX, v)
		build.VFMADD231PD(sin, oldY, v)
		p.store(v, x)
		build.VMULPD(cos, oldY, v)
		build.VFNMADD231PD(sin, oldX, v)
		p.store(v, y)
	})
	avogen.Return()
}

func dot(w avogen.Width) {
	w.Func("dot", "func(x, y []float64) (sum float64)")
	x, y := sliceArg("x", double), sliceArg("y", double)
	u, v := w.Vec(), w.Vec()
	total := sum(w, "dot", lengthOf("x"), func(p piece, partial reg.VecVirtual) {
		p.load(x, u)
		p.load(y, v)
		build.VFMADD231PD(u, v, partial)
	})
	returnSum(total)
}

func weightedSquares(w avogen.Width) {
	w.Func("weightedSquares", "func(weights, a, b, c []float64) (sum float64)")
	weights := sliceArg("weights", double)
	a := sliceArg("a", double)
	subtracted := []slice{sliceArg("b", double), sliceArg("c", double)}
	d, v := w.Vec(), w.Vec()
	total := sum(w, "squares", lengthOf("weights"), func(p piece, partial reg.VecVirtual) {
		p.load(a, d)
		for _, s := range subtracted {
			p.load(s, v)
			build.VSUBPD(v, d, d)
		}
		p.load(weights, v)
		build.VMULPD(d, v, v)
		build.VFMADD231PD(d, v, partial)
	})
	returnSum(total)
}

// timesZero emits a routine that returns Σ 0·x, which is zero if every element of x is finite, and otherwise NaN. elem
// is the size of an element, single or double.
func timesZero(w avogen.Width, name string, elem int) {
	elemType, load := "float64", piece.load
	if elem == single {
		elemType, load = "float32", piece.loadWidened
	}
	w.Func(name, "func(x []"+elemType+") (sum float64)")
	x := sliceArg("x", elem)
	zero := w.Zero()
	v := w.Vec()
	total := sum(w, "scan", lengthOf("x"), func(p piece, partial reg.VecVirtual) {
		load(p, x, v)
		build.VFMADD231PD(zero, v, partial)
	})
	returnSum(total)
}
