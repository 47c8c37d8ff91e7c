//go:build syrk

// Kernel: covariance
// Install: libopenblas-dev from Debian, or openblas from conda-forge

package main

/*
#cgo pkg-config: openblas
#cgo CFLAGS: -O3 -march=native -fopenmp-simd
#include <cblas.h>
#include <stdlib.h>

// pearson computes a covariance matrix as NumPy does: it centres a copy of x, and passes the copy to dsyrk.
// Like covariance.Pearson, it allocates its result. It frees c, the previous result, and returns the new one.
static double *pearson(int calls, long samples, long items, double *x, double *c) {
	while (calls--) {
		free(c);
		c = malloc(items * items * sizeof *c);
		double *centred = malloc(samples * items * sizeof *x);
		for (long j = 0; j < items; j++) {
			double *from = x + j * samples;
			double *to = centred + j * samples;
			double sum = 0;
			#pragma omp simd reduction(+:sum)
			for (long k = 0; k < samples; k++)
				sum += from[k];
			for (long k = 0; k < samples; k++)
				to[k] = from[k] - sum / samples;
		}
		// dsyrk sets c to alpha times the product of centred's transpose and centred, plus beta times c.
		const double alpha = 1.0 / (samples - 1), beta = 0;
		cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, items, samples, alpha, centred, samples, beta, c, items);
		// dsyrk fills only the upper triangle, so mirror it.
		for (long j = 0; j < items; j++)
			for (long i = 0; i < j; i++)
				c[j + i * items] = c[i + j * items];
		free(centred);
	}
	return c;
}
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
)

func init() {
	cases := []duel.Case{
		pearsonCase(pearsonSize{items: 1024, samples: 8192}).FromPaper(),
		pearsonCase(pearsonSize{items: 4, samples: 20}),
		pearsonCase(pearsonSize{items: 30, samples: 200}),
		pearsonCase(pearsonSize{items: 200, samples: 1000}),
		pearsonCase(pearsonSize{items: 8, samples: 500000}),
		pearsonCase(pearsonSize{items: 2000, samples: 50}),
	}
	peers.Add(duel.Peer{
		Kernel:  "covariance",
		Version: "dsyrk of " + C.GoString(C.openblas_get_config()),
		Linger:  openblasLinger,
		Cases:   cases,
	})
}

// A pearsonSize is the size of a data set.
type pearsonSize struct {
	items   int // variables
	samples int // observations of each item
}

// pearsonCase returns the case for the items×items covariance matrix of random data.
func pearsonCase(size pearsonSize) duel.Case {
	items, samples := size.items, size.samples
	setup := func(threads int) duel.Pair {
		C.openblas_set_num_threads(C.int(threads))
		const seed = 1
		x := duel.Matrix(samples, items, seed)
		var theirs *C.double // the peer's latest result, in C memory
		var ours gemm.Matrix
		return duel.Pair{
			Ours: duel.Repeat(func() { ours = covariance.Pearson(x, threads) }),
			Theirs: func(calls int) {
				theirs = C.pearson(C.int(calls), C.long(samples), C.long(items), (*C.double)(&x.Data[0]), theirs)
			},
			Check: func() error {
				const tolerance = 1e-12 // absolute, since no covariance of these data is much above 1
				theirData := unsafe.Slice((*float64)(theirs), items*items)
				return duel.Agree(ours.Data, theirData, tolerance)
			},
			Close: func() { C.free(unsafe.Pointer(theirs)) },
		}
	}
	return duel.Case{
		Name:  fmt.Sprintf("case=pearson/items=%d/samples=%d", items, samples),
		Flops: float64(items * (items + 1) * samples), // a multiply and an add per sample, for one triangle
		Setup: setup,
	}
}
