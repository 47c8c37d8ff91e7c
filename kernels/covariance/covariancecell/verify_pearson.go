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

// A scale holds the two quantities that the rounding errors in an item's covariances are proportional to: the
// item's standard deviation, and a bound on the rounding error of its mean.
type scale struct{ deviation, meanError float64 }

func newScale(mean, variance float64) scale {
	return scale{deviation: math.Sqrt(variance + underflow), meanError: 2 * epsilon * math.Abs(mean)}
}

// allowed returns the most by which two correct computations of a Pearson covariance can differ, for items with the
// scales a and b. A sum of n terms is rounded n times, and the two computations may round the means differently.
func (p *problem) allowed(a, b scale) float64 {
	const otherRoundings = 16 // a bound on the roundings in centring and scaling
	ofSum := float64(p.samples+otherRoundings) * epsilon * a.deviation * b.deviation
	// Errors in the means add their product to a covariance, times n/(n-1), which is at most 2.
	const computations, mostGain = 2, 2
	ofMeans := computations * mostGain * a.meanError * b.meanError
	return ofSum + ofMeans + underflow
}

// checkSums tests every element of the output by Freivalds's algorithm, in a few passes over the data. Covariance
// is linear, so an item's covariance with a weighted sum of all the items must equal the same weighted sum of that
// item's covariances. The weights are random, and are divided by the items' scales so that an item of large values
// cannot hide an error in an item of small values.
func (p *problem) checkSums() error {
	const weightSeed = 3
	scales := make([]scale, p.items)
	means := make([]float64, p.items)
	weights := make([]float64, p.items)
	random := rand.New(rand.NewPCG(weightSeed, 0))
	for j := range weights {
		weights[j] = 1 + random.Float64() // from 1 to 2, so that no item is all but left out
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
	// First find each item's mean and scale, and form the weighted sum of the centred items.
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

	// Then find each item's covariance with the weighted sum, and compare it with the output.
	want := make([]float64, p.items)
	parallel.For(threads, p.items, p, func(p *problem, worker, j int) {
		want[j] = floats.Dot(centre(worker, j), mix) / degreesOfFreedom
	})
	ofUnderflow := underflow * floats.Sum(weights)
	for j, s := range scales {
		// The weighted sums have a term for each item, and each term is rounded.
		ofWeighting := float64(p.items)*epsilon*s.deviation*total.deviation + ofUnderflow
		got := floats.Dot(p.c.Col(j), weights)
		if !(math.Abs(got-want[j]) <= p.allowed(s, total)+ofWeighting) { // so that a NaN fails
			return fmt.Errorf("a weighted sum of the covariances of item %d is %g, not %g", j, got, want[j])
		}
	}
	return nil
}
