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

// read returns the model in the user's files, if there are any, and takes the sizes from it.
func read(r *kernels.Request) (m creditmetrics.Model, err error) {
	if len(r.In) == 0 {
		return m, nil
	}
	if r.Value("correlation") != correlationKey.Default {
		return m, fmt.Errorf("both correlation=%s and %s give the correlations; leave one out",
			r.Value("correlation"), r.In[2])
	}
	sheets := make([]sheet, len(r.In))
	for i, path := range r.In {
		sheets[i], err = readSheet(path)
		if err != nil {
			return m, err
		}
	}
	m, err = parseModel(sheets[0], sheets[1], sheets[2])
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
	const seed, leastExposure, mostExposure = 1, 1e6, 1e7
	for j, exposure := range kit.Noise[float64](p.names, seed, leastExposure, mostExposure) {
		name := creditmetrics.Name{Label: "name " + strconv.Itoa(j+1), Exposure: exposure, Rating: j % (p.ratings - 1)}
		p.model.Names = append(p.model.Names, name)
		copy(p.model.Correlations.Col(j), correlations)
		p.model.Correlations.Set(j, j, 1)
	}
	return nil
}

// madeUpRatings returns transitions of the usual form. Most names keep their rating, a move is the rarer the further it
// goes, and the chance of default grows from each rating to the next by one factor.
func madeUpRatings(n int) []creditmetrics.Rating {
	const (
		nextRating, perFurtherStep = 0.06, 0.2
		bestDefault, worstDefault  = 0.0001, 0.2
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
		to[from] = 1 - floats.Sum(to)
		ratings[from] = creditmetrics.Rating{Label: "rating " + strconv.Itoa(from+1), To: to}
	}
	return ratings
}

func (p *problem) Save(path string) error { return kit.Save(path, p.losses, len(p.losses)) }
