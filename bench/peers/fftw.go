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

// fftwEffort returns the planner's flag, having set its time limit. A patient
// search that runs out of time keeps its best plan so far, but for a large size
// that would be an unmeasured guess.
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
	register(duel.Peer{Kernel: "fft", Version: C.GoString(C.fftwVersion()), Cases: cases})
}

// fftCase is one out-of-place transform. FFTW leaves its inverse unscaled, and
// is not charged for the division.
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
		// FFTW keeps its pointers, so both sides use its memory.
		const lineBytes, linePoints = 64, 8 // of a cache line
		room := C.size_t(n + linePoints)
		memory := [...]*C.fftwf_complex{C.fftwf_alloc_complex(room), C.fftwf_alloc_complex(room)}
		aligned := func(p *C.fftwf_complex) []complex64 {
			start := unsafe.Pointer(p)
			toLine := -uintptr(start) % lineBytes
			return unsafe.Slice((*complex64)(unsafe.Add(start, toLine)), n)
		}
		pointer := func(x []complex64) *C.fftwf_complex { return (*C.fftwf_complex)(unsafe.Pointer(&x[0])) }
		src, dst := aligned(memory[0]), aligned(memory[1])
		C.fftwf_plan_with_nthreads(C.int(threads))
		peer := C.fftwf_plan_dft_1d(C.int(n), pointer(src), pointer(dst), sign, fftwEffort(n))
		copy(duel.Floats(src), duel.Random[float32](2*n, 1)) // planning overwrites it

		return duel.Pair{
			Ours: func(calls int) {
				for range calls {
					_ = transform(plan, dst, src) // Check reports the error
				}
			},
			Theirs: func(calls int) { C.fftwExecute(C.int(calls), peer) },
			Check: func() error {
				ours := make([]complex64, n)
				theirs := duel.Floats(dst)
				if err := transform(plan, ours, src); err != nil {
					return err
				}
				for i := range theirs {
					theirs[i] *= scale
				}
				typical := math.Sqrt(float64(n)) * float64(scale) // an output's size
				const tolerance = 2e-6                            // relative to that
				return duel.Agree(duel.Floats(ours), theirs, tolerance*typical)
			},
			Close: func() {
				C.fftwf_destroy_plan(peer)
				for _, p := range memory {
					C.fftwf_free(unsafe.Pointer(p))
				}
			},
		}
	}
	c := duel.Case{Name: fmt.Sprintf("case=%s/n=%d", direction, n), Flops: fft.Flops(n), Setup: setup}
	const leastThreaded = 1 << 15 // points; below this, a second thread only slows FFTW, and we start none
	if n < leastThreaded {
		c.Threads = []int{1}
	}
	return c
}
