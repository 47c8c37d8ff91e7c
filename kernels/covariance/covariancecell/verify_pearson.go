package covariancecell

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/internal/parallel"
)

const (
	epsilon   = 0x1p-52   // a unit in the last place of 1
	underflow = 0x1p-1000 // more than a sum can lose to products that are too small for a double
)

// A scale is what the rounding errors in an item's covariances grow with.
type scale struct{ deviation, meanError float64 }

func newScale(mean, variance float64) scale {
	return scale{deviation: math.Sqrt(variance + underflow), meanError: 2 * epsilon * math.Abs(mean)}
}

// allowed is the most by which two right values of a Pearson's covariance differ.
// A sum of n terms rounds n times, and each side may round a mean its own way.
func (p *problem) allowed(a, b scale) float64 {
	const otherRoundings = 16 // a bound on those of centring and scaling
	ofSum := float64(p.samples+otherRoundings) * epsilon * a.deviation * b.deviation
	ofMeans := 4 * a.meanError * b.meanError
	return ofSum + ofMeans + underflow
}

// checkSums is Freivalds's test, which sees every element in a few passes over the data.
// Each item's covariance with a weighted sum of all must be that sum of its covariances.
// The weights are random, and undo the items' scales, so that none hides another.
func (p *problem) checkSums() error {
	const weightSeed = 3
	scales := make([]scale, p.items)
	means := make([]float64, p.items)
	weights := make([]float64, p.items)
	random := rand.New(rand.NewPCG(weightSeed, 0))
	for j := range weights {
		weights[j] = 1 + random.Float64()
	}
	threads := parallel.Threads(p.Threads(), p.items, 1)
	degreesOfFreedom := float64(p.samples - 1)
	centred := make([][]float64, threads) // each worker's latest item, less its mean
	mixes := make([][]float64, threads)   // each worker's part of the weighted sum
	for worker := range threads {
		centred[worker] = make([]float64, p.samples)
		mixes[worker] = make([]float64, p.samples)
	}
	centre := func(worker, j int) []float64 {
		copy(centred[worker], p.x.Col(j))
		floats.AddConst(-means[j], centred[worker])
		return centred[worker]
	}
	parallel.For(threads, p.items, p, func(p *problem, worker, j int) {
		means[j] = floats.Sum(p.x.Col(j)) / float64(p.samples)
		means[j] += floats.Sum(centre(worker, j)) / float64(p.samples) // corrects the rounding
		item := centre(worker, j)
		scales[j] = newScale(means[j], floats.Dot(item, item)/degreesOfFreedom)
		weights[j] /= scales[j].deviation + scales[j].meanError
		floats.AddScaled(mixes[worker], weights[j], item)
	})
	mix := mixes[0]
	for _, part := range mixes[1:] {
		floats.Add(mix, part)
	}
	var total scale // of the weighted sum
	for j, s := range scales {
		total.deviation += weights[j] * s.deviation
		total.meanError += weights[j] * s.meanError
	}

	want := make([]float64, p.items)
	parallel.For(threads, p.items, p, func(p *problem, worker, j int) {
		want[j] = floats.Dot(centre(worker, j), mix) / degreesOfFreedom
	})
	ofUnderflow := underflow * floats.Sum(weights)
	for j, s := range scales {
		ofWeighting := float64(p.items)*epsilon*s.deviation*total.deviation + ofUnderflow
		got := floats.Dot(p.c.Col(j), weights)
		if !(math.Abs(got-want[j]) <= p.allowed(s, total)+ofWeighting) { // so that a NaN fails
			return fmt.Errorf("a weighted sum of the covariances of item %d is %g, not %g", j, got, want[j])
		}
	}
	return nil
}
