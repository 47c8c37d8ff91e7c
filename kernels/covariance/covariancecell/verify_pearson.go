package covariancecell

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	epsilon     = 0x1p-52   // a unit in the last place of 1
	leastNormal = 0x1p-1022 // the SPU reads a smaller double as zero

	// underflow bounds what a covariance can lose to values below leastNormal: a product and a partial sum for each
	// sample.
	underflow = 2 * maxSamples * leastNormal
)

// verifyPearson compares every element with the host's fast code, allowing for rounding. If that code made the output,
// it checks weighted sums instead.
func (p *problem) verifyPearson() error {
	if p.tunedOnHost() {
		return p.checkSums()
	}
	want := covariance.Pearson(p.x, parallel.EveryCore)
	scales := make([]scale, p.items)
	for j := range scales {
		scales[j] = newScale(covariance.Mean(p.x.Col(j)), want.At(j, j))
	}
	return p.compare(want, func(i, j int) float64 { return p.allowed(scales[i], scales[j]) })
}

// A scale holds the two quantities that the rounding errors in an item's covariances are proportional to: the
// item's standard deviation, and an allowance for the rounding error of its mean.
type scale struct{ deviation, meanError float64 }

// newScale returns the scale of an item. Its deviation is positive even if the item is constant.
func newScale(mean, variance float64) scale {
	// A second pass corrects a mean, so its error is taken to be a few units in the last place. The number is a choice.
	const meanULPs = 2
	return scale{deviation: math.Sqrt(variance + underflow), meanError: meanULPs * epsilon * math.Abs(mean)}
}

// allowed returns the most by which two correct computations of a Pearson covariance can differ, for items with the
// scales a and b. A sum of n terms is rounded n times, and the two computations may round the means differently.
func (p *problem) allowed(a, b scale) float64 {
	const otherRoundings = 16 // a bound on the roundings in centring and scaling
	ofSum := float64(p.samples+otherRoundings) * epsilon * a.deviation * b.deviation
	// In each computation, errors in the means add their product to the covariance, times n/(n-1).
	const (
		computations = 2
		mostGain     = 2 // the largest n/(n-1)
	)
	ofMeans := computations * mostGain * a.meanError * b.meanError
	return ofSum + ofMeans + underflow
}

// checkSums tests every element of the output by Freivalds's algorithm, in a few passes over the data. Covariance
// is linear, so an item's covariance with a weighted sum of all the items must equal the same weighted sum of that
// item's covariances. The weights are random, and are divided by the items' scales so that an item of large values
// cannot hide an error in an item of small values.
func (p *problem) checkSums() error {
	m := newMixture(p)
	var total scale // of the weighted sum
	for j, s := range m.scales {
		total.deviation += m.weights[j] * s.deviation
		total.meanError += m.weights[j] * s.meanError
	}
	want := make([]float64, p.items)
	parallel.For(m.threads, p.items, m, func(m *mixture, worker, j int) {
		want[j] = m.covariance(m.centre(worker, j), m.sum)
	})
	ofUnderflow := underflow * floats.Sum(m.weights)
	for j, s := range m.scales {
		// The weighted sums have a term for each item, and each term is rounded.
		ofWeighting := float64(p.items)*epsilon*s.deviation*total.deviation + ofUnderflow
		got := floats.Dot(p.c.Col(j), m.weights)
		allowed := p.allowed(s, total) + ofWeighting
		if !(math.Abs(got-want[j]) <= allowed) { // so that a NaN fails
			return fmt.Errorf("a weighted sum of the covariances of item %d is %g, not %g", j, got, want[j])
		}
	}
	return nil
}

// A mixture is a randomly weighted sum of the centred items.
type mixture struct {
	x   gemm.Matrix // the data
	sum []float64   // by sample

	// These have an element for each item.
	means   []float64
	scales  []scale
	weights []float64

	threads int
	centred [][]float64 // each worker's latest result from centre
}

// newMixture finds the means and scales of a problem's items, draws their weights, and adds the items up.
func newMixture(p *problem) *mixture {
	const (
		weightSeed  = 3
		leastWeight = 1 // so that no item is all but left out
		mostWeight  = 2
		leastItems  = 1 // for each thread
	)
	m := &mixture{
		x:       p.x,
		sum:     make([]float64, p.samples),
		means:   make([]float64, p.items),
		scales:  make([]scale, p.items),
		weights: kit.Noise[float64](p.items, weightSeed, leastWeight, mostWeight),
		threads: parallel.Threads(p.Threads(), p.items, leastItems),
	}
	parts := make([][]float64, m.threads) // each worker's part of m.sum
	for worker := range parts {
		parts[worker] = make([]float64, p.samples)
		m.centred = append(m.centred, make([]float64, p.samples))
	}
	parallel.For(m.threads, p.items, m, func(m *mixture, worker, j int) { m.addItem(parts[worker], worker, j) })
	for _, part := range parts {
		floats.Add(m.sum, part)
	}
	return m
}

// addItem finds item j's mean and scale, divides its weight by that scale, and adds the weighted item to part.
func (m *mixture) addItem(part []float64, worker, j int) {
	samples := float64(m.x.Rows)
	// These are the two passes of [covariance.Mean], but with gonum's vector loops in place of its scalar one.
	m.means[j] = floats.Sum(m.x.Col(j)) / samples
	residuals := m.centre(worker, j)
	m.means[j] += floats.Sum(residuals) / samples
	item := m.centre(worker, j)
	m.scales[j] = newScale(m.means[j], m.covariance(item, item))
	m.weights[j] /= m.scales[j].deviation + m.scales[j].meanError
	floats.AddScaled(part, m.weights[j], item)
}

// centre returns item j minus m.means[j]. The result is valid until the worker's next call.
func (m *mixture) centre(worker, j int) []float64 {
	item := m.centred[worker]
	copy(item, m.x.Col(j))
	floats.AddConst(-m.means[j], item)
	return item
}

// covariance returns the covariance of two centred columns.
func (m *mixture) covariance(a, b []float64) float64 { return floats.Dot(a, b) / float64(m.x.Rows-1) }
