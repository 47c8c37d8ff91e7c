//go:build volk

// Kernel: tdfir
// Install: VOLK 3.1 or later (libvolk-dev from Debian 13, or volk from conda-forge)

package main

/*
#cgo pkg-config: volk
#cgo CFLAGS: -fopenmp
#cgo LDFLAGS: -fopenmp
#include <string.h>
#include <volk/volk.h>
#include <volk/constants.h>

// VOLK has no convolution, so filter builds one by either of these methods.
enum {
	// y is a sum of scaled copies of x. x must be conjugated beforehand, since VOLK's routine conjugates it again.
	SCALED_SUMS,
	// Each output is a dot product. x must have taps-1 zeros at each end, and h must be reversed.
	DOT_PRODUCTS,
};

// filter sets y to the convolution of the signal x with the coefficients h.
static void filter(int method, int samples, int taps, lv_32fc_t *x, lv_32fc_t *h, lv_32fc_t *y) {
	int outputs = samples + taps - 1;
	if (method == DOT_PRODUCTS) {
		for (int n = 0; n < outputs; n++)
			volk_32fc_x2_dot_prod_32fc(y + n, x + n, h, taps);
		return;
	}
	memset(y, 0, outputs * sizeof *y);
	for (int k = 0; k < taps; k++)
		volk_32fc_x2_s32fc_multiply_conjugate_add2_32fc(y + k, y + k, x, h + k, samples);
}

// bank runs each of the filters on its own signal. The signals, coefficients and outputs lie one after another.
static void bank(int calls, int threads, int method, int filters, int samples, int taps,
		void *signals, void *coefficients, void *out) {
	lv_32fc_t *x = signals;
	lv_32fc_t *h = coefficients;
	lv_32fc_t *y = out;
	long stride = method == DOT_PRODUCTS ? samples + 2 * (taps - 1) : samples; // from one signal to the next
	long outputs = samples + taps - 1;
	while (calls--) {
		if (threads == 1) { // spare the peer the cost of entering OpenMP
			for (long f = 0; f < filters; f++)
				filter(method, samples, taps, x + f * stride, h + f * taps, y + f * outputs);
			continue;
		}
		#pragma omp parallel for num_threads(threads)
		for (long f = 0; f < filters; f++)
			filter(method, samples, taps, x + f * stride, h + f * taps, y + f * outputs);
	}
}
*/
import "C"

import (
	"fmt"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

// A bankSize is the size of a bank of complex finite impulse response (FIR) filters, each with its own signal.
type bankSize struct {
	filters int
	samples int // in each signal
	taps    int // coefficients in each filter
}

var (
	// paperBanks are data sets 1 and 2 of the HPEC Challenge, the benchmark suite that defines this kernel.
	paperBanks = []bankSize{
		{filters: 64, samples: 4096, taps: 128},
		{filters: 20, samples: 1024, taps: 12},
	}
	otherBanks = []bankSize{
		{filters: 1, samples: 16, taps: 3},
		{filters: 3, samples: 101, taps: 7},
		{filters: 1000, samples: 32, taps: 4},
		{filters: 8, samples: 8192, taps: 1},
		{filters: 4, samples: 1000, taps: 1000},
		{filters: 4, samples: 10, taps: 3000},
		{filters: 1, samples: 1000003, taps: 31},
		{filters: 64, samples: 40960, taps: 128},
	}
)

func init() {
	var cases []duel.Case
	for i, b := range paperBanks {
		c := tdfirCase(b).FromPaper()
		c.Name = fmt.Sprintf("case=set%d", i+1)
		cases = append(cases, c)
	}
	for _, b := range otherBanks {
		cases = append(cases, tdfirCase(b))
	}
	peers.Add(duel.Peer{
		Kernel:  "tdfir",
		Version: "VOLK " + C.GoString(C.volk_version()),
		Linger:  30 * time.Millisecond,
		Cases:   cases,
	})
	const elemBytes = 4 // the size of a real or an imaginary part
	registerLimit("tdfir", elemBytes, cases)
}

// tdfirCase returns the case that convolves random signals x with a bank of random filters h.
func tdfirCase(b bankSize) duel.Case {
	setup := func(threads int) duel.Pair {
		const (
			signalSeed = iota + 1
			tapSeed
			ourSeed
			theirSeed
		)
		x := b.random(b.samples, signalSeed)
		h := b.random(b.taps, tapSeed)
		// The outputs start out different, so that they agree only if both sides write them.
		outputs := b.samples + b.taps - 1
		ours := b.random(outputs, ourSeed)
		theirs := b.random(outputs, theirSeed)
		return duel.Pair{
			Ours: func(calls int) {
				for range calls {
					tdfir.Convolve(ours, x, h, threads)
				}
			},
			Theirs: duel.Fastest(b.byDotProducts(theirs, x, h, threads), b.byScaledSums(theirs, x, h, threads)),
			Check: func() error {
				terms := min(b.samples, b.taps)      // the most products in one output
				typical := math.Sqrt(float64(terms)) // the typical magnitude of an output
				return duel.Agree(duel.Floats(ours.Data), duel.Floats(theirs.Data), tdfir.Tolerance(terms)*typical)
			},
		}
	}
	name := fmt.Sprintf("filters=%d/samples=%d/taps=%d", b.filters, b.samples, b.taps)
	return duel.Case{Name: name, Flops: b.flops(), Setup: setup}
}

func (b bankSize) flops() float64 { return tdfir.Flops(b.filters, b.samples, b.taps) }

// zeros returns a matrix with a row of cols zeros for each filter.
func (b bankSize) zeros(cols int) tdfir.Matrix {
	return tdfir.Matrix{Rows: b.filters, Cols: cols, Data: duel.Aligned[complex64](b.filters * cols)}
}

// random is like zeros, with numbers that depend only on seed.
func (b bankSize) random(cols int, seed uint64) tdfir.Matrix {
	m := b.zeros(cols)
	duel.RandomComplex(m.Data, seed)
	return m
}

// byDotProducts returns the peer's side that computes each element of y as a dot product. It pads x and reverses h in
// copies, outside the timing.
func (b bankSize) byDotProducts(y, x, h tdfir.Matrix, threads int) func(calls int) {
	margin := b.taps - 1
	padded := b.zeros(b.samples + 2*margin)
	reversed := b.zeros(b.taps)
	for f := range b.filters {
		copy(padded.Row(f)[margin:], x.Row(f))
		copy(reversed.Row(f), h.Row(f))
		slices.Reverse(reversed.Row(f))
	}
	return b.volkSide(C.DOT_PRODUCTS, y, padded, reversed, threads)
}

// byScaledSums returns the peer's side that computes y as a sum of scaled copies of x. It conjugates x in a copy,
// outside the timing.
func (b bankSize) byScaledSums(y, x, h tdfir.Matrix, threads int) func(calls int) {
	conjugated := b.zeros(b.samples)
	for i, v := range x.Data {
		conjugated.Data[i] = complex(real(v), -imag(v))
	}
	return b.volkSide(C.SCALED_SUMS, y, conjugated, h, threads)
}

// volkSide returns a function for [duel.Pair.Theirs] that runs the bank. x and h must be in the form that method needs.
func (b bankSize) volkSide(method C.int, y, x, h tdfir.Matrix, threads int) func(calls int) {
	// The peer is spared OpenMP where it cannot gain: with one filter, or with only a few microseconds of work.
	const leastThreadedFlops = 1e5
	if b.filters == 1 || b.flops() < leastThreadedFlops {
		threads = 1
	}
	return func(calls int) {
		C.bank(C.int(calls), C.int(threads), method, C.int(b.filters), C.int(b.samples), C.int(b.taps),
			unsafe.Pointer(&x.Data[0]), unsafe.Pointer(&h.Data[0]), unsafe.Pointer(&y.Data[0]))
	}
}
