// Package option prices European options, by Monte Carlo and by the
// Black-Scholes formula.
package option

import (
	"math"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/kernels/internal/singles"
	"github.com/cellbench/cellbench/kernels/rng"
)

// An Option is the right to buy an asset at the strike price on one future date, or to sell it if Put is set. The
// option's price is NaN if any of its numbers is not finite, or if any but Rate is negative.
type Option struct {
	Spot, Strike float64 // the asset's price now, and the price at which it may be traded
	Rate         float64 // riskless, per year, compounded continuously
	Volatility   float64 // the standard deviation of the logarithm of the asset's price, over one year
	Years        float64 // the time to expiry
	Put          bool
}

// valid reports whether the option's numbers are all finite, and all but Rate are at least zero.
func (o Option) valid() bool {
	for _, v := range []float64{o.Spot, o.Strike, o.Volatility, o.Years} {
		if v < 0 || !finite.Is(v) {
			return false
		}
	}
	return finite.Is(o.Rate)
}

// TotalVolatility returns σ√T, the standard deviation of the logarithm of the asset's price at expiry.
func (o Option) TotalVolatility() float64 { return o.Volatility * math.Sqrt(o.Years) }

// Terms returns the two terms of the discounted payoff, which is
// max(asset·exp(TotalVolatility·z) + cash, 0) for a standard normal z.
func (o Option) Terms() (asset, cash float64) {
	if !o.valid() {
		return math.NaN(), math.NaN()
	}
	w := o.TotalVolatility()
	// The mean of exp(w·z) is exp(w²/2). Dividing by that makes the mean of the discounted asset equal to the spot.
	asset = o.Spot * math.Exp(-w*w/2)
	cash = -o.Strike * math.Exp(-o.Rate*o.Years)
	if o.Put {
		return -asset, -cash
	}
	return asset, cash
}

// BlackScholes returns the mean of the discounted payoff, which is the option's price, and the payoff's standard
// deviation. A call's deviation is +Inf if its variance overflows, which takes a total volatility of about 26.
func (o Option) BlackScholes() rng.Expectation {
	asset, cash := o.Terms()
	w := o.TotalVolatility()
	if w == 0 || o.Spot == 0 { // the payoff is certain
		return rng.Expectation{Mean: max(asset+cash, 0)}
	}
	// The payoff is asset·exp(w·z) + cash where that is positive. The mean of its first term over all paths is the
	// spot, negated for a put. The formulas are written with that, since asset underflows at a large w.
	sign := 1.0
	if o.Put {
		sign = -1
	}
	spot := sign * o.Spot
	breakEven := math.Log(-cash/spot)/w + w/2 // the z at which the payoff starts
	// paying returns the share of the expectation of exp(k·w·z) that comes from the paths with a payoff. For a call,
	// paying(1) and paying(0) are the textbook's N(d₁) and N(d₂).
	paying := func(k float64) float64 { return rng.NormalCDF(sign * (k*w - breakEven)) }
	// The first term's square contributes spot²·exp(w²)·paying(2). Adding logarithms avoids infinity times zero for a
	// put.
	squaredGrowth := math.Exp(w*w + math.Log(paying(2)))
	// The payoff is a sum of two terms, so its square has three. These are their means.
	assetSquared := spot * spot * squaredGrowth
	crossTerm := 2 * spot * cash * paying(1)
	cashSquared := cash * cash * paying(0)
	meanSquare := assetSquared + crossTerm + cashSquared
	// Rounding can take the mean or the variance just below zero.
	mean := max(spot*paying(1)+cash*paying(0), 0)
	variance := max(meanSquare-mean*mean, 0)
	return rng.Expectation{Mean: mean, Deviation: math.Sqrt(variance)}
}

// MonteCarlo estimates the option's price, from one normal variate per path. Where the processor has AVX2, payoffs
// are computed in single precision and summed in double, which moves the price by at most a millionth of the spot. If
// single precision is not accurate enough for the option, MonteCarlo calls [Option.MonteCarloPlain].
func (o Option) MonteCarlo(s rng.Simulation) rng.Estimate {
	// These limits are round numbers within which single precision keeps to that millionth.
	const (
		// A payoff's relative error grows with the total volatility.
		maxTotalVolatility = 1
		// maxStrike limits the discounted strike, as a multiple of the spot. Its rounding error enters every payoff.
		maxStrike = 4
	)
	_, cash := o.Terms()
	// A NaN fails both tests.
	singleWillDo := o.TotalVolatility() <= maxTotalVolatility && math.Abs(cash) < maxStrike*o.Spot
	if !singles.Available() || !singleWillDo {
		return o.MonteCarloPlain(s)
	}
	return estimate(s, o.walkSingle)
}

// MonteCarloPlain draws the same paths as MonteCarlo, in plain Go and double precision.
func (o Option) MonteCarloPlain(s rng.Simulation) rng.Estimate { return estimate(s, o.walk) }

// estimate runs a simulation of one quantity, the price. walk adds one stream's paths to the price's sample.
func estimate(s rng.Simulation, walk func(normals *rng.Normals, paths int, price *rng.Moments)) rng.Estimate {
	const quantities = 1
	estimates := s.Run(quantities, func(normals *rng.Normals, paths int, samples []rng.Moments) {
		walk(normals, paths, &samples[0])
	})
	return estimates[0]
}

// walk adds the payoffs of one stream's paths to the price, in double precision.
func (o Option) walk(normals *rng.Normals, paths int, price *rng.Moments) {
	var block rng.Block
	for ; paths > 0; paths -= len(block) {
		normals.Fill(&block)
		o.addPayoffs(price, block[:min(paths, len(block))])
	}
}

// walkSingle is like walk, but uses the single-precision vector code.
func (o Option) walkSingle(normals *rng.Normals, paths int, price *rng.Moments) {
	asset, cash := o.Terms()
	unit := max(math.Abs(asset), math.Abs(cash)) // a unit of money that keeps the float32s in range
	terms := singles.Option{
		Scale:  float32(o.TotalVolatility() * math.Log2E), // the vector code raises 2, not e, to a power
		Asset:  float32(asset / unit),
		Cash:   float32(cash / unit),
		Centre: float32(max(asset+cash, 0) / unit), // the payoff at z = 0
	}
	z := singles.NewBlock()
	const n = float64(len(z))
	for ; paths >= len(z); paths -= len(z) {
		normals.Fill32(z)
		sum, squares := terms.Payoffs(z) // of the payoffs minus terms.Centre
		mean := float64(terms.Centre) + sum/n
		spread := max(squares-sum*sum/n, 0)
		price.Merge(rng.Moments{Count: n, Mean: mean * unit, Spread: spread * unit * unit})
	}
	if paths > 0 { // the vector code takes only whole blocks
		normals.Fill32(z)
		var last rng.Block
		for i, variate := range z[:paths] {
			last[i] = float64(variate)
		}
		o.addPayoffs(price, last[:paths])
	}
}

// addPayoffs overwrites each variate with its path's payoff, and adds the payoffs to the sample.
func (o Option) addPayoffs(sample *rng.Moments, variates []float64) {
	asset, cash := o.Terms()
	w := o.TotalVolatility()
	for i, z := range variates {
		variates[i] = max(asset*math.Exp(w*z)+cash, 0)
	}
	sample.Add(variates)
}
