// Gen writes the vector routines of package dwt, whose sweep and block types document them.
package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

type vec = reg.VecVirtual

// Sizes in bytes.
const (
	sampleSize = 4 // of either type, and of a weight
	cacheLine  = 64
)

func main() {
	build.TEXT("fence", attr.NOSPLIT, "func()")
	build.Doc("fence makes this thread's non-temporal stores visible.")
	build.SFENCE()
	build.RET()

	avogen.Main("dwt", func(w avogen.Width) {
		split53 := filter{steps: lossless(predict, update)}
		merge53 := filter{steps: lossless(update, predict)}
		both97 := filter{steps: lossy, scaled: true}
		for _, mode := range []mode{cached, streaming, alone} {
			sweep(w, "split53", split53, mode, (*sweeper).split)
			sweep(w, "merge53", merge53, mode, (*sweeper).merge)
			sweep(w, "split97", both97, mode, (*sweeper).split)
			sweep(w, "merge97", both97, mode, (*sweeper).merge)
		}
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

// A filter is a wavelet in one direction.
type filter struct {
	steps  func(avogen.Width) []step // emits the loads of its constants, and returns its lifting steps
	scaled bool                      // its bands have gains, which follow the steps' weights
}

// The 5/3 steps are named by how far they shift the neighbours' sum.
const (
	predict = 1
	update  = 2
)

// lossless subtracts in its first step and adds in its second, in either direction.
func lossless(first, second uint64) func(avogen.Width) []step {
	return func(w avogen.Width) []step {
		two := w.Splat32(2) // rounds the update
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

// lossy takes its weights from the parameter w.
func lossy(w avogen.Width) (steps []step) {
	const steps97 = 4
	for i := range steps97 {
		k := weight(w, "w", i)
		steps = append(steps, func(t, early, late vec) {
			build.VFMADD231PS(k, early, t)
			build.VFMADD231PS(k, late, t)
		})
	}
	return steps
}

// weight returns the ith of the weights that a parameter points to, in every lane.
func weight(w avogen.Width, param string, i int) vec {
	v := w.Vec()
	build.VBROADCASTSS(avogen.At(avogen.Arg(param), sampleSize*i), v)
	return v
}

// cascade takes a pair through the steps. Given step i's u, previous returns that of
// the pair before, in a register of its own. Along a row it is made from u, and so is ready later.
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

// savedAt is previous for a cascade down the columns, which keeps a vector per step in memory.
func savedAt(w avogen.Width, state operand.Mem) func(int, vec) vec {
	return func(i int, u vec) vec {
		before := load(w, state.Offset(i*int(w)))
		build.VMOVUPS(u, state.Offset(i*int(w)))
		return before
	}
}

func load(w avogen.Width, from operand.Mem) vec {
	v := w.Vec()
	build.VMOVUPS(from, v)
	return v
}
