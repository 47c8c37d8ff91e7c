// Gen writes the x86 assembly of package gemm, with the avo library. That package documents what each routine
// computes, on the routine's portable Go version or on its wrapper.
//
// The matrices are column-major. C is m by n, each of its elements is a sum of k terms, and lda, ldb and ldc are the
// elements from one column of A, B and C to the next. A strip is the few columns of C that one call computes, and a
// tile is the part of a strip whose sums are in registers at one time.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

const (
	elem      = 8  // bytes in a float64
	elemShift = 3  // log₂ elem
	line      = 64 // bytes in a cache line

	// These types must match gemm's Matrix and strip. If they do not, package gemm fails to compile.
	matrixType = `struct{ Rows, Cols, Stride int; Data []float64 }`
	stripType  = `struct {
		a, b, c []float64
		lda, ldb, ldc, tileStep, m, n, k int
		add bool
		nextA, nextB struct{ at, end, step, run, stride uintptr }
	}`
)

func main() {
	avogen.Main("gemm", func(w avogen.Width) {
		outer(w)
		inner(w)
		low(w)
		pack(w)
		if w == avogen.AVX2 {
			transpose()
			pairs()
		}
	})
}

// bytes loads a count of elements into a new register, and converts it to a count of bytes.
func bytes(elems operand.Op) reg.GPVirtual {
	r := avogen.Get(elems)
	build.SHLQ(operand.U8(elemShift), r)
	return r
}

// firstElems returns a mask that selects the first n float64 elements of a vector, or all of them if it has fewer.
func firstElems(w avogen.Width, n operand.Op) avogen.Mask {
	lanes := avogen.Get(n)
	build.ADDQ(lanes, lanes) // a mask counts 32-bit lanes, two for each element
	return w.FirstLanes(lanes)
}

// zeroSums returns new registers that hold zeros: vecs of them for each of cols columns, indexed by column first.
func zeroSums(w avogen.Width, vecs, cols int) [][]reg.VecVirtual {
	sums := make([][]reg.VecVirtual, cols)
	for j := range sums {
		for range vecs {
			sums[j] = append(sums[j], w.Zero())
		}
	}
	return sums
}
