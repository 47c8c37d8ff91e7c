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

// VOLK has no convolution, so filter builds one in either of two ways. If dot is set, each output is a dot product:
// x must then have taps-1 zeros at each end, and h must be reversed. Otherwise y is a sum of scaled copies of x,
// which must be conjugated beforehand, since VOLK's routine conjugates it again.
static void filter(int dot, int samples, int taps, lv_32fc_t *x, lv_32fc_t *h, lv_32fc_t *y) {
	int outputs = samples + taps - 1;
	if (dot) {
		for (int n = 0; n < outputs; n++)
			volk_32fc_x2_dot_prod_32fc(y + n, x + n, h, taps);
		return;
	}
	memset(y, 0, outputs * sizeof *y);
	for (int k = 0; k < taps; k++)
		volk_32fc_x2_s32fc_multiply_conjugate_add2_32fc(y + k, y + k, x, h + k, samples);
}

// bank runs each of the filters on its own signal. The signals, coefficients and outputs lie one after another.
static void bank(int calls, int threads, int dot, int filters, int samples, int taps,
		void *signals, void *coefficients, void *out) {
	lv_32fc_t *x = signals, *h = coefficients, *y = out;
	long stride = dot ? samples + 2 * (taps - 1) : samples; // from one signal to the next
	long outputs = samples + taps - 1;
	while (calls--) {
		if (threads == 1) { // spare the peer the cost of entering OpenMP
			for (long f = 0; f < filters; f++)
				filter(dot, samples, taps, x + f * stride, h + f * taps, y + f * outputs);
			continue;
		}
		#pragma omp parallel for num_threads(threads)
		for (long f = 0; f < filters; f++)
			filter(dot, samples, taps, x + f * stride, h + f * taps, y + f * outputs);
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

func init() {
	cases := []duel.Case{tdfirCase(64, 4096, 128), tdfirCase(20, 1024, 12)}
	for i := range cases {
		cases[i].Name = fmt.Sprintf("case=set%d", i+1)
		cases[i].Paper = true
	}
	sizes := [][3]int{ // filters, samples and taps
		{1, 16, 3}, {3, 101, 7}, {1000, 32, 4}, {8, 8192, 1}, {4, 1000, 1000},
		{4, 10, 3000}, {1, 1000003, 31}, {64, 40960, 128},
	}
	for _, s := range sizes {
		cases = append(cases, tdfirCase(s[0], s[1], s[2]))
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

// tdfirCase returns the case for a bank of complex FIR filters, each with its own signal.
func tdfirCase(filters, samples, taps int) duel.Case {
	zeros := func(cols int) tdfir.Matrix {
		return tdfir.Matrix{Rows: filters, Cols: cols, Data: duel.Aligned[complex64](filters * cols)}
	}
	random := func(cols int, seed uint64) tdfir.Matrix {
		m := zeros(cols)
		copy(duel.Floats(m.Data), duel.Random[float32](2*len(m.Data), seed))
		return m
	}
	setup := func(threads int) duel.Pair {
		x := random(samples, 1)
		h := random(taps, 2)
		// The outputs start out different, so that they agree only if both sides write them.
		ours := random(samples+taps-1, 3)
		theirs := random(samples+taps-1, 4)

		// Prepare the inputs for both of the peer's methods, untimed. Only the faster method is timed.
		padded := zeros(samples + 2*(taps-1))
		reversed := zeros(taps)
		conjugated := zeros(samples)
		for f := range filters {
			copy(padded.Row(f)[taps-1:], x.Row(f))
			copy(reversed.Row(f), h.Row(f))
			slices.Reverse(reversed.Row(f))
		}
		for i, v := range x.Data {
			conjugated.Data[i] = complex(real(v), -imag(v))
		}
		theirThreads := threads
		const leastThreadedFlops = 1e5 // below this, starting OpenMP costs more than it gives
		if filters == 1 || tdfir.Flops(filters, samples, taps) < leastThreadedFlops {
			theirThreads = 1
		}
		const byDotProducts, byScaledSums = 1, 0
		method := func(dot C.int, x, h tdfir.Matrix) func(int) {
			return func(calls int) {
				C.bank(C.int(calls), C.int(theirThreads), dot, C.int(filters), C.int(samples), C.int(taps),
					unsafe.Pointer(&x.Data[0]), unsafe.Pointer(&h.Data[0]), unsafe.Pointer(&theirs.Data[0]))
			}
		}
		return duel.Pair{
			Ours: func(calls int) {
				for range calls {
					tdfir.Convolve(ours, x, h, threads)
				}
			},
			Theirs: duel.Fastest(method(byDotProducts, padded, reversed), method(byScaledSums, conjugated, h)),
			Check: func() error {
				terms := min(samples, taps)          // the most products in one output
				typical := math.Sqrt(float64(terms)) // the typical magnitude of an output
				return duel.Agree(duel.Floats(ours.Data), duel.Floats(theirs.Data), tdfir.Tolerance(terms)*typical)
			},
		}
	}
	name := fmt.Sprintf("filters=%d/samples=%d/taps=%d", filters, samples, taps)
	return duel.Case{Name: name, Flops: tdfir.Flops(filters, samples, taps), Setup: setup}
}
