// Gen writes the vector routines of package dwt, whose cascade type documents them.
package main

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vec = reg.VecVirtual

const cacheLine = 64

func main() {
	build.TEXT("fence", attr.NOSPLIT, "func()")
	build.Doc("fence makes this thread's non-temporal stores visible.")
	build.SFENCE()
	build.RET()

	avogen.Main("dwt", func(w avogen.Width) {
		split53 := filter{"int32", lossless(predict, update)}
		merge53 := filter{"int32", lossless(update, predict)}
		both97 := filter{"float32", lossy}
		columns(w, "splitColumns53", split53)
		columns(w, "mergeColumns53", merge53)
		columns(w, "columns97", both97)
		row(w, "splitRow53", split53, true)
		row(w, "mergeRow53", merge53, false)
		row(w, "splitRow97", both97, true)
		row(w, "mergeRow97", both97, false)
		bypass(w)
		if w == ymm {
			narrow("splitNarrow53", split53, (*strip).analyse)
			narrow("mergeNarrow53", merge53, (*strip).synthesise)
			narrow("splitNarrow97", both97, (*strip).analyse)
			narrow("mergeNarrow97", both97, (*strip).synthesise)
		}
	})
}

// A step updates t from the sum of its neighbours, of which late is the last to be ready.
type step func(t, early, late vec)

// A filter loads its constants and returns its steps.
type filter struct {
	sample string
	steps  func(avogen.Width) []step
}

// The 5/3 steps are named by how far they shift the neighbours' sum.
const (
	predict = 1
	update  = 2
)

// lossless subtracts in its first step and adds in its second, in either direction.
func lossless(first, second uint64) func(avogen.Width) []step {
	return func(w avogen.Width) []step {
		two := w.Splat32(2)
		lift := func(shift uint64, apply func(...operand.Op)) step {
			return func(t, early, late vec) {
				sum := w.Vec()
				build.VPADDD(early, late, sum)
				if shift == update {
					build.VPADDD(two, sum, sum)
				}
				build.VPSRAD(operand.Imm(shift), sum, sum)
				apply(sum, t, t)
			}
		}
		return []step{lift(first, build.VPSUBD), lift(second, build.VPADDD)}
	}
}

func lossy(w avogen.Width) (steps []step) {
	for i := range 4 {
		k := weight(w, "w", i)
		steps = append(steps, func(t, early, late vec) {
			build.VFMADD231PS(k, early, t)
			build.VFMADD231PS(k, late, t)
		})
	}
	return steps
}

func weight(w avogen.Width, param string, i int) vec {
	v := w.Vec()
	build.VBROADCASTSS(avogen.At(avogen.Arg(param), 4*i), v)
	return v
}

// cascade takes a pair through the steps. Given step i's u, previous returns
// that of the pair before, in a register of its own. Along a row, that waits for u.
func cascade(steps []step, t, u vec, alongRow bool, previous func(i int, u vec) vec) (vec, vec) {
	for i, lift := range steps {
		before := previous(i, u)
		if alongRow {
			lift(t, u, before)
		} else {
			lift(t, before, u)
		}
		t, u = before, t
	}
	return t, u
}

// savedAt is previous for a cascade down the columns, which keeps a vector a step in memory.
func savedAt(w avogen.Width, state operand.Mem) func(int, vec) vec {
	return func(i int, u vec) vec {
		before := load(w, state.Offset(i*int(w)))
		build.VMOVUPS(u, state.Offset(i*int(w)))
		return before
	}
}

func columns(w avogen.Width, name string, f filter) {
	w.Func(name, fmt.Sprintf("func(outT, outU, t, u, state []%s, w *[6]float32, next *%[1]s)", f.sample),
		"is the vector form of "+name+".")
	steps := f.steps(w)
	outT := base("outT")
	outU := base("outU")
	inT := base("t")
	inU := base("u")
	state := base("state")
	next := avogen.Arg("next")
	forEachVector(w, func(at func(reg.Register, uint8) operand.Mem) {
		build.PREFETCHT1(at(next, 2))
		t, u := cascade(steps, load(w, at(inT, 4)), load(w, at(inU, 4)), false, savedAt(w, avogen.At(state, 0)))
		build.VMOVUPS(t, at(outT, 4))
		build.VMOVUPS(u, at(outU, 4))
		build.ADDQ(operand.U32(len(steps)*int(w)), state)
	})
	avogen.Return()
}

func row(w avogen.Width, name string, f filter, split bool) {
	w.Func(name, fmt.Sprintf("func(line, t, u []%s, w *[6]float32, next *%[1]s, d %s)", f.sample, drainType),
		"is the vector form of "+name+".")
	steps := f.steps(w)
	scale := func(t, u vec) {}
	if f.sample == "float32" {
		scaleT, scaleU := weight(w, "w", len(steps)), weight(w, "w", len(steps)+1)
		scale = func(t, u vec) {
			build.VMULPS(scaleT, t, t)
			build.VMULPS(scaleU, u, u)
		}
	}
	var last []vec
	for range steps {
		last = append(last, w.Zero())
	}
	previous := func(i int, u vec) vec {
		before := shiftIn(w, last[i], u)
		build.VMOVAPS(u, last[i])
		return before
	}
	line := base("line")
	bandT := base("t")
	bandU := base("u")
	next := avogen.Arg("next")
	var d drain
	if split {
		d = newDrain(w)
	}
	forEachVector(w, func(at func(reg.Register, uint8) operand.Mem) {
		build.PREFETCHT1(at(next, 4))
		if split {
			d.step("loop")
			t, u := loadPairs(w, at(line, 8))
			t, u = cascade(steps, t, u, true, previous)
			scale(t, u)
			build.VMOVUPS(t, at(bandT, 4))
			build.VMOVUPS(u, at(bandU, 4))
		} else {
			t, u := load(w, at(bandT, 4)), load(w, at(bandU, 4))
			scale(t, u)
			t, u = cascade(steps, t, u, true, previous)
			for i, v := range interleave(w, t, u, 2) {
				build.VMOVUPS(v, at(line, 8).Offset(i*int(w)))
			}
		}
	})
	if split {
		d.finish()
	}
	avogen.Return()
}

func bypass(w avogen.Width) {
	w.Func("bypass", "func(dst, src, next *byte, lines int)",
		"copies one or more cache lines with non-temporal stores.")
	dst := avogen.Arg("dst")
	src := avogen.Arg("src")
	next := avogen.Arg("next")
	lines := avogen.Arg("lines")
	build.Label("loop")
	build.PREFETCHT1(avogen.At(next, 0))
	build.ADDQ(operand.Imm(cacheLine/2), next)
	for offset := 0; offset < cacheLine; offset += int(w) {
		build.VMOVNTPS(load(w, avogen.At(src, offset)), avogen.At(dst, offset))
	}
	build.ADDQ(operand.Imm(cacheLine), src)
	build.ADDQ(operand.Imm(cacheLine), dst)
	build.DECQ(lines)
	build.JNZ(operand.LabelRef("loop"))
	avogen.Return()
}

// forEachVector emits a loop over the parameter t, which is not
// empty. The body addresses arrays by their bytes for each element of t.
func forEachVector(w avogen.Width, body func(at func(array reg.Register, size uint8) operand.Mem)) {
	n, i := build.Load(build.Param("t").Len(), build.GP64()), build.GP64()
	build.XORL(i.As32(), i.As32())
	build.Label("loop")
	body(func(array reg.Register, size uint8) operand.Mem {
		return operand.Mem{Base: array, Index: i, Scale: size}
	})
	build.ADDQ(operand.Imm(uint64(w.Lanes(4))), i)
	build.CMPQ(i, n)
	build.JLT(operand.LabelRef("loop"))
}

func base(slice string) reg.Register { return build.Load(build.Param(slice).Base(), build.GP64()) }

func load(w avogen.Width, from operand.Mem) vec {
	v := w.Vec()
	build.VMOVUPS(from, v)
	return v
}
