//go:build mklcdo

// Kernel: cdo
// Install: mkl-devel from conda-forge

package main

/*
#cgo pkg-config: mkl-dynamic-lp64-seq
#cgo CFLAGS: -O3 -march=native
#include <mkl_vsl.h>
#include <string.h>

// simulate uses the method of package cdo, with MKL's normal variates.
// A name, or borrower, defaults on a path if its own variate, plus loading times the market's variate, is below its
// barrier. simulate sets frequencies[k] to the number of paths on which k names default. It does all this calls times.
static void simulate(int calls, long paths, int names, double *barriers, float loading, double *frequencies) {
	enum { block = 1024 }; // paths at a time: few enough for the arrays to stay in the first-level cache
	const int seed = 1;
	float market[block], own[block];
	int defaults[block];
	while (calls--) {
		VSLStreamStatePtr stream;
		vslNewStream(&stream, VSL_BRNG_MT19937, seed);
		memset(frequencies, 0, (names + 1) * sizeof *frequencies);
		for (long left = paths; left > 0; left -= block) {
			int n = left < block ? left : block;
			memset(defaults, 0, sizeof defaults);
			// The last two arguments are the mean and the standard deviation, so market is already scaled by loading.
			vsRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, stream, n, market, 0, loading);
			for (int name = 0; name < names; name++) {
				float barrier = barriers[name];
				vsRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, stream, n, own, 0, 1);
				for (int i = 0; i < n; i++)
					defaults[i] += (own[i] + market[i] < barrier); // counts without a branch, so that it is vectorised
			}
			for (int i = 0; i < n; i++)
				frequencies[defaults[i]]++;
		}
		vslDeleteStream(&stream);
	}
}
*/
import "C"

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/cdo"
	"github.com/cellbench/cellbench/kernels/rng"
)

func init() {
	cases := []duel.Case{
		// The slides name this workload but give no size, so the cdo kernel's default stands for the paper's.
		cdoCase(cdoSize{names: 125, paths: 200000}).FromPaper(),
		cdoCase(cdoSize{names: 125, paths: 100}),
		cdoCase(cdoSize{names: 5, paths: 1000}),
		cdoCase(cdoSize{names: 2000, paths: 5000}),
	}
	peers.Add(duel.Peer{Kernel: "cdo", Version: "C on " + mklVersion(), Cases: cases})
}

// A cdoSize is the size of a simulation.
type cdoSize struct {
	names int // borrowers in the pool
	paths int // random trials
}

// cdoCase returns the case that estimates the loss of one tranche of a collateralised debt obligation (CDO). The peer's
// time leaves out computing the default barriers and the tranche's loss.
func cdoCase(size cdoSize) duel.Case {
	names, paths := size.names, size.paths
	// The pool is the cdo kernel's standard one, and the tranche is the second of its standard tranches.
	const defaultChance = 0.05 // of each name
	pool := cdo.Pool{Defaults: slices.Repeat([]float64{defaultChance}, names), Correlation: 0.3, Recovery: 0.4}
	tranches := []cdo.Tranche{{Attach: 0.03, Detach: 0.07}}
	setup := func(int) duel.Pair {
		loading, barriers := pool.Barriers()
		frequencies := make([]float64, names+1)
		var ours []rng.Estimate
		return duel.Pair{
			Ours: duel.Repeat(func() { ours = pool.MonteCarlo(tranches, rng.Simulation{Paths: paths, Seed: 1}) }),
			Theirs: func(calls int) {
				C.simulate(C.int(calls), C.long(paths), C.int(names), (*C.double)(&barriers[0]), C.float(loading),
					(*C.double)(&frequencies[0]))
			},
			Check: func() error {
				losses := tranches[0].Moments(frequencies, pool.LossPerDefault()) // on the peer's paths
				return duel.AgreeByChance(ours[0], losses.Estimate())
			},
		}
	}
	return duel.Case{Name: fmt.Sprintf("names=%d/paths=%d", names, paths), Threads: []int{1}, Setup: setup}
}
