//go:build mkloption

// Kernel: option
// Install: mkl-devel from conda-forge

package main

/*
#cgo pkg-config: mkl-dynamic-lp64-seq
#cgo CFLAGS: -O3 -march=native -fopenmp-simd
#include <mkl_vml.h>
#include <mkl_vsl.h>

// positive_part returns max(x, 0). It avoids a comparison, which would keep GCC from vectorising price's loop for AVX2.
static inline float positive_part(float x) { return (x + __builtin_fabsf(x)) / 2; }

// MKL has no option pricer, so price builds one from MKL's variates and exponential. Like package option, it works
// in single precision and accumulates the sums of the blocks in double precision.
//
// A path's discounted payoff is max(asset*growth + cash, 0), where growth is the exponential of a normal variate
// whose standard deviation is total_volatility. For a call option, asset*growth is the asset's discounted price at
// expiry, and cash is minus the discounted strike; see option.Option.Terms.
//
// price sets sums[0] to the sum of the payoffs, and sums[1] to the sum of their squares. For timing, it does the same
// work calls times.
static void price(int calls, long paths, float asset, float cash, float total_volatility, double *sums) {
	enum { block = 1024 }; // paths at a time: few enough for growth to stay in the first-level cache
	const int seed = 1;
	float growth[block];
	while (calls--) {
		VSLStreamStatePtr stream;
		vslNewStream(&stream, VSL_BRNG_MT19937, seed);
		sums[0] = 0;
		sums[1] = 0;
		for (long left = paths; left > 0; left -= block) {
			int n = left < block ? left : block;
			vsRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, stream, n, growth, 0, total_volatility);
			vmsExp(n, growth, growth, VML_LA); // low accuracy: within four units in the last place
			float sum = 0, squares = 0;
			#pragma omp simd reduction(+:sum, squares)
			for (int i = 0; i < n; i++) {
				float payoff = positive_part(asset * growth[i] + cash);
				sum += payoff;
				squares += payoff * payoff;
			}
			sums[0] += sum;
			sums[1] += squares;
		}
		vslDeleteStream(&stream);
	}
}
*/
import "C"

import (
	"fmt"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/option"
	"github.com/cellbench/cellbench/kernels/rng"
)

func init() {
	var cases []duel.Case
	const standardPaths = 1 << 24 // the option kernel's default
	for method := range rng.Methods {
		c := optionCase(rng.Method(method), standardPaths)
		cases = append(cases, c.FromPaper())
	}
	for _, paths := range []int{100, 1000, 1e5} {
		cases = append(cases, optionCase(rng.Polar, paths))
	}
	peers.Add(duel.Peer{Kernel: "option", Version: "C on " + mklVersion(), Cases: cases})
}

// optionCase returns the case that prices the option kernel's default option by Monte Carlo. method is how our side
// makes normal variates; the peer always inverts the distribution function.
func optionCase(method rng.Method, paths int) duel.Case {
	o := option.Option{Spot: 100, Strike: 100, Rate: 0.05, Volatility: 0.2, Years: 1}
	asset, cash := o.Terms()
	setup := func(int) duel.Pair {
		var ours rng.Estimate
		var sums [2]C.double // of the payoffs and of their squares
		return duel.Pair{
			Ours: duel.Repeat(func() { ours = o.MonteCarlo(rng.Simulation{Paths: paths, Seed: 1, Method: method}) }),
			Theirs: func(calls int) {
				C.price(C.int(calls), C.long(paths), C.float(asset), C.float(cash),
					C.float(o.TotalVolatility()), &sums[0])
			},
			Check: func() error {
				sum, squares := float64(sums[0]), float64(sums[1])
				mean := sum / float64(paths)
				spread := squares - sum*mean // the sum of the squared differences from the mean
				payoffs := rng.Moments{Count: float64(paths), Mean: mean, Spread: spread}
				return duel.AgreeByChance(ours, payoffs.Estimate())
			},
		}
	}
	return duel.Case{Name: fmt.Sprintf("case=%v/paths=%d", method, paths), Threads: []int{1}, Setup: setup}
}
