// Package cdo finds the expected losses of the tranches of a collateralised
// debt obligation under the one-factor Gaussian copula, by Monte Carlo and by
// numerical integration.
//
// A pool is a portfolio of borrowers, called names, and a name's notional is the
// amount that it owes. A tranche is a slice of the pool's losses. Name i defaults
// when √ρ·M + √(1-ρ)·Zᵢ falls below its threshold, where the market M and each Zᵢ
// are independent standard normals. A path is one draw of M and all the Zᵢ.
//
// A pool or a tranche with a number that is NaN or out of range has a loss of NaN.
package cdo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/cellbench/cellbench/kernels/internal/singles"
	"github.com/cellbench/cellbench/kernels/rng"
)

// A Pool is a portfolio of one or more names, which all have the same notional.
type Pool struct {
	// Defaults holds each name's probability of default by maturity, from 0 to 1.
	Defaults    []float64
	Correlation float64 // ρ, at least 0 and less than 1
	Recovery    float64 // the fraction of a name's notional that is recovered after its default
}

// valid reports whether the pool has names, and all its numbers are in range.
func (p Pool) valid() bool {
	for _, probability := range p.Defaults {
		if !isFraction(probability) {
			return false
		}
	}
	validCorrelation := isFraction(p.Correlation) && p.Correlation < 1
	return len(p.Defaults) > 0 && validCorrelation && isFraction(p.Recovery)
}

// isFraction reports whether x is from 0 to 1. It is false for a NaN.
func isFraction(x float64) bool { return 0 <= x && x <= 1 }

// A Tranche bears the part of the pool's losses that lies between Attach and Detach. Both are fractions of the pool's
// notional, from 0 to 1, and Attach must be the smaller.
type Tranche struct{ Attach, Detach float64 }

// Loss returns the fraction of the tranche that is lost when the given fraction of the pool is lost.
func (t Tranche) Loss(poolLoss float64) float64 {
	valid := isFraction(t.Attach) && isFraction(t.Detach) && t.Attach < t.Detach
	if !valid {
		return math.NaN()
	}
	share := (poolLoss - t.Attach) / (t.Detach - t.Attach)
	return min(max(share, 0), 1)
}

// LossPerDefault returns the fraction of the pool that one default costs.
func (p Pool) LossPerDefault() float64 { return (1 - p.Recovery) / float64(len(p.Defaults)) }

// Barriers restates the model: name i defaults when Zᵢ + loading·M < barriers[i].
// A barrier is infinite if the outcome is certain.
func (p Pool) Barriers() (loading float64, barriers []float64) {
	if !p.valid() {
		return math.NaN(), slices.Repeat([]float64{math.NaN()}, len(p.Defaults))
	}
	ownWeight := math.Sqrt(1 - p.Correlation) // the weight of Zᵢ
	for _, probability := range p.Defaults {
		threshold := distuv.UnitNormal.Quantile(probability)
		barriers = append(barriers, threshold/ownWeight)
	}
	return math.Sqrt(p.Correlation) / ownWeight, barriers
}

// MonteCarlo estimates the share of each tranche that is lost. Where the processor
// has AVX2, defaults are decided in single precision.
func (p Pool) MonteCarlo(tranches []Tranche, s rng.Simulation) []rng.Estimate {
	if !singles.Available() {
		return p.MonteCarloPlain(tranches, s)
	}
	loading, barriers := p.Barriers()
	return p.simulate(tranches, s, func(normals *rng.Normals) counter {
		market, own := singles.NewBlock(), singles.NewBlock()
		return func(defaults *counts) {
			normals.Fill32(market)
			for _, barrier := range barriers {
				normals.Fill32(own)
				singles.Defaults(defaults, market, own, float32(loading), float32(barrier))
			}
		}
	})
}

// MonteCarloPlain draws the same paths as MonteCarlo, in plain Go and double precision.
func (p Pool) MonteCarloPlain(tranches []Tranche, s rng.Simulation) []rng.Estimate {
	loading, barriers := p.Barriers()
	return p.simulate(tranches, s, func(normals *rng.Normals) counter {
		var market, own rng.Block
		return func(defaults *counts) {
			normals.Fill(&market)
			for _, barrier := range barriers {
				normals.Fill(&own)
				addDefaults(defaults, &market, &own, loading, barrier)
			}
		}
	})
}

// addDefaults adds 1 to the count of each path on which one name defaults. market holds each path's M, and own holds
// its Z for that name.
func addDefaults(defaults *counts, market, own *rng.Block, loading, barrier float64) {
	for i, z := range own {
		if z+loading*market[i] < barrier {
			defaults[i]++
		}
	}
}

// counts has the number of defaults on each path of a block. A block has one path for each number in an [rng.Block].
type counts = [len(rng.Block{})]int32

// A counter draws a stream's next block of paths, and adds their defaults to the counts. It draws a block of values
// of M, and then a block of values of Z for each name.
type counter func(defaults *counts)

// simulate estimates each tranche's loss by Monte Carlo. It calls newCounter once for each stream of random numbers.
func (p Pool) simulate(tranches []Tranche, s rng.Simulation, newCounter func(*rng.Normals) counter) []rng.Estimate {
	if !p.valid() {
		return slices.Repeat([]rng.Estimate{{Mean: math.NaN(), StandardError: math.NaN()}}, len(tranches))
	}
	lossPerDefault := p.LossPerDefault()
	return s.Run(len(tranches), func(normals *rng.Normals, paths int, losses []rng.Moments) {
		count := newCounter(normals)
		defaults := new(counts)
		frequencies := make([]float64, len(p.Defaults)+1) // the number of paths that had each number of defaults
		for left := paths; left > 0; left -= len(defaults) {
			clear(defaults[:])
			count(defaults)
			wanted := min(left, len(defaults)) // the last block may have paths to spare
			for _, n := range defaults[:wanted] {
				frequencies[n]++
			}
		}
		for t, tranche := range tranches {
			losses[t] = tranche.Moments(frequencies, lossPerDefault)
		}
	})
}

// Moments summarises the tranche's losses, given a weight for each number of defaults: a count of paths, or a
// probability.
func (t Tranche) Moments(weights []float64, lossPerDefault float64) (m rng.Moments) {
	for defaults, weight := range weights {
		loss := t.Loss(float64(defaults) * lossPerDefault)
		m.Merge(rng.Moments{Count: weight, Mean: loss})
	}
	return m
}
