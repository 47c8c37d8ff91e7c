//go:build fftw

// Kernel: fft
// Install: libfftw3-dev from Debian, or fftw from conda-forge

package main

/*
#cgo pkg-config: fftw3f
#cgo LDFLAGS: -lfftw3f_threads
#include <fftw3.h>

static const char *fftwVersion(void) { return fftwf_version; }

static void fftwExecute(int calls, fftwf_plan plan) {
	while (calls--)
		fftwf_execute(plan);
}
*/
import "C"

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/fft"
)

// fftwEffort sets the time limit of FFTW's planner for a transform of n points, and returns the planner flag to use.
// Small sizes get FFTW_PATIENT with a time limit. Large sizes get FFTW_MEASURE with no limit, because a patient search
// could run out of time before it had measured any plan.
func fftwEffort(n int) C.uint {
	const largestPatient = 1 << 15 // points
	if n > largestPatient {
		C.fftwf_set_timelimit(C.FFTW_NO_TIMELIMIT)
		return C.FFTW_MEASURE
	}
	C.fftwf_set_timelimit(6) // seconds
	return C.FFTW_PATIENT
}

func init() {
	C.fftwf_init_threads()
	var cases []duel.Case
	for n := 1024; n <= 16384; n *= 2 {
		c := fftCase("forward", n)
		c.Paper = true
		cases = append(cases, c)
	}
	sizes := []int{
		2, 4, 8, 15, 16, 32, 45, 60, 64, 81, 100, 128, 243, 256, 360, 512, 625, 1000, 1500, 2187, 3125, 6000, 10000,
		1 << 15, 48000, 1 << 16, 163840, 1 << 18, 1e6, 1 << 20,
	}
	for _, n := range sizes {
		cases = append(cases, fftCase("forward", n))
	}
	cases = append(cases, fftCase("inverse", 1000), fftCase("inverse", 1024))
	peers.Add(duel.Peer{Kernel: "fft", Version: C.GoString(C.fftwVersion()), Cases: cases})
}

// fftwArray returns n points in C memory that start on a cache line, and a function that frees them.
func fftwArray(n int) (points []complex64, free func()) {
	const (
		lineBytes  = 64
		pointBytes = 8
	)
	start := unsafe.Pointer(C.fftwf_alloc_complex(C.size_t(n + lineBytes/pointBytes)))
	toLine := -uintptr(start) % lineBytes // bytes from start to the next line
	points = unsafe.Slice((*complex64)(unsafe.Add(start, toLine)), n)
	return points, func() { C.fftwf_free(start) }
}

// fftCase returns the case for one out-of-place transform of n points. FFTW does not divide its inverse by n, so Check
// does that division, outside the timing.
func fftCase(direction string, n int) duel.Case {
	setup := func(threads int) duel.Pair {
		plan, err := fft.NewPlan(n, threads)
		if err != nil {
			panic(err)
		}
		transform := (*fft.Plan).Forward
		sign := C.int(C.FFTW_FORWARD)
		scale := float32(1)
		if direction == "inverse" {
			transform = (*fft.Plan).Inverse
			sign = C.FFTW_BACKWARD
			scale = 1 / float32(n)
		}
		// FFTW's plan keeps pointers to its arrays, which cgo forbids for Go memory. Both sides use FFTW's arrays.
		src, freeSrc := fftwArray(n)
		dst, freeDst := fftwArray(n)
		pointer := func(x []complex64) *C.fftwf_complex { return (*C.fftwf_complex)(unsafe.Pointer(&x[0])) }
		C.fftwf_plan_with_nthreads(C.int(threads))
		peer := C.fftwf_plan_dft_1d(C.int(n), pointer(src), pointer(dst), sign, fftwEffort(n))
		copy(duel.Floats(src), duel.Random[float32](2*n, 1)) // after planning, which overwrites src

		return duel.Pair{
			Ours: func(calls int) {
				for range calls {
					_ = transform(plan, dst, src) // Check reports the error
				}
			},
			Theirs: func(calls int) { C.fftwExecute(C.int(calls), peer) },
			Check: func() error {
				ours := make([]complex64, n)
				theirs := duel.Floats(dst) // both sides write dst, and the peer ran last
				if err := transform(plan, ours, src); err != nil {
					return err
				}
				for i := range theirs {
					theirs[i] *= scale
				}
				typical := math.Sqrt(float64(n)) * float64(scale) // the typical magnitude of an output
				const tolerance = 2e-6                            // relative to typical
				return duel.Agree(duel.Floats(ours), theirs, tolerance*typical)
			},
			Close: func() {
				C.fftwf_destroy_plan(peer)
				freeSrc()
				freeDst()
			},
		}
	}
	c := duel.Case{Name: fmt.Sprintf("case=%s/n=%d", direction, n), Flops: fft.Flops(n), Setup: setup}
	// With fewer points than this, a second thread only slows FFTW, and package fft does not start one.
	const leastThreaded = 1 << 15
	if n < leastThreaded {
		c.Threads = []int{1}
	}
	return c
}
