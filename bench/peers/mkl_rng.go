//go:build mklrng

// Kernel: rng
// Install: mkl-devel from conda-forge

package main

/*
#cgo pkg-config: mkl-dynamic-lp64-seq
#cgo CXXFLAGS: -O3 -march=native
#include <mkl_vsl.h>
#include <stdint.h>

// These run std::mt19937, and are in mkl_rng.cpp.
void twister_seed(uint32_t seed);
void twister_fill(int calls, uint32_t *out, long n);

static void bits(int calls, VSLStreamStatePtr stream, uint32_t *out, int n) {
	while (calls--)
		viRngUniformBits(VSL_RNG_METHOD_UNIFORMBITS_STD, stream, n, out);
}

static void normals(int calls, int method, VSLStreamStatePtr stream, float *out, int n) {
	const float mean = 0, deviation = 1;
	while (calls--)
		vsRngGaussian(method, stream, n, out, mean, deviation);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/rng"
)

func init() {
	cases := []duel.Case{twisterCase(1e7).FromPaper(), twisterCase(16), twisterCase(1000), twisterCase(1e5)}
	for method := range rng.Methods {
		cases = append(cases, normalsCase(rng.Method(method)))
	}
	peers.Add(duel.Peer{Kernel: "rng", Version: "std::mt19937 and " + mklVersion(), Cases: cases})
}

// seed is the seed of every generator, ours and the peers'.
const seed = 1

// twisterCase returns the case that generates n words with the Mersenne Twister. The peer is the faster of C++'s
// std::mt19937 and MKL's generator. They turn a seed into a state in different ways, so each is checked against its
// own counterpart. The check is made during setup, before duel.Fastest advances their streams.
func twisterCase(n int) duel.Case {
	setup := func(int) duel.Pair {
		ours, theirs := duel.Aligned[uint32](n), duel.Aligned[uint32](n)
		out := (*C.uint32_t)(&theirs[0])
		var stream C.VSLStreamStatePtr
		C.vslNewStream(&stream, C.VSL_BRNG_MT19937, seed)
		C.twister_seed(seed)
		standard := func(calls int) { C.twister_fill(C.int(calls), out, C.long(n)) }
		mkl := func(calls int) { C.bits(C.int(calls), stream, out, C.int(n)) }
		agree := func(mt *rng.MT, peer func(int)) error {
			mt.Fill(ours)
			peer(1)
			return duel.Agree(ours, theirs, 0)
		}
		standardErr := agree(rng.NewMT(seed), standard)
		mklErr := agree(rng.NewMTKey(seed), mkl)
		mt := rng.NewMT(seed)
		return duel.Pair{
			Ours:   duel.Repeat(func() { mt.Fill(ours) }),
			Theirs: duel.Fastest(standard, mkl),
			Check:  func() error { return errors.Join(standardErr, mklErr) },
			Close:  func() { C.vslDeleteStream(&stream) },
		}
	}
	return duel.Case{Name: fmt.Sprintf("case=mt19937/n=%d", n), Threads: []int{1}, Setup: setup}
}

// normalsCase returns the case that generates single-precision normal variates from the Mersenne Twister. Our side uses
// method, and the peer uses the faster of two of MKL's methods.
func normalsCase(method rng.Method) duel.Case {
	// Our side makes variates in whole blocks. Their number is a choice: enough to compare moments, and few enough to
	// stay in the cache. The case is marked Paper for its method, and not for its size.
	const blocks = 16
	const n = blocks * rng.StateWords
	setup := func(int) duel.Pair {
		ours, theirs := duel.Aligned[float32](n), duel.Aligned[float32](n)
		out := (*C.float)(&theirs[0])
		normals := rng.NewNormals(rng.NewMT(seed), method)
		var stream C.VSLStreamStatePtr
		C.vslNewStream(&stream, C.VSL_BRNG_MT19937, seed)
		mkl := func(mklMethod C.int) func(int) {
			return func(calls int) { C.normals(C.int(calls), mklMethod, stream, out, n) }
		}
		return duel.Pair{
			Ours: duel.Repeat(func() {
				for i := range blocks {
					block := (*[rng.StateWords]float32)(ours[i*rng.StateWords:])
					normals.Fill32(block)
				}
			}),
			Theirs: duel.Fastest(mkl(C.VSL_RNG_METHOD_GAUSSIAN_ICDF), mkl(C.VSL_RNG_METHOD_GAUSSIAN_BOXMULLER2)),
			Check:  func() error { return agreeInMoments(ours, theirs) },
			Close:  func() { C.vslDeleteStream(&stream) },
		}
	}
	name := fmt.Sprintf("case=%v/n=%d", method, n)
	return duel.Case{Name: name, Paper: true, Threads: []int{1}, Setup: setup}
}

// agreeInMoments returns an error unless two samples agree in their first four moments, which measure the mean, the
// variance, the skew and the weight of the tails.
func agreeInMoments(ours, theirs []float32) error {
	for order := 1; order <= 4; order++ {
		if err := duel.AgreeByChance(moment(ours, order), moment(theirs, order)); err != nil {
			return fmt.Errorf("moment %d: %w", order, err)
		}
	}
	return nil
}

// moment estimates the mean of the variates raised to the power order.
func moment(variates []float32, order int) rng.Estimate {
	var m rng.Moments
	for _, z := range variates {
		m.Add([]float64{math.Pow(float64(z), float64(order))})
	}
	return m.Estimate()
}
