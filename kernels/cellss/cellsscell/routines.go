package cellsscell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// These constants give the size of a block, which is a square of floats stored row by row.
const (
	side       = 64 // floats
	rowBytes   = kit.Word * side
	blockBytes = side * rowBytes
	rowVectors = side / kit.Lanes
)

// An operation is one task's arithmetic. All are cases of one loop:
//
//	for each row i, for each k, for each column j:
//		target[i][j] += factors[i][k] * source[k][j]
//
// A term is the work for one value of k, on a row or on a [tile] of rows.
type operation struct {
	name     string
	clears   bool // the target starts from zero
	subtract bool // the products are taken from the target
	// lower limits k to the values below i. The source is then the target itself.
	lower bool
	// If divides is set, each factor is first divided by source[k][k], in place, and j is limited to the values above
	// k. The factors are then the target itself.
	divides bool
}

var (
	multiplyAdd = operation{name: "matmul"}
	multiply    = operation{name: "multiply", clears: true}

	// LU's tasks have their names from the CellSs paper. lu0 factors a diagonal block, fwd solves for a block to the
	// right of it, bdiv solves for a block below it, and bmod updates each remaining block.
	lu0  = operation{name: "lu0", subtract: true, lower: true, divides: true}
	fwd  = operation{name: "fwd", subtract: true, lower: true}
	bdiv = operation{name: "bdiv", subtract: true, divides: true}
	bmod = operation{name: "bmod", subtract: true}
)

// A routineKey is an operation in one of the kernel's variants.
type routineKey struct {
	operation
	variant string
}

// styleOf returns the style of a variant's loops. It extends [kit.StyleOf] to "tuned", which is pipelined too.
func styleOf(variant string) kit.Style {
	switch variant {
	case "reference":
		return kit.Scalar
	case "simd":
		return kit.Vector
	}
	return kit.Pipelined
}

// blockRoutine returns the SPU routine for an operation. The routine takes the addresses of the factors, the source
// and the target. It omits the factors or the source where they are the target itself.
var blockRoutine = asm.Cached(func(key routineKey) *asm.Routine {
	return asm.Build(key.name, func(b *asm.Builder) {
		w := &writer{Builder: b, operation: key.operation}
		if !w.divides {
			w.factors = b.Arg()
		}
		if !w.lower {
			w.source = b.Arg()
		}
		w.target = b.Arg()
		if w.lower {
			w.source = b.Copy(w.target) // a copy, since the target's address advances
		}
		style := styleOf(key.variant)
		switch {
		case style != kit.Pipelined:
			w.loops(style)
		case key.variant == "unrolled" || w.lower: // in a lower operation, each row depends on the previous row
			w.inRegisters(tile{rows: 1, vectors: rowVectors, unroll: kit.Lanes})
		case w.divides: // the variant is "tuned" from here on
			w.inRegisters(tile{rows: 2, vectors: rowVectors})
		default:
			// Of the tiles of 16 vectors, a square needs the fewest loads and splats: 4 of each for a term's 16
			// multiply-adds. Restrict lets the scheduler overlap one tile's stores and the next tile's loads with the
			// arithmetic.
			w.Restrict()
			w.inRegisters(tile{rows: 4, vectors: 4, unroll: side})
		}
	})
})

// A writer emits the SPU code of one routine.
type writer struct {
	*asm.Builder
	operation
	factors asm.Reg // the address of the factors' current row; not set in an operation that divides
	source  asm.Reg // the address of the source's first row
	target  asm.Reg // the address of the target's current row
	i       asm.Reg // in a lower operation, the row's index, in every word
	nextKs  asm.Reg // in a lower operation, the next four values of k; see accumulate
}

// eachRow emits a loop over the target's rows. body emits the code for one trip, which covers rowsPerTrip rows.
func (w *writer) eachRow(rowsPerTrip int, body func()) {
	if w.lower {
		w.i = w.Il(0)
	}
	w.Times(side/rowsPerTrip, func() {
		body()
		kit.Advance(w.Builder, rowsPerTrip*rowBytes, w.target)
		if !w.divides {
			kit.Advance(w.Builder, rowsPerTrip*rowBytes, w.factors)
		}
		if w.lower {
			kit.Advance(w.Builder, rowsPerTrip, w.i)
		}
	})
}

// laneNumbers returns the constant vector in which each lane holds its own index.
func (w *writer) laneNumbers() asm.Reg { return w.Words(0, 1, 2, 3) }

// vectorOf returns column/kit.Lanes: the index, within a row, of the vector that holds a column.
func (w *writer) vectorOf(column asm.Reg) asm.Reg {
	return kit.Divide(w.Builder, column, kit.Lanes)
}

// newRegister, as a destination, makes the builder allocate a fresh register for the result.
const newRegister asm.Reg = 0

// update returns sum + factor*source in dst, or sum - factor*source if the operation subtracts.
func (w *writer) update(dst, factor, source, sum asm.Reg) asm.Reg {
	if w.subtract {
		return w.To(dst).Fnms(factor, source, sum)
	}
	return w.To(dst).Fma(factor, source, sum)
}

// addRoutine returns a variant's SPU routine for y += x. The routine takes the addresses of the blocks x and y.
var addRoutine = asm.Cached(func(variant string) *asm.Routine {
	s := styleOf(variant)
	return asm.Build("add", func(b *asm.Builder) {
		x, y := b.Arg(), b.Arg()
		s.Each(b, side*side, func() {
			sum := b.Fa(s.Load(b, 0, x), s.Load(b, 0, y))
			s.Store(b, sum, 0, y)
			s.Next(b, 1, x, y)
		})
	})
})
