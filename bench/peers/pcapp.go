//go:build pcapp

// Kernel: covariance
// Install: r-pcapp from conda-forge
// Found by pkg-config: libR

package main

/*
#cgo CFLAGS: -O3
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

// kendall points to the C routine behind pcaPP's function cor.fk. x must be sorted, and the routine sorts y in place.
// options[0] is their length, and options[1] is 0 to ask for a covariance.
static void (*kendall)(double *x, double *y, int *options, double *result);

// load sets kendall from the shared library at path, and returns whether it could.
static int load(const char *path) {
	void *library = dlopen(path, RTLD_LAZY);
	kendall = library ? dlsym(library, "C_kendallNlogN") : NULL;
	return kendall != NULL;
}

// A sample is one of an item's values, with its index before sorting.
typedef struct { double value; long index; } sample;

// byValue compares two samples for qsort.
static int byValue(const void *a, const void *b) {
	double x = ((sample *)a)->value;
	double y = ((sample *)b)->value;
	return (x > y) - (x < y); // -1, 0 or 1
}

// matrix is cor.fk's loop in C, so that the peer does not pay for R's interpreter.
// data has n samples of each item, one item after another. The items×items covariances go to c.
// The work is repeated calls times, so that a timing pays for only one call from Go.
static void matrix(int calls, int n, int items, double *data, double *c) {
	sample *sorted = malloc(n * sizeof *sorted);
	double *x = malloc(2 * n * sizeof *x); // with room for y
	double *y = x + n;
	for (int call = 0; call < calls; call++) {
		for (long i = 0; i < items; i++) {
			for (long k = 0; k < n; k++)
				sorted[k] = (sample){data[i * n + k], k};
			qsort(sorted, n, sizeof *sorted, byValue);
			for (long j = i; j < items; j++) {
				for (long k = 0; k < n; k++) {
					x[k] = sorted[k].value;
					y[k] = data[j * n + sorted[k].index];
				}
				kendall(x, y, (int[]){n, 0}, &c[i + j * items]);
				c[j + i * items] = c[i + j * items];
			}
		}
	}
	free(sorted);
	free(x);
}
*/
import "C"

import (
	"fmt"
	"log"
	"math"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
)

func init() {
	loadPcaPP()
	cases := []duel.Case{
		// This case has the paper's samples but a quarter of its items. Every pair of items takes the same time.
		kendallCase(kendallData{items: 32, samples: 4096}).FromPaper(),
		kendallCase(kendallData{items: 32, samples: 4096, grades: 10}),
		kendallCase(kendallData{items: 4, samples: 20}),
		kendallCase(kendallData{items: 100, samples: 100}),
		kendallCase(kendallData{items: 3, samples: 200000}),
	}
	peers.Add(duel.Peer{Kernel: "covariance", Version: "cor.fk of R's package pcaPP", Cases: cases})
}

// loadPcaPP loads the package's shared library from R's home directory, or ends the program.
func loadPcaPP() {
	home, err := exec.Command("pkg-config", "--variable=rhome", "libR").Output()
	if err != nil {
		log.Fatalf("cannot find R (%v): install r-pcapp from conda-forge", err)
	}
	path := filepath.Join(strings.TrimSpace(string(home)), "library/pcaPP/libs/pcaPP.so")
	loaded := C.load(C.CString(path))
	if loaded == 0 {
		log.Fatalf("cannot load %s: install r-pcapp from conda-forge", path)
	}
}

// kendallData describes a random data set.
type kendallData struct {
	items   int // variables
	samples int // observations of each item
	grades  int // how many distinct values the data take, so that they have ties; 0 for continuous data
}

// kendallCase returns the case for Kendall's covariance. It uses one thread, since the peer cannot use more.
func kendallCase(d kendallData) duel.Case {
	setup := func(threads int) duel.Pair {
		const seed = 1
		x := duel.Matrix(d.samples, d.items, seed)
		if d.grades > 0 {
			for i, v := range x.Data {
				x.Data[i] = math.Floor(v * float64(d.grades) / 2) // v lies in [-1, 1), whose length is 2
			}
		}
		theirs := make([]float64, d.items*d.items)
		var ours gemm.Matrix
		return duel.Pair{
			Ours: duel.Repeat(func() { ours = covariance.Kendall(x, threads) }),
			Theirs: func(calls int) {
				C.matrix(C.int(calls), C.int(d.samples), C.int(d.items), (*C.double)(&x.Data[0]),
					(*C.double)(&theirs[0]))
			},
			Check: func() error { return duel.Agree(ours.Data, theirs, 0) },
		}
	}
	name := fmt.Sprintf("case=kendall/items=%d/samples=%d", d.items, d.samples)
	if d.grades > 0 {
		name += "/tied"
	}
	return duel.Case{Name: name, Threads: []int{1}, Setup: setup}
}
