// Package cdo finds the expected losses of the tranches of a collateralised
// debt obligation under the one-factor Gaussian copula, by Monte Carlo and by
// numerical integration.
//
// Name i defaults when √ρ·M + √(1-ρ)·Zᵢ falls below its threshold, where the
// market M and each Zᵢ are independent standard normals.
package cdo

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/cellbench/cellbench/kernels/rng"
)

// A Pool is a portfolio of names, at least one, of equal notional.
type Pool struct {
	// Defaults holds each name's probability of default by maturity, from 0 to 1.
	Defaults    []float64
	Correlation float64 // ρ, from 0 to 0.99
	Recovery    float64 // the share of a name's notional that survives its default
}

// A Tranche bears the pool's losses between two shares of its notional.
type Tranche struct{ Attach, Detach float64 }

// Loss is the share of the tranche that is lost when the pool loses a share of itself.
func (t Tranche) Loss(pool float64) float64 {
	return min(max((pool-t.Attach)/(t.Detach-t.Attach), 0), 1)
}

// LossPerDefault is the share of the pool that one default costs.
func (p Pool) LossPerDefault() float64 { return (1 - p.Recovery) / float64(len(p.Defaults)) }

// Barriers restates the model: name i defaults when Zᵢ + loading·M < barriers[i].
// A barrier is infinite if the outcome is certain.
func (p Pool) Barriers() (loading float64, barriers []float64) {
	own := math.Sqrt(1 - p.Correlation)
	for _, probability := range p.Defaults {
		barriers = append(barriers, distuv.UnitNormal.Quantile(probability)/own)
	}
	return math.Sqrt(p.Correlation) / own, barriers
}

// MonteCarlo estimates the share of each tranche that is lost. For each block of
// paths it draws a block of M, then one of Z for each name.
func (p Pool) MonteCarlo(tranches []Tranche, s rng.Simulation) []rng.Estimate {
	loading, barriers := p.Barriers()
	return s.Run(len(tranches), func(normals *rng.Normals, paths int, losses []rng.Moments) {
		var market, own, defaults rng.Block
		for ; paths > 0; paths -= len(market) {
			normals.Fill(&market)
			clear(defaults[:])
			for _, barrier := range barriers {
				normals.Fill(&own)
				for i, z := range &own {
					if z+loading*market[i] < barrier {
						defaults[i]++
					}
				}
			}
			for t, tranche := range tranches {
				lost := own[:min(paths, len(own))]
				for i := range lost {
					lost[i] = tranche.Loss(defaults[i] * p.LossPerDefault())
				}
				losses[t].Add(lost)
			}
		}
	})
}

// Integrate returns the share of each tranche that is lost, to about 1e-10.
// Its time grows with the square of the number of names, or a little faster.
func (p Pool) Integrate(tranches []Tranche) []rng.Expectation {
	chances := p.distribution()
	losses := make([]rng.Expectation, len(tranches))
	for t, tranche := range tranches {
		var total rng.Moments
		for defaults, chance := range chances {
			total.Merge(rng.Moments{Count: chance, Mean: tranche.Loss(float64(defaults) * p.LossPerDefault())})
		}
		losses[t] = rng.Expectation{Mean: total.Mean, Deviation: math.Sqrt(total.Spread)}
	}
	return losses
}

// distribution returns the chance of each number of defaults. Given M the names
// are independent, so it builds that distribution a name at a time, and
// integrates over M by the trapezoidal rule, which converges geometrically here.
func (p Pool) distribution() []float64 {
	const (
		reach      = 8     // of M, in standard deviations
		negligible = 1e-30 // dropping such chances saves work and denormals
	)
	loading, barriers := p.Barriers()
	// The chance of one count is a bump in M, about 1/(loading·√names) wide.
	step := 0.6 / math.Sqrt(1+loading*loading*float64(len(barriers)))
	chances, given := make([]float64, len(barriers)+1), make([]float64, len(barriers)+1)
	for node := -math.Ceil(reach / step); node*step <= reach; node++ {
		lo, hi := 0, 0 // the counts that are not negligible
		given[0] = 1
		for _, barrier := range barriers {
			q := rng.NormalCDF(barrier - loading*node*step)
			hi++
			given[hi] = 0
			for k := hi; k > lo; k-- {
				given[k] = given[k]*(1-q) + given[k-1]*q
			}
			given[lo] *= 1 - q
			for given[lo] < negligible {
				lo++
			}
			for given[hi] < negligible {
				hi--
			}
		}
		weight := step * distuv.UnitNormal.Prob(node*step)
		for k := lo; k <= hi; k++ {
			chances[k] += weight * given[k]
		}
	}
	return chances
}
