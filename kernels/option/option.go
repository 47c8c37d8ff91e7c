// Package option prices European options, by Monte Carlo and by the
// Black-Scholes formula.
package option

import (
	"math"

	"github.com/cellbench/cellbench/kernels/internal/singles"
	"github.com/cellbench/cellbench/kernels/rng"
)

// An Option is the right to buy an asset at the strike price on one future
// date, or if Put is set to sell it. Its price is NaN unless its numbers are finite,
// and none but Rate is negative.
type Option struct {
	Spot, Strike float64
	Rate         float64 // riskless, per year, compounded continuously
	Volatility   float64 // of the asset's logarithm, over one year
	Years        float64
	Put          bool
}

func (o Option) valid() bool {
	for _, v := range []float64{o.Spot, o.Strike, math.Abs(o.Rate), o.Volatility, o.Years} {
		if !(v >= 0 && v <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// Width is the standard deviation of the asset's logarithm at expiry.
func (o Option) Width() float64 { return o.Volatility * math.Sqrt(o.Years) }

// Terms returns the two terms of the discounted payoff, which is
// max(asset·exp(Width·z) + cash, 0) for a standard normal z.
func (o Option) Terms() (asset, cash float64) {
	if !o.valid() {
		return math.NaN(), math.NaN()
	}
	asset = o.Spot * math.Exp(-o.Width()*o.Width()/2)
	cash = -o.Strike * math.Exp(-o.Rate*o.Years)
	if o.Put {
		return -asset, -cash
	}
	return asset, cash
}

// BlackScholes returns the option's price, as the mean of the discounted payoff,
// and that payoff's deviation.
func (o Option) BlackScholes() rng.Expectation {
	asset, cash := o.Terms()
	w := o.Width()
	if w == 0 {
		return rng.Expectation{Mean: max(asset+cash, 0)}
	}
	// moment is the mean of exp(k·w·z) over the paths that pay.
	moment := func(k float64) float64 {
		breakEven := math.Log(-cash/asset) / w // the z at which the payoff starts
		d := k*w - breakEven
		if o.Put {
			d = -d
		}
		return math.Exp(k*k*w*w/2) * rng.NormalCDF(d)
	}
	mean := max(asset*moment(1)+cash*moment(0), 0)
	meanSquare := asset*asset*moment(2) + 2*asset*cash*moment(1) + cash*cash*moment(0)
	return rng.Expectation{Mean: mean, Deviation: math.Sqrt(max(meanSquare-mean*mean, 0))}
}

// MonteCarlo estimates the option's price, from one normal variate per path. Where
// the processor has AVX2, paths are worked out in single precision and summed in
// double, which moves the price by a millionth of the spot at most. An option for
// which single precision would not do is left to [Option.MonteCarloPlain].
func (o Option) MonteCarlo(s rng.Simulation) rng.Estimate {
	const (
		widest  = 1 // Width: a payoff's relative error grows with it
		dearest = 4 // discounted strike, in spots: its own rounding is part of each payoff
	)
	asset, cash := o.Terms()
	singleWillDo := o.Width() <= widest && math.Abs(cash) < dearest*o.Spot // false for NaN
	if !singles.Available() || !singleWillDo {
		return o.MonteCarloPlain(s)
	}
	unit := max(math.Abs(asset), math.Abs(cash)) // of money, which keeps the singles in range
	terms := singles.Option{
		Width:  float32(o.Width() * math.Log2E),
		Asset:  float32(asset / unit),
		Cash:   float32(cash / unit),
		Centre: float32(max(asset+cash, 0) / unit),
	}
	walk := func(normals *rng.Normals, paths int, price []rng.Moments) {
		z := singles.NewBlock()
		const n = float64(len(z))
		for ; paths >= len(z); paths -= len(z) {
			normals.Fill32(z)
			sum, squares := terms.Payoffs(z) // about the centre
			price[0].Merge(rng.Moments{
				Count:  n,
				Mean:   (float64(terms.Centre) + sum/n) * unit,
				Spread: max(squares-sum*sum/n, 0) * unit * unit,
			})
		}
		if paths > 0 { // the vector code takes only whole blocks
			normals.Fill32(z)
			var last rng.Block
			for i, variate := range z[:paths] {
				last[i] = float64(variate)
			}
			o.addPayoffs(&price[0], last[:paths])
		}
	}
	return s.Run(1, walk)[0]
}

// MonteCarloPlain is the twin of MonteCarlo: the same paths in double precision.
func (o Option) MonteCarloPlain(s rng.Simulation) rng.Estimate { return s.Run(1, o.walk)[0] }

// walk adds the payoffs of one stream's paths to the price, in double precision.
func (o Option) walk(normals *rng.Normals, paths int, price []rng.Moments) {
	var block rng.Block
	for ; paths > 0; paths -= len(block) {
		normals.Fill(&block)
		o.addPayoffs(&price[0], block[:min(paths, len(block))])
	}
}

// addPayoffs replaces each variate with its path's payoff, and adds those to the sample.
func (o Option) addPayoffs(sample *rng.Moments, variates []float64) {
	asset, cash := o.Terms()
	width := o.Width()
	for i, z := range variates {
		variates[i] = max(asset*math.Exp(width*z)+cash, 0)
	}
	sample.Add(variates)
}
