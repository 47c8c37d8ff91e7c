package gemmcell

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Verify compares C with gonum's product. Any order of summation is within
// k·ε·|a|·|b| of the exact dot product of a and b, so two are within twice that.
// The SPU also reads a denormal as zero.
func (p *problem) Verify() error {
	const epsilon, denormal = 0x1p-53, 0x1p-1022
	rowsOfA := transposeOf(p.a)
	if !p.transposed {
		rowsOfA = mat.DenseCopyOf(rowsOfA.T())
	}
	var want mat.Dense
	want.Mul(transposeOf(p.b), rowsOfA.T())
	norms := make([]float64, p.m)
	for i := range norms {
		norms[i] = floats.Norm(rowsOfA.RawRowView(i), 2)
	}
	for j := range p.n {
		normB := floats.Norm(p.b.Col(j), 2)
		for i, got := range p.c.Col(j) {
			expected, scale := want.At(j, i), norms[i]*normB
			tolerance := 2 * float64(p.k+1) * (epsilon*scale + denormal*(1+norms[i]+normB))
			if math.IsNaN(scale) || math.IsInf(scale, 0) {
				// With NaN, infinity or overflow about, only the kind of
				// result is defined, and not even that in every order.
				if expected = floats.Dot(rowsOfA.RawRowView(i), p.b.Col(j)); finite(got) == finite(expected) {
					continue
				}
			} else if math.Abs(got-expected) <= tolerance {
				continue
			}
			return fmt.Errorf("element (%d, %d) is %g, not %g", i, j, got, expected)
		}
	}
	return nil
}

func finite(v float64) bool { return v-v == 0 }
