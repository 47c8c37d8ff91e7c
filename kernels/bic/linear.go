package bic

import (
	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// Projection is linear, so all that a score needs follows from products of
// single images. For images a and b, and a subspace's Basis and mean, let
// d = a - b - mean. Then
//
//	Basisᵀd = Basisᵀa - Basisᵀb - Basisᵀmean
//	|d|²    = |a|² - 2a·b + |b|² - 2(mean·a - mean·b) + |mean|².
//
// Both formulas lose digits to cancellation when d is small. The average face is
// therefore subtracted from every image first. A pair whose score is still too
// small to be accurate is scored directly from its difference, by pairCall.

// minAccurateFraction is the smallest score that counts as accurate, as a fraction of the terms that cancel in the
// score. Such a score has ten correct digits if those terms have fourteen.
const minAccurateFraction = 1e-4

// A projectedScorer scores pairs in one subspace from their images' projections.
type projectedScorer struct {
	*scorer
	projectedImages gemm.Matrix // a column for each image: Basisᵀimage, then mean·image
	projectedMean   []float64   // Basisᵀmean, then |mean|²

	// errorGain is the most that the score magnifies an error in a squared length. It is the largest reciprocal of
	// what the score divides by: a kept eigenvalue λ, or the mean discarded eigenvalue ρ.
	errorGain float64
}

// newProjectedScorer returns the projectedScorer for the subspace of s. projectedImages may be filled later.
func newProjectedScorer(s *scorer, projectedImages gemm.Matrix, projectedMean []float64) projectedScorer {
	// s.residualWeight is 1/ρ and each weight is 1/λ - 1/ρ, so errorGain is the larger of 1/ρ and the largest 1/λ.
	largestWeight := floats.Max(s.weights)
	return projectedScorer{
		scorer:          s,
		projectedImages: projectedImages,
		projectedMean:   projectedMean,
		errorGain:       s.residualWeight + max(largestWeight, 0),
	}
}

// scorePair returns the score of image i - image j, and reports whether that score is accurate. Calling the images a
// and b, inner is a·b, and squaredLengths is |a|² + |b|².
func (s *projectedScorer) scorePair(i, j int, inner, squaredLengths float64) (score float64, accurate bool) {
	projectedA := s.projectedImages.Col(i)
	projectedB := s.projectedImages.Col(j)
	meanRow := len(s.weights) // after a row for each basis vector
	meanSquared := s.projectedMean[meanRow]
	alongMean := projectedA[meanRow] - projectedB[meanRow]
	dSquared := squaredLengths - 2*inner - 2*alongMean + meanSquared
	alongBasis := doubles.WeightedSquares(s.weights, projectedA, projectedB, s.projectedMean)
	score = alongBasis + dSquared*s.residualWeight
	cancelling := squaredLengths + meanSquared // the size of the terms of dSquared
	accurate = score >= minAccurateFraction*s.errorGain*cancelling
	return score, accurate
}
