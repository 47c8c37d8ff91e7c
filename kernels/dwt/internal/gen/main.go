// Gen writes the AVX2 and AVX-512 routines of package dwt. Read that package's doc first, for the cascade and its
// pairs (t, u). Its types sweep and block document the routines' arguments.
//
// Most functions here emit instructions, and their comments say what the emitted code does.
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
	sampleSize = 4 // an int32, a float32 or a weight
	cacheLine  = 64
)

// weightsType must match a pointer to dwt's weights: those of four lifting steps, and then two scale factors.
const weightsType = "*[6]float32"

func main() {
	build.TEXT("fence", attr.NOSPLIT, "func()")
	build.Doc("fence makes this thread's non-temporal stores visible.")
	build.SFENCE()
	build.RET()

	avogen.Main("dwt", func(w avogen.Width) {
		analyse53 := filter{steps: lossless(predict, update)}
		synthesise53 := filter{steps: lossless(update, predict)}
		both97 := filter{steps: lossy, scaled: true}
		for _, mode := range []mode{cached, streaming, alone} {
			sweep(w, "analyse53", analyse53, mode, (*sweeper).analyse)
			sweep(w, "synthesise53", synthesise53, mode, (*sweeper).synthesise)
			sweep(w, "analyse97", both97, mode, (*sweeper).analyse)
			sweep(w, "synthesise97", both97, mode, (*sweeper).synthesise)
		}
		if w == ymm {
			narrow("analyseNarrow53", analyse53, (*strip).analyse)
			narrow("synthesiseNarrow53", synthesise53, (*strip).synthesise)
			narrow("analyseNarrow97", both97, (*strip).analyse)
			narrow("synthesiseNarrow97", both97, (*strip).synthesise)
		}
	})
}

// A step emits a lifting step, which updates t in place from its two neighbours, early and late. late is the
// neighbour that is computed last, so a step that can use the neighbours separately uses it last.
type step func(t, early, late vec)

// A filter is a wavelet in one direction.
type filter struct {
	steps  func(avogen.Width) []step // emits the loads of the filter's constants, and returns its lifting steps
	scaled bool                      // whether the bands are scaled; the scale factors follow the steps' weights
}

// The two lifting steps of 5/3. Each one's value is the number of bits by which it shifts the sum of the
// neighbours.
const (
	predict = 1
	update  = 2
)

// lossless returns filter.steps for 5/3. first and second are predict and update for the forward transform, and the
// reverse for the inverse. In both directions the first step subtracts and the second adds.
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

// lossy is filter.steps for 9/7. It reads the steps' weights through the emitted routine's parameter "w".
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

// weight returns a vector with weight i in every lane. param names the routine's parameter that points to the
// weights.
func weight(w avogen.Width, param string, i int) vec {
	v := w.Vec()
	build.VBROADCASTSS(avogen.At(avogen.Arg(param), sampleSize*i), v)
	return v
}

// cascade takes the pair (t, u) through the steps, and returns the finished pair. previous is given step i's u, and
// returns in a new register the u that the step had for the preceding pair. If alongRow is set, that value is
// shuffled out of u, and so is ready later than u.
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

// savedAt returns the function previous for a cascade down the columns. It keeps each step's u in memory, in
// consecutive vectors from state on.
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
