package creditmetricscell

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// read returns the model in the user's files, and sets the request's numbers of names and ratings to match. With no
// files it returns the zero model.
func read(r *kernels.Request) (m creditmetrics.Model, err error) {
	if len(r.In) == 0 {
		return m, nil
	}
	const ( // the order of the files
		portfolio = iota
		transitions
		correlations
	)
	if r.Value("correlation") != correlationKey.Default {
		return m, fmt.Errorf("both correlation=%s and %s give the correlations; leave one out",
			r.Value("correlation"), r.In[correlations])
	}
	sheets := make([]sheet, len(r.In))
	for i, path := range r.In {
		sheets[i], err = readSheet(path)
		if err != nil {
			return m, err
		}
	}
	m, err = parseModel(sheets[portfolio], sheets[transitions], sheets[correlations])
	if err != nil {
		return m, err
	}
	if err := r.Set("names", len(m.Names)); err != nil {
		return m, err
	}
	if err := r.Set("ratings", len(m.Ratings)); err != nil {
		return m, err
	}
	return m, nil
}

// Load makes up a portfolio, unless prepare has read one.
func (p *problem) Load() error {
	if p.model.Names != nil {
		return nil
	}
	p.model.Names = madeUpNames(p.names, p.ratings)
	p.model.Ratings = madeUpRatings(p.ratings)
	p.model.Correlations = equalCorrelations(p.names, p.Float("correlation"))
	return nil
}

// madeUpNames returns n names (borrowers) with random exposures. Their ratings cycle through all except the last,
// which means that a name has defaulted.
func madeUpNames(n, ratings int) []creditmetrics.Name {
	const (
		seed                        = 1
		leastExposure, mostExposure = 1e6, 1e7
	)
	performing := ratings - 1
	names := make([]creditmetrics.Name, n)
	for j, exposure := range kit.Noise[float64](n, seed, leastExposure, mostExposure) {
		names[j] = creditmetrics.Name{Label: "name " + strconv.Itoa(j+1), Exposure: exposure, Rating: j % performing}
	}
	return names
}

// equalCorrelations returns the correlation matrix of n names of which every two have the same correlation.
func equalCorrelations(n int, correlation float64) gemm.Matrix {
	m := gemm.Matrix{Rows: n, Cols: n, Stride: n, Data: slices.Repeat([]float64{correlation}, n*n)}
	for j := range n {
		m.Set(j, j, 1)
	}
	return m
}

// madeUpRatings returns a plausible transition matrix of n ratings. Most names keep their rating, longer moves are
// rarer than short ones, and the chance of default grows geometrically from the best rating to the worst.
func madeUpRatings(n int) []creditmetrics.Rating {
	const (
		nextRating                = 0.06        // the chance of a move to either neighbouring rating
		perFurtherStep            = 0.2         // the factor on that chance for each further step
		bestDefault, worstDefault = 0.0001, 0.2 // the chances of default from the best rating and the worst
	)
	defaulted := n - 1     // the last rating; the best is 0
	worst := defaulted - 1 // of the other ratings
	span := max(worst, 1)  // avoids dividing by zero if the best is also the worst
	ratings := make([]creditmetrics.Rating, n)
	for from := range ratings {
		to := make([]float64, n)
		if from != defaulted {
			for j := range defaulted {
				if j != from {
					steps := math.Abs(float64(j - from))
					to[j] = nextRating * math.Pow(perFurtherStep, steps-1)
				}
			}
			wayDown := float64(from) / float64(span) // from 0 for the best rating to 1 for the worst
			to[defaulted] = bestDefault * math.Pow(worstDefault/bestDefault, wayDown)
		}
		to[from] = 1 - floats.Sum(to) // the chance of no move
		ratings[from] = creditmetrics.Rating{Label: "rating " + strconv.Itoa(from+1), To: to}
	}
	return ratings
}

// Save writes each scenario's loss.
func (p *problem) Save(path string) error { return kit.Save(path, p.losses, len(p.losses)) }
