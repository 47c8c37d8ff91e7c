package reports

import (
	"slices"

	"github.com/cellbench/cellbench/kernels"
)

// This file computes the small quantities that several studies show.

// A valueRange is the least and the greatest of some values.
type valueRange struct{ Least, Most float64 }

// rangeOf returns the range of one or more values.
func rangeOf(values []float64) valueRange {
	return valueRange{Least: slices.Min(values), Most: slices.Max(values)}
}

// relativeChange returns the signed difference between to and from, as a fraction of from.
func relativeChange(to, from float64) float64 { return to/from - 1 }

const flopsPerMultiplyAdd = 2

// multiplyAdds returns the number of multiply-adds in a result whose work consists only of matrix products.
func multiplyAdds(r *kernels.Result) float64 { return r.Work.Amount / flopsPerMultiplyAdd }

// codeSize returns the total number of instructions in the code of a result's SPU routines.
func codeSize(r *kernels.Result) (instructions int) {
	for _, routine := range r.Routines {
		instructions += routine.Instructions
	}
	return instructions
}
