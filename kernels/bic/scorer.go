package bic

import (
	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// A scorer gives minus twice the log-likelihood of a difference image, up to a
// constant. With d = difference - mean and y = Basisᵀd,
//
//	L = Σ y²/λ + (|d|² - Σ y²)/ρ = Σ y²(1/λ - 1/ρ) + |d|²/ρ,
//
// where λ is each basis vector's eigenvalue, and ρ is the mean discarded eigenvalue, or 1 if none is discarded.
// As in CSU's program, a term whose divisor is zero is left out.
type scorer struct {
	Subspace
	weights        []float64   // 1/λ - 1/ρ, for each vector
	residualWeight float64     // 1/ρ
	d, y           gemm.Matrix // one column each, which projector.pairCall fills before it calls score
}

// newScorer returns the scorer of s, which must have an eigenvalue for each basis vector.
func newScorer(s Subspace) scorer {
	inverse := func(v float64) float64 {
		if v == 0 {
			return 0
		}
		return 1 / v
	}
	sc := scorer{Subspace: s, residualWeight: 1, d: gemm.New(s.Basis.Rows, 1), y: gemm.New(s.Basis.Cols, 1)}
	kept, discarded := s.Values[:s.Basis.Cols], s.Values[s.Basis.Cols:]
	if len(discarded) > 0 {
		mean := floats.Sum(discarded) / float64(len(discarded))
		sc.residualWeight = inverse(mean)
	}
	for _, v := range kept {
		sc.weights = append(sc.weights, inverse(v)-sc.residualWeight)
	}
	return sc
}

// score returns L for the d and y that s holds.
func (s *scorer) score() float64 {
	weighted := 0.0
	for k, y := range s.y.Data {
		weighted += s.weights[k] * y * y
	}
	return weighted + doubles.Dot(s.d.Data, s.d.Data)*s.residualWeight
}
