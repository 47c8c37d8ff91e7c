package cdo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/cellbench/cellbench/kernels/rng"
)

// Integrate returns the mean and the standard deviation of the share of each tranche that is lost, to about 1e-10.
// Its running time grows a little more steeply than the square of the number of names.
func (p Pool) Integrate(tranches []Tranche) []rng.Expectation {
	if !p.valid() {
		undefined := rng.Expectation{Mean: math.NaN(), Deviation: math.NaN()}
		return slices.Repeat([]rng.Expectation{undefined}, len(tranches))
	}
	chances := p.distribution()
	losses := make([]rng.Expectation, len(tranches))
	for t, tranche := range tranches {
		total := tranche.Moments(chances, p.LossPerDefault())
		// The chances sum to 1, so Spread, the weighted sum of squared deviations, is the variance.
		losses[t] = rng.Expectation{Mean: total.Mean, Deviation: math.Sqrt(total.Spread)}
	}
	return losses
}

// distribution returns the chance of each number of defaults. For a given value of the market factor M, the names are
// independent, which makes that chance easy to find. distribution integrates it over M by the trapezoidal rule, which
// converges geometrically here.
func (p Pool) distribution() []float64 {
	const limit = 8 // the largest |M|, in standard deviations; M lies beyond it with a chance of about 1e-15
	loading, barriers := p.Barriers()
	// As a function of M, the chance of a given number of defaults is a peak about 1/(loading·√names) wide. The 1
	// under the root keeps the step small enough for M's own density when the loading is small.
	const stepInWidths = 0.6 // a choice that gives the accuracy that Integrate states; a smaller step takes longer
	step := stepInWidths / math.Sqrt(1+loading*loading*float64(len(barriers)))
	chances := make([]float64, len(barriers)+1)
	given := make([]float64, len(barriers)+1) // the chances for one value of M
	firstNode := -math.Ceil(limit / step)
	for node := firstNode; node*step <= limit; node++ { // M is node*step
		shift := loading * node * step
		least, most := conditional(given, barriers, shift)
		weight := step * distuv.UnitNormal.Prob(node*step)
		for k := least; k <= most; k++ {
			chances[k] += weight * given[k]
		}
	}
	return chances
}

// conditional sets chances[k] to the chance of k defaults, given that loading·M equals shift. It builds the
// distribution by adding one name at a time. Only chances[least] to chances[most] are valid, and the other chances
// are negligible.
func conditional(chances, barriers []float64, shift float64) (least, most int) {
	const negligible = 1e-30 // dropping smaller chances saves work, and avoids slow denormals
	chances[0] = 1
	for _, barrier := range barriers {
		fails := rng.NormalCDF(barrier - shift) // the chance that this name defaults
		survives := 1 - fails
		most++
		chances[most] = 0
		for k := most; k > least; k-- {
			chances[k] = chances[k]*survives + chances[k-1]*fails
		}
		chances[least] *= survives
		for chances[least] < negligible {
			least++
		}
		for chances[most] < negligible {
			most--
		}
	}
	return least, most
}
