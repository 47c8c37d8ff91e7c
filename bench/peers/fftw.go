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

func init() {
	C.fftwf_init_threads()
	var cases []duel.Case
	paperSizes := []int{1024, 2048, 4096, 8192, 16384}
	for _, n := range paperSizes {
		cases = append(cases, fftCase("forward", n).FromPaper())
	}
	otherSizes := []int{ // powers of two, and sizes with factors of 3 and 5
		2, 4, 8, 15, 16, 32, 45, 60, 64, 81, 100, 128, 243, 256, 360, 512, 625, 1000, 1500, 2187, 3125, 6000, 10000,
		1 << 15, 48000, 1 << 16, 163840, 1 << 18, 1e6, 1 << 20,
	}
	for _, n := range otherSizes {
		cases = append(cases, fftCase("forward", n))
	}
	cases = append(cases, fftCase("inverse", 1000), fftCase("inverse", 1024))
	peers.Add(duel.Peer{Kernel: "fft", Version: C.GoString(C.fftwVersion()), Cases: cases})
}

// fftCase returns the case for one out-of-place transform of n points. direction is "forward" or "inverse".
func fftCase(direction string, n int) duel.Case {
	c := duel.Case{
		Name:  fmt.Sprintf("case=%s/n=%d", direction, n),
		Flops: fft.Flops(n),
		Setup: func(threads int) duel.Pair { return fftPair(direction, n, threads) },
	}
	// With fewer points than this, package fft uses one thread however many it is offered; see fft.Plan.
	const leastThreaded = 1 << 15
	if n < leastThreaded {
		c.Threads = []int{1}
	}
	return c
}

// fftPair plans both sides of a case. FFTW does not divide its inverse by n, so Check does that, outside the timing.
func fftPair(direction string, n, threads int) duel.Pair {
	ourPlan, err := fft.NewPlan(n, threads)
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
	theirPlan := fftwPlan(dst, src, sign, threads)
	duel.RandomComplex(src, 1) // after planning, which overwrites src

	return duel.Pair{
		Ours: func(calls int) {
			for range calls {
				_ = transform(ourPlan, dst, src) // Check reports the error
			}
		},
		Theirs: func(calls int) { C.fftwExecute(C.int(calls), theirPlan) },
		Check: func() error {
			ours := make([]complex64, n)
			if err := transform(ourPlan, ours, src); err != nil {
				return err
			}
			theirs := duel.Floats(dst) // both sides write dst, and the peer ran last
			for i := range theirs {
				theirs[i] *= scale
			}
			typical := math.Sqrt(float64(n)) * float64(scale) // the typical magnitude of an output
			const tolerance = 2e-6                            // relative to typical: about 17 times float32's epsilon
			return duel.Agree(duel.Floats(ours), theirs, tolerance*typical)
		},
		Close: func() {
			C.fftwf_destroy_plan(theirPlan)
			freeSrc()
			freeDst()
		},
	}
}

// fftwPlan has FFTW plan the transform of src to dst, which overwrites both. sign is FFTW_FORWARD or FFTW_BACKWARD.
//
// Small sizes get FFTW_PATIENT with a time limit. Large sizes get FFTW_MEASURE with no limit, because a patient search
// could run out of time before it had measured any plan. The limit and the boundary are choices, which trade the
// quality of FFTW's plans against the length of a run.
func fftwPlan(dst, src []complex64, sign C.int, threads int) C.fftwf_plan {
	const (
		largestPatient = 1 << 15 // points
		patientSeconds = 6
	)
	effort := C.uint(C.FFTW_PATIENT)
	seconds := C.double(patientSeconds)
	if len(src) > largestPatient {
		effort = C.FFTW_MEASURE
		seconds = C.FFTW_NO_TIMELIMIT
	}
	C.fftwf_set_timelimit(seconds)
	C.fftwf_plan_with_nthreads(C.int(threads))
	in := (*C.fftwf_complex)(unsafe.Pointer(&src[0]))
	out := (*C.fftwf_complex)(unsafe.Pointer(&dst[0]))
	return C.fftwf_plan_dft_1d(C.int(len(src)), in, out, sign, effort)
}

// fftwArray returns n points in C memory that start on a cache line, and a function that frees them.
func fftwArray(n int) (points []complex64, free func()) {
	const pointBytes = 8
	const spare = duel.LineBytes / pointBytes // points that may be skipped to reach a line
	memory := unsafe.Pointer(C.fftwf_alloc_complex(C.size_t(n + spare)))
	first := unsafe.Add(memory, duel.BytesToLine(memory))
	points = unsafe.Slice((*complex64)(first), n)
	return points, func() { C.fftwf_free(memory) }
}
