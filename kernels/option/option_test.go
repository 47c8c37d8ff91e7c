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
	if put := o.BlackScholes().Mean; math.Abs(call-4.7594) > 5e-5 || math.Abs(put-0.8086) > 5e-5 {
		t.Errorf("the call is %g and the put %g", call, put)
	}
}

func TestMonteCarloAgreesWithTheFormula(t *testing.T) {
	const paths = 100_000
	source := rand.New(rand.NewPCG(1, 2))
	for i := range 30 {
		o := Option{100, 85 + 30*source.Float64(), source.Float64()/10 - 0.02, 0.15 + source.Float64()/3, 0.5 + source.Float64(), i%2 == 0}
		s := rng.Simulation{Paths: paths, Seed: uint32(i), Method: rng.Method(i % 3), Streams: i % 5}
		got, want := o.MonteCarlo(s), o.BlackScholes()
		if math.Abs(got.Mean-want.Mean) > 4*got.StandardError || math.Abs(got.StandardError*math.Sqrt(paths)/want.Deviation-1) > 0.03 {
			t.Errorf("%+v: got %+v, want %+v", o, got, want)
		}
		if plain := o.MonteCarloPlain(s); math.Abs(got.Mean-plain.Mean) > 1e-6*o.Spot || math.Abs(got.StandardError/plain.StandardError-1) > 1e-5 {
			t.Errorf("%+v: got %+v, and in double precision %+v", o, got, plain)
		}
	}
}
