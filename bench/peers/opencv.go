//go:build opencv

// Kernel: warp
// Install: libopencv 5 from conda-forge

package main

/*
#cgo pkg-config: opencv5
#cgo CXXFLAGS: -std=c++17
#cgo LDFLAGS: -Wl,--as-needed
#include <stdint.h>

const char *opencv_version();
void opencv_threads(int threads);
void opencv_warp(int calls, uint16_t *dst, uint16_t *src, int width, int height, double *m);
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/warp"
)

func init() {
	const w, h = warp.FrameWidth, warp.FrameHeight
	cases := []duel.Case{
		warpCase("frame", w, h, warp.Frame(w, h)),
		warpCase("identity", w, h, warp.Identity()),
		warpCase("quarter-turn", h, h, warp.Matrix{0, 1, 0.25, -1, 0, h - 1.25, 0, 0, 1}),
		warpCase("zoom-in", w, h, warp.Matrix{0.3, 0, 100, 0, 0.3, 100, 0, 0, 1}),
		warpCase("zoom-out", w, h, warp.Matrix{3.3, 0, 0, 0, 3.3, 0, 0, 0, 1}),
		warpCase("horizon", w, h, warp.Matrix{0.5, 2, -3000, 0, 1, -500, 0, 1e-3, -1.0005}),
	}
	cases[0].Paper = true
	sizes := [][2]int{ // width and height
		{4, 4}, {8, 8}, {33, 17}, {128, 128}, {641, 479}, {2048, 2048}, {5, 3000}, {12000, 8400},
	}
	for _, s := range sizes {
		cases = append(cases, warpCase("frame", s[0], s[1], warp.Frame(s[0], s[1])))
	}
	peers.Add(duel.Peer{
		Kernel:  "warp",
		Version: "OpenCV " + C.GoString(C.opencv_version()),
		Linger:  20 * time.Millisecond,
		Cases:   cases,
	})
}

// warpCase returns the case that applies the projective transform m to an image of random noise.
func warpCase(name string, width, height int, m warp.Matrix) duel.Case {
	plane := func() warp.Plane {
		return warp.Plane{Pix: duel.Aligned[uint16](width * height), Width: width, Height: height, Stride: width}
	}
	setup := func(threads int) duel.Pair {
		C.opencv_threads(C.int(threads))
		src := plane()
		ours := plane()
		theirs := plane()
		for i, v := range duel.Random[float32](len(src.Pix), 1) {
			src.Pix[i] = uint16(math.MaxInt16 * (1 + v)) // from [-1, 1) to the range of a pixel
		}
		return duel.Pair{
			Ours: duel.Repeat(func() { warp.Apply(ours, src, m, threads) }),
			Theirs: func(calls int) {
				C.opencv_warp(C.int(calls), (*C.uint16_t)(&theirs.Pix[0]), (*C.uint16_t)(&src.Pix[0]),
					C.int(width), C.int(height), (*C.double)(&m[0]))
			},
			Check: func() error {
				// OpenCV computes source positions in float32, so they are off by a few units in the last place.
				// In an image of noise, an error of one pixel in position can change a value from black to white.
				const white = math.MaxUint16
				const rounding = 2                                       // the error from rounding, in grey levels
				const relativeError = 0x1p-20                            // of a position: eight units in the last place
				misplaced := relativeError * float64(max(width, height)) // the error of a position, in pixels
				slack := rounding + white*misplaced
				// That slack is wide, so our result must also be within one grey level of the reference's.
				exact := plane()
				if err := warp.Reference(exact, src, m); err != nil {
					return err
				}
				return errors.Join(duel.Agree(ours.Pix, exact.Pix, 1), duel.Agree(ours.Pix, theirs.Pix, slack))
			},
		}
	}
	return duel.Case{Name: fmt.Sprintf("case=%s/%dx%d", name, width, height), Setup: setup}
}
