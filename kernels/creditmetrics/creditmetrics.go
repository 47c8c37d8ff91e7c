// Package creditmetrics simulates a year's losses on a portfolio of loans, by the model of R's package CreditMetrics.
//
// Each name (a borrower) has an asset return, which is a standard normal variate, correlated with the other names'
// returns. The return decides the name's new rating, by thresholds that give each rating its probability. The loan is
// then valued at that rating.
//
// Fill in a [Model], draw its [Model.Losses], and take their [ValueAtRisk].
package creditmetrics

import (
	"embed"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// Source holds the source of [Root], [Eliminate] and [Revalue], which is also compiled for the SPU, the processor of
// the Cell's vector cores.
//
//go:embed steps.go
var Source embed.FS

// A Model is a portfolio of loans, with the probabilities that the borrowers' ratings change in a year.
type Model struct {
	Names   []Name
	Ratings []Rating // the best first, and default last
	// Correlations is the correlation matrix of the names' asset returns.
	Correlations     gemm.Matrix
	LossGivenDefault float64 // as a share of the exposure
	Rate             float64 // riskless, per year
}

// A Name is a borrower.
type Name struct {
	Label    string // for messages
	Exposure float64
	Rating   int // an index of Model.Ratings, other than default's
}

// A Rating is a row of the transition matrix.
type Rating struct {
	Label string    // for messages
	To    []float64 // the probability of each rating a year later, in the order of Model.Ratings
}

// tolerance is the error that the checks allow in an input, which may have been stored in single precision. The checks
// are written as !(error <= tolerance), so that a NaN fails too.
const tolerance = 1e-6

// CheckTransitions returns an error unless the ratings form a square matrix whose rows are probabilities that sum to 1.
func CheckTransitions(ratings []Rating) error {
	for _, r := range ratings {
		if len(r.To) != len(ratings) {
			return fmt.Errorf("the row of %s has %d probabilities; give one for each of the %d ratings",
				r.Label, len(r.To), len(ratings))
		}
		sum := floats.Sum(r.To)
		if !(math.Abs(sum-1) <= tolerance) {
			return fmt.Errorf("the row of %s sums to %.9g; give probabilities that sum to 1", r.Label, sum)
		}
		least := slices.Min(r.To)
		if least < 0 {
			return fmt.Errorf("the row of %s has %g; a probability is from 0 to 1", r.Label, least)
		}
	}
	return nil
}

// Factor returns the upper Cholesky factor of the correlations. It refuses a matrix that is not symmetric and positive
// definite, with ones on its diagonal.
func (m Model) Factor() (gemm.Matrix, error) {
	// leastVariance is the least of a name's variance that the earlier names must leave unexplained. The factorisation
	// divides by the root of that part, so a smaller value would accept more matrices, with larger rounding errors.
	const leastVariance = 1e-8
	if err := m.checkCorrelations(); err != nil {
		return gemm.Matrix{}, err
	}
	n := len(m.Names)
	factor := gemm.New(n, n)
	for j := range n { // start from the upper triangle of the correlations
		copy(factor.Col(j), m.Correlations.Col(j)[:j+1])
	}
	for i, name := range m.Names {
		pivot := factor.Col(i)[:i+1]
		if !(unexplained(pivot) >= leastVariance) {
			return gemm.Matrix{}, fmt.Errorf("the correlations are not positive definite: those of %s "+
				"contradict the names before it, or leave it no variance of its own", name.Label)
		}
		Root(pivot)
		laterColumns := factor.Data[(i+1)*n:]
		Eliminate(laterColumns, n, pivot)
	}
	return factor, nil
}

// checkCorrelations returns an error unless the correlation matrix has a row for each name, is symmetric, and has ones
// on its diagonal.
func (m Model) checkCorrelations() error {
	c := m.Correlations
	n := len(m.Names)
	if c.Rows != n || c.Cols != n {
		return fmt.Errorf("the correlations are %d by %d; give a row and a column for each of the %d names",
			c.Rows, c.Cols, n)
	}
	for j, name := range m.Names {
		if !(math.Abs(c.At(j, j)-1) <= tolerance) {
			return fmt.Errorf("the correlation of %s with itself is %g, and must be 1", name.Label, c.At(j, j))
		}
		for i, other := range m.Names[:j] {
			if !(math.Abs(c.At(i, j)-c.At(j, i)) <= tolerance) {
				return fmt.Errorf("the correlation of %s and %s is both %g and %g; give a symmetric matrix",
					other.Label, name.Label, c.At(i, j), c.At(j, i))
			}
		}
	}
	return nil
}

// checkPortfolio checks all of the model but its correlations.
func (m Model) checkPortfolio() error {
	if !(m.LossGivenDefault >= 0 && m.LossGivenDefault <= 1) {
		return fmt.Errorf("the loss given default is %g; give a share from 0 to 1", m.LossGivenDefault)
	}
	if !finite.Is(m.Rate) {
		return fmt.Errorf("the riskless rate is %g; give a finite one", m.Rate)
	}
	for _, name := range m.Names {
		if !finite.Is(name.Exposure) {
			return fmt.Errorf("%s has the exposure %g; give a finite one", name.Label, name.Exposure)
		}
		if name.Rating < 0 || name.Rating >= m.defaultRating() {
			return fmt.Errorf("%s has the rating %d; give one from 0 to %d",
				name.Label, name.Rating, m.defaultRating()-1)
		}
	}
	return CheckTransitions(m.Ratings)
}

// defaultRating returns the index in m.Ratings that stands for a name that has defaulted.
func (m Model) defaultRating() int { return len(m.Ratings) - 1 }

// value returns what an exposure of 1 is worth in a rating. Unless the rating is default, the exposure is discounted at
// the riskless rate and at the rating's credit spread, which pays for the expected loss. The spread is
// -ln(1 - expectedLoss), so discounting at it multiplies by 1 - expectedLoss.
func (m Model) value(rating int) float64 {
	defaulted := m.defaultRating()
	if rating == defaulted {
		return 1 - m.LossGivenDefault
	}
	expectedLoss := m.LossGivenDefault * m.Ratings[rating].To[defaulted]
	return math.Exp(-m.Rate) * (1 - expectedLoss)
}

// Value returns what the portfolio is worth if no rating changes. Losses are measured from this value.
func (m Model) Value() (total float64) {
	for _, name := range m.Names {
		total += name.Exposure * m.value(name.Rating)
	}
	return total
}

// Bands returns a name's band for each rating, from default up to the best.
func (m Model) Bands(name Name) []Band {
	const farthest = 40 // beyond every return, so that no floor is infinite
	to := m.Ratings[name.Rating].To
	total := floats.Sum(to) // 1, but for the tolerance
	bands := make([]Band, 0, len(to))
	before := m.value(name.Rating)
	worse := 0.0 // the probability of the bands so far
	for rating, probability := range slices.Backward(to) {
		floor := mathext.NormalQuantile(min(worse/total, 1))
		bands = append(bands, Band{
			Floor: min(max(floor, -farthest), farthest),
			Loss:  name.Exposure * (before - m.value(rating)),
		})
		worse += probability
	}
	return bands
}

// ValueAtRisk returns the quantile of the losses at a confidence from 0 to 1. It interpolates between neighbouring
// losses, as R's function quantile does. There must be at least one loss.
func ValueAtRisk(losses []float64, confidence float64) float64 {
	sorted := slices.Sorted(slices.Values(losses))
	last := len(sorted) - 1
	whole, fraction := math.Modf(confidence * float64(last))
	below := sorted[int(whole)]
	above := sorted[min(int(whole)+1, last)]
	return below + fraction*(above-below)
}
