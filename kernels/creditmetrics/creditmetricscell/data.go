package creditmetricscell

import (
	"cmp"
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
	const portfolio, transitions, correlations = 0, 1, 2 // the order of the files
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
	return m, cmp.Or(r.Set("names", len(m.Names)), r.Set("ratings", len(m.Ratings)))
}

// Load makes up a portfolio, unless prepare has read one.
func (p *problem) Load() error {
	if p.model.Names != nil {
		return nil
	}
	p.model.Ratings = madeUpRatings(p.ratings)
	p.model.Correlations = gemm.New(p.names, p.names)
	correlations := slices.Repeat([]float64{p.Float("correlation")}, p.names)
	const (
		seed                        = 1
		leastExposure, mostExposure = 1e6, 1e7
	)
	performing := p.ratings - 1 // all but default
	for j, exposure := range kit.Noise[float64](p.names, seed, leastExposure, mostExposure) {
		name := creditmetrics.Name{Label: "name " + strconv.Itoa(j+1), Exposure: exposure, Rating: j % performing}
		p.model.Names = append(p.model.Names, name)
		copy(p.model.Correlations.Col(j), correlations)
		p.model.Correlations.Set(j, j, 1)
	}
	return nil
}

// madeUpRatings returns a plausible transition matrix of n ratings. Most names keep their rating, longer moves are
// rarer than short ones, and the chance of default grows geometrically from the best rating to the worst.
func madeUpRatings(n int) []creditmetrics.Rating {
	const (
		nextRating                = 0.06        // the chance of a move to either neighbouring rating
		perFurtherStep            = 0.2         // the factor on that chance for each further step
		bestDefault, worstDefault = 0.0001, 0.2 // the chances of default from the best rating and the worst
	)
	defaulted := n - 1
	ratings := make([]creditmetrics.Rating, n)
	for from := range ratings {
		to := make([]float64, n)
		if from != defaulted {
			for j := range defaulted {
				steps := math.Abs(float64(j - from))
				to[j] = nextRating * math.Pow(perFurtherStep, steps-1)
			}
			wayDown := float64(from) / float64(max(defaulted-1, 1)) // 0 for the best rating, and 1 for the worst
			to[defaulted] = bestDefault * math.Pow(worstDefault/bestDefault, wayDown)
			to[from] = 0
		}
		to[from] = 1 - floats.Sum(to) // the chance of no move
		ratings[from] = creditmetrics.Rating{Label: "rating " + strconv.Itoa(from+1), To: to}
	}
	return ratings
}

func (p *problem) Save(path string) error { return kit.Save(path, p.losses, len(p.losses)) }
