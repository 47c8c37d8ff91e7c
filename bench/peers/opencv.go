//go:build opencv

// Kernel: warp
// Install: libopencv 5 from conda-forge

package main

/*
#cgo pkg-config: opencv5
#cgo CXXFLAGS: -std=c++17
#cgo LDFLAGS: -Wl,--as-needed
#include <stdint.h>

// These are in opencv.cpp.
const char *opencv_version();
void opencv_threads(int threads);
void opencv_warp(int calls, uint16_t *dst, uint16_t *src, int width, int height, double *m);
*/
import "C"

import (
	"errors"
	"fmt"
	"image"
	"math"
	"time"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/warp"
)

func init() {
	const w, h = warp.FrameWidth, warp.FrameHeight
	frame := image.Pt(w, h)
	square := image.Pt(h, h)
	// Each matrix maps an output pixel to its place in the source; see warp.Matrix.
	quarterTurn := warp.Matrix{ // a quarter of a pixel off the grid, so that every pixel is interpolated
		0, 1, 0.25,
		-1, 0, h - 1.25,
		0, 0, 1,
	}
	zoomIn := warp.Matrix{
		0.3, 0, 100,
		0, 0.3, 100,
		0, 0, 1,
	}
	zoomOut := warp.Matrix{
		3.3, 0, 0,
		0, 3.3, 0,
		0, 0, 1,
	}
	horizon := warp.Matrix{ // the divisor passes through zero between rows 1000 and 1001
		0.5, 2, -3000,
		0, 1, -500,
		0, 1e-3, -1.0005,
	}
	cases := []duel.Case{
		warpCase("frame", frame, warp.Frame(w, h)).FromPaper(),
		warpCase("identity", frame, warp.Identity()),
		warpCase("quarter-turn", square, quarterTurn),
		warpCase("zoom-in", frame, zoomIn),
		warpCase("zoom-out", frame, zoomOut),
		warpCase("horizon", frame, horizon),
	}
	sizes := []image.Point{
		{X: 4, Y: 4}, {X: 8, Y: 8}, {X: 33, Y: 17}, {X: 128, Y: 128}, {X: 641, Y: 479},
		{X: 2048, Y: 2048}, {X: 5, Y: 3000}, {X: 12000, Y: 8400},
	}
	for _, size := range sizes {
		cases = append(cases, warpCase("frame", size, warp.Frame(size.X, size.Y)))
	}
	peers.Add(duel.Peer{
		Kernel:  "warp",
		Version: "OpenCV " + C.GoString(C.opencv_version()),
		Linger:  20 * time.Millisecond,
		Cases:   cases,
	})
}

// warpCase returns the case that applies the projective transform m to an image of random noise.
func warpCase(name string, size image.Point, m warp.Matrix) duel.Case {
	width, height := size.X, size.Y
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
				// The tolerance for OpenCV is wide, so our result must also be close to the reference's.
				const referenceTolerance = 1 // grey level
				reference := plane()
				if err := warp.Reference(reference, src, m); err != nil {
					return err
				}
				return errors.Join(
					duel.Agree(ours.Pix, reference.Pix, referenceTolerance),
					duel.Agree(ours.Pix, theirs.Pix, opencvTolerance(size)))
			},
		}
	}
	return duel.Case{Name: fmt.Sprintf("case=%s/%dx%d", name, width, height), Setup: setup}
}

// opencvTolerance returns how many grey levels OpenCV may be off in an image of noise of the given size. OpenCV
// computes source positions in float32, so they are off by a few units in the last place. In noise, an error of one
// pixel in position can change a value from black to white.
func opencvTolerance(size image.Point) float64 {
	const (
		white         = math.MaxUint16
		rounding      = 2       // the error from rounding, in grey levels
		relativeError = 0x1p-20 // of a position: eight units in the last place
	)
	positionError := relativeError * float64(max(size.X, size.Y)) // in pixels
	return rounding + white*positionError
}
