package cdo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/cellbench/cellbench/kernels/rng"
)

func TestDistributionInClosedForm(t *testing.T) {
	halves := slices.Repeat([]float64{0.5}, 300)
	for _, c := range []struct {
		name string
		pool Pool
		want func(defaults int) float64
	}{
		{"independent names", Pool{Defaults: halves}, func(k int) float64 {
			return distuv.Binomial{N: 300, P: 0.5}.Prob(float64(k))
		}},
		// The chance of default given the market is then uniform.
		{"a correlation of a half", Pool{Defaults: halves, Correlation: 0.5}, func(int) float64 { return 1.0 / 301 }},
		{"Sheppard's two names", Pool{Defaults: halves[:2], Correlation: 0.99}, func(k int) float64 {
			both := 0.25 + math.Asin(0.99)/(2*math.Pi)
			if k == 1 {
				return 1 - 2*both
			}
			return both
		}},
		{"certain names", Pool{Defaults: []float64{0, 1, 1}, Correlation: 0.3}, func(k int) float64 {
			if k == 2 {
				return 1
			}
			return 0
		}},
	} {
		for k, got := range c.pool.distribution() {
			if !(math.Abs(got-c.want(k)) < 1e-10) {
				t.Fatalf("%s: %d defaults have the chance %g, not %g", c.name, k, got, c.want(k))
			}
		}
	}
}

func TestMonteCarloAgreesWithIntegration(t *testing.T) {
	const paths = 20_000
	source := rand.New(rand.NewPCG(1, 2))
	tranches := []Tranche{{0, 0.05}, {0.05, 0.15}, {0, 1}}
	for i := range 10 {
		pool := Pool{
			Defaults:    make([]float64, 1+source.IntN(40)),
			Correlation: 0.99 * source.Float64(),
			Recovery:    source.Float64() / 2,
		}
		mean := 0.0
		for name := range pool.Defaults {
			pool.Defaults[name] = source.Float64() / 3
			mean += pool.Defaults[name] * pool.LossPerDefault()
		}
		want := pool.Integrate(tranches)
		if math.Abs(want[2].Mean-mean) > 1e-10 {
			t.Errorf("%+v: the whole pool loses %g, not %g", pool, want[2].Mean, mean)
		}
		s := rng.Simulation{Paths: paths, Seed: uint32(i), Streams: 3}
		plain := pool.MonteCarloPlain(tranches, s)
		for j, got := range pool.MonteCarlo(tranches, s) {
			standardError := want[j].Deviation / math.Sqrt(paths)
			missesIntegral := math.Abs(got.Mean-want[j].Mean) > 4*standardError
			missesPlain := math.Abs(got.Mean-plain[j].Mean) > 2.0/paths
			if missesIntegral || missesPlain {
				t.Errorf("%+v, %v: got %+v, plainly %+v, want %+v", pool, tranches[j], got, plain[j], want[j])
			}
		}
	}
}

func TestANumberOutOfRangeGivesNaN(t *testing.T) {
	for field := range 5 {
		for _, bad := range []float64{math.NaN(), math.Inf(1), 1.5, -0.5} {
			p := Pool{Defaults: []float64{0.1, 0.1}, Correlation: 0.3, Recovery: 0.4}
			tranches := []Tranche{{Attach: 0, Detach: 1}}
			fields := []*float64{&p.Defaults[1], &p.Correlation, &p.Recovery, &tranches[0].Attach, &tranches[0].Detach}
			*fields[field] = bad
			s := rng.Simulation{Paths: 1000}
			losses := []float64{
				p.Integrate(tranches)[0].Mean,
				p.MonteCarlo(tranches, s)[0].Mean,
				p.MonteCarloPlain(tranches, s)[0].Mean,
			}
			for _, loss := range losses {
				if !math.IsNaN(loss) {
					t.Errorf("%+v of %+v loses %v", tranches, p, loss)
				}
			}
		}
	}
}
