package option

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/kernels/rng"
)

func TestTextbookPrices(t *testing.T) {
	o := Option{Spot: 42, Strike: 40, Rate: 0.1, Volatility: 0.2, Years: 0.5}
	call := o.BlackScholes().Mean
	o.Put = true
	put := o.BlackScholes().Mean
	if math.Abs(call-4.7594) > 5e-5 || math.Abs(put-0.8086) > 5e-5 {
		t.Errorf("the call is %g and the put %g", call, put)
	}
}

func TestMonteCarloAgreesWithTheFormula(t *testing.T) {
	const paths = 100_000
	source := rand.New(rand.NewPCG(1, 2))
	for i := range 30 {
		o := Option{
			Spot:       100,
			Strike:     85 + 30*source.Float64(),
			Rate:       source.Float64()/10 - 0.02,
			Volatility: 0.15 + source.Float64()/3,
			Years:      0.5 + source.Float64(),
			Put:        i%2 == 0,
		}
		s := rng.Simulation{Paths: paths, Seed: uint32(i), Method: rng.Method(i % 3), Streams: i % 5}
		got, want := o.MonteCarlo(s), o.BlackScholes()
		deviation := got.StandardError * math.Sqrt(paths)
		meanIsOff := math.Abs(got.Mean-want.Mean) > 4*got.StandardError
		deviationIsOff := math.Abs(deviation/want.Deviation-1) > 0.03
		if meanIsOff || deviationIsOff {
			t.Errorf("%+v: got %+v, want %+v", o, got, want)
		}
		plain := o.MonteCarloPlain(s)
		meansDiffer := math.Abs(got.Mean-plain.Mean) > 1e-6*o.Spot
		errorsDiffer := math.Abs(got.StandardError/plain.StandardError-1) > 1e-5
		if meansDiffer || errorsDiffer {
			t.Errorf("%+v: got %+v, and in double precision %+v", o, got, plain)
		}
	}
}

func TestMonteCarloKeepsItsBound(t *testing.T) {
	source := rand.New(rand.NewPCG(3, 4))
	for i := range 2000 {
		decades := float64(1 + 4*(i%2)) // between the strike and the spot, at most
		o := Option{
			Spot:       100,
			Strike:     100 * math.Pow(10, decades*(2*source.Float64()-1)),
			Rate:       2*source.Float64() - 1,
			Volatility: 5 * math.Pow(source.Float64(), 3),
			Years:      1,
			Put:        source.IntN(2) == 0,
		}
		s := rng.Simulation{Paths: 2 * rng.StateWords, Seed: uint32(i), Method: rng.Method(i % 3)}
		got, want := o.MonteCarlo(s).Mean, o.MonteCarloPlain(s).Mean
		if !(math.Abs(got-want) <= 1e-6*o.Spot) {
			t.Errorf("%+v: got %v, and in double precision %v", o, got, want)
		}
	}
}

func TestANumberOutOfRangeGivesNaN(t *testing.T) {
	s := rng.Simulation{Paths: 2 * rng.StateWords}
	for field := range 5 {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1} {
			o := Option{Spot: 100, Strike: 100, Rate: 0.05, Volatility: 0.2, Years: 1}
			fields := []*float64{&o.Spot, &o.Strike, &o.Rate, &o.Volatility, &o.Years}
			*fields[field] = bad
			isValid := o.Rate == -1 // only the rate may be negative
			for _, price := range []float64{o.BlackScholes().Mean, o.MonteCarlo(s).Mean, o.MonteCarloPlain(s).Mean} {
				if math.IsNaN(price) == isValid {
					t.Errorf("%+v has the price %v", o, price)
				}
			}
		}
	}
}

func TestAZeroSpotOrStrikeHasAPrice(t *testing.T) {
	for _, c := range []struct{ spot, strike, call, put float64 }{
		{spot: 0, strike: 0, call: 0, put: 0},
		{spot: 0, strike: 100, call: 0, put: 100},
		{spot: 100, strike: 0, call: 100, put: 0},
	} {
		for isPut, want := range map[bool]float64{false: c.call, true: c.put} {
			o := Option{Spot: c.spot, Strike: c.strike, Volatility: 0.2, Years: 1, Put: isPut}
			got := o.BlackScholes().Mean
			if math.IsNaN(got) || math.Abs(got-want) > 1e-9 {
				t.Errorf("%+v has the price %v, want %v", o, got, want)
			}
		}
	}
}

// As the volatility grows, a call's price tends to the spot, and a put's to the discounted strike.
func TestTheFormulaHoldsAtAnyVolatility(t *testing.T) {
	for _, volatility := range []float64{20, 30, 40, 1000} {
		for isPut, want := range map[bool]float64{false: 100, true: 80} {
			o := Option{Spot: 100, Strike: 80, Volatility: volatility, Years: 1, Put: isPut}
			got := o.BlackScholes()
			if !(math.Abs(got.Mean-want) < 1e-9) || math.IsNaN(got.Deviation) {
				t.Errorf("%+v: got %+v, want the price %v", o, got, want)
			}
		}
	}
}
