// Gen writes the AVX2 and AVX-512 routines of package dwt. Read that package's doc first, for the cascade and its
// pairs (t, u). Its types sweep and block document the routines' arguments.
//
// Most functions here emit instructions, and their comments say what the emitted code does. A vector's lanes are its
// 32-bit elements.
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

func main() {
	build.TEXT("fence", attr.NOSPLIT, "func()")
	build.Doc("fence makes this thread's non-temporal stores visible.")
	build.SFENCE()
	build.RET()

	avogen.Main("dwt", func(w avogen.Width) {
		// 53 and 97 are the 5/3 and 9/7 wavelets. The two directions of 9/7 share a filter, since its weights are
		// arguments of the routines.
		analyse53 := filter{steps: lossless(predict, update)}
		synthesise53 := filter{steps: lossless(update, predict)}
		both97 := filter{steps: lossy, scaled: true}
		for _, mode := range []mode{cached, streaming, alone} {
			sweep(w, "analyse53", analyse53, mode, (*sweeper).analyse)
			sweep(w, "synthesise53", synthesise53, mode, (*sweeper).synthesise)
			sweep(w, "analyse97", both97, mode, (*sweeper).analyse)
			sweep(w, "synthesise97", both97, mode, (*sweeper).synthesise)
		}
		if w == ymm { // the routines for narrow levels exist only in AVX2
			narrow("analyseNarrow53", analyse53, (*strip).analyse)
			narrow("synthesiseNarrow53", synthesise53, (*strip).synthesise)
			narrow("analyseNarrow97", both97, (*strip).analyse)
			narrow("synthesiseNarrow97", both97, (*strip).synthesise)
		}
	})
}

// A routine is what a sweep routine and a narrow routine have in common while they are emitted.
type routine struct {
	w      avogen.Width
	field  func(string) operand.Mem // addresses a field of the struct that holds the routine's arguments
	steps  []step
	scaled bool // see filter.scaled
}

// newRoutine emits the loads that start a routine for f. The routine's parameter args points to its arguments.
func newRoutine(w avogen.Width, args string, f filter) routine {
	field := avogen.Fields(args)
	steps := f.steps(w)
	return routine{w: w, field: field, steps: steps, scaled: f.scaled}
}

// get loads a field of the routine's arguments into a new register.
func (r *routine) get(field string) reg.GPVirtual { return avogen.Get(r.field(field)) }

// load loads a vector into a new register.
func load(w avogen.Width, from operand.Mem) vec {
	v := w.Vec()
	build.VMOVUPS(from, v)
	return v
}
