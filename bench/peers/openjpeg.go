//go:build openjpeg

// Kernel: dwt
// Install: openjpeg 2.5 from conda-forge, whose library exports the transforms

package main

/*
#cgo pkg-config: libopenjp2
#include <openjpeg.h>
#include <stdlib.h>

#if OPJ_VERSION_MAJOR != 2 || OPJ_VERSION_MINOR != 5
#error "the records below have the layout of OpenJPEG 2.5"
#endif

// OpenJPEG has no public function for the wavelet transform alone, and installs no header for its internal ones.
// These structs mirror opj_tcd_resolution_t, opj_tcd_tilecomp_t and opj_tcd_t, from its tcd.h. They name only the few
// fields that the transforms read. Each field called unused has exactly the size of what it replaces, and each called
// rest is zeros that cover the struct's end.
typedef struct { int x0, y0, x1, y1; } box;
typedef struct { box area; void *unused[22]; } resolution;
typedef struct {
	box area;
	unsigned number;
	unsigned count;   // of resolutions
	unsigned decoded; // how many of them the inverse is to restore
	resolution *resolutions;
	unsigned unused;
	void *data;
	void *rest[16];
} component;
typedef struct {
	void *unused[8];
	void *pool; // of threads
	box window;
	int whole; // nonzero to decode the whole tile, and not only the window
	void *rest[8];
} coder;

void *opj_thread_pool_create(int threads);
void opj_thread_pool_destroy(void *pool);
int opj_dwt_encode(coder *, component *);
int opj_dwt_encode_real(coder *, component *);
int opj_dwt_decode(coder *, component *, unsigned count);
int opj_dwt_decode_real(coder *, component *, unsigned count);

// transform works in place on each of the planes, which follow one another in data.
static void transform(int calls, void *pool, int lossy, int inverse, int *data, int w, int h, int planes, int levels) {
	int count = levels + 1;
	resolution resolutions[count]; // smallest first
	box area = {0, 0, w, h};
	box halved = area;
	for (int i = levels; i >= 0; i--) {
		resolutions[i].area = halved;
		halved.x1 = (halved.x1 + 1) / 2;
		halved.y1 = (halved.y1 + 1) / 2;
	}
	coder tile = {.pool = pool, .whole = 1};
	component plane = {.area = area, .count = count, .decoded = count, .resolutions = resolutions};
	int (*encode)(coder *, component *) = lossy ? opj_dwt_encode_real : opj_dwt_encode;
	int (*decode)(coder *, component *, unsigned) = lossy ? opj_dwt_decode_real : opj_dwt_decode;
	while (calls--)
		for (size_t i = 0; i < planes; i++) {
			plane.data = data + i * w * h;
			if (inverse)
				decode(&tile, &plane, count);
			else
				encode(&tile, &plane);
		}
}
*/
import "C"

import (
	"fmt"
	"image"
	"unsafe"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/internal/boolean"
	"github.com/cellbench/cellbench/kernels/dwt"
)

func init() {
	var cases []duel.Case
	for _, s := range dwtSizes {
		for _, direction := range []string{"forward", "inverse"} {
			cases = append(cases, dwtCase[int32](s, direction), dwtCase[float32](s, direction))
		}
	}
	peers.Add(duel.Peer{Kernel: "dwt", Version: "OpenJPEG " + C.GoString(C.opj_version()), Cases: cases})
}

// A dwtSize describes one problem.
type dwtSize struct {
	width, height int  // of a plane, in samples
	planes        int  // colour components, which are transformed separately
	levels        int  // how many times the transform halves a plane
	inPlace       bool // package dwt overwrites its input, as OpenJPEG always does; otherwise it writes to other planes
	paper         bool // the size is the paper's
}

// dwtSizes are the paper's size, and then tiny, odd, thin and huge planes.
var dwtSizes = []dwtSize{
	{width: 3800, height: 2600, planes: 3, levels: 4, paper: true},
	{width: 3800, height: 2600, planes: 3, levels: 4, paper: true, inPlace: true},
	{width: 100, height: 3, planes: 1, levels: 1},
	{width: 240, height: 3, planes: 1, levels: 1},
	{width: 160, height: 8, planes: 1, levels: 1},
	{width: 260, height: 3, planes: 1, levels: 1},
	{width: 9, height: 1, planes: 1, levels: 2},
	{width: 30, height: 1, planes: 1, levels: 2},
	{width: 40, height: 1, planes: 1, levels: 4},
	{width: 100, height: 1, planes: 1, levels: 4},
	{width: 130, height: 1, planes: 1, levels: 4},
	{width: 1, height: 9, planes: 1, levels: 2},
	{width: 2, height: 2, planes: 1, levels: 1},
	{width: 4, height: 4, planes: 1, levels: 2},
	{width: 8, height: 8, planes: 1, levels: 2},
	{width: 33, height: 17, planes: 1, levels: 4},
	{width: 64, height: 64, planes: 1, levels: 4},
	{width: 511, height: 383, planes: 1, levels: 4},
	{width: 1024, height: 1024, planes: 1, levels: 4},
	{width: 8, height: 20000, planes: 1, levels: 3},
	{width: 1, height: 20000, planes: 1, levels: 4},
	{width: 50000, height: 9, planes: 1, levels: 3},
	{width: 50000, height: 1, planes: 1, levels: 4},
	{width: 8000, height: 5000, planes: 1, levels: 4},
}

// dwtCase returns the case for one wavelet transform: the lossless 5/3 filter if T is int32, and the lossy 9/7 filter
// if T is float32. direction is "forward" or "inverse".
func dwtCase[T dwt.Sample](s dwtSize, direction string) duel.Case {
	filter := "lossless"
	if isLossy[T]() {
		filter = "lossy"
	}
	name := fmt.Sprintf("case=%s/%s/%dx%dx%d", filter, direction, s.width, s.height, s.planes)
	if s.inPlace {
		name += "/inplace"
	}
	setup := func(threads int) duel.Pair { return dwtPair[T](s, direction, threads) }
	return duel.Case{Name: name, Paper: s.paper, Setup: setup}
}

// isLossy reports whether T is the sample of the lossy filter.
func isLossy[T dwt.Sample]() bool {
	_, isFloat := any(T(0)).(float32)
	return isFloat
}

// dwtPair makes the inputs and both sides of a case.
func dwtPair[T dwt.Sample](s dwtSize, direction string, threads int) duel.Pair {
	lossy := isLossy[T]()
	inverse := direction == "inverse"
	run := dwt.Forward[T]
	if inverse {
		run = dwt.Inverse[T]
	}
	n := s.width * s.height * s.planes
	input := duel.Aligned[T](n) // stays unchanged, so that Reset can restore each side's copy
	for i, v := range duel.Random[float32](n, 1) {
		input[i] = T(128 * v) // the range of 8-bit samples once they are centred on zero
	}
	theirInput := input
	if lossy && inverse {
		theirInput = duel.Aligned[T](n)
		for i := range s.planes {
			halveHighBands(dwtPlane(s, theirInput, i), dwtPlane(s, input, i), s.levels)
		}
	}
	ourSrc := duel.Aligned[T](n)
	ourDst := ourSrc
	if !s.inPlace {
		ourDst = duel.Aligned[T](n)
	}
	theirs := duel.Aligned[T](n)
	pool := newThreadPool(threads)
	return duel.Pair{
		Reset: func() {
			copy(ourSrc, input)
			copy(theirs, theirInput)
		},
		Ours: duel.Repeat(func() {
			for i := range s.planes {
				run(dwtPlane(s, ourDst, i), dwtPlane(s, ourSrc, i), s.levels, threads)
			}
		}),
		Theirs: func(calls int) {
			C.transform(C.int(calls), pool, cBool(lossy), cBool(inverse), (*C.int)(unsafe.Pointer(&theirs[0])),
				C.int(s.width), C.int(s.height), C.int(s.planes), C.int(s.levels))
		},
		Check: func() error {
			tolerance := 0.0
			if lossy {
				tolerance = 0.1 // the gain constant of OpenJPEG's inverse is accurate to only five digits
			}
			return duel.Agree(ourDst, theirs, tolerance)
		},
		Close: func() { C.opj_thread_pool_destroy(pool) },
	}
}

// dwtPlane returns plane i of a slice that holds planes of size s one after another.
func dwtPlane[T dwt.Sample](s dwtSize, all []T, i int) dwt.Plane[T] {
	area := s.width * s.height
	return dwt.Plane[T]{Pix: all[i*area:][:area], Stride: s.width, Rect: image.Rect(0, 0, s.width, s.height)}
}

// newThreadPool returns a pool with which OpenJPEG works on the given number of threads. The calling thread only waits
// for the pool's workers. With no workers, it does the work itself.
func newThreadPool(threads int) unsafe.Pointer {
	workers := threads
	if threads == 1 {
		workers = 0
	}
	return C.opj_thread_pool_create(C.int(workers))
}

// halveHighBands scales coefficients as OpenJPEG's 9/7 inverse expects them
// from its dequantiser: by a half for each high-pass filter.
func halveHighBands[T dwt.Sample](dst, src dwt.Plane[T], levels int) {
	divisors := [...]T{dwt.LL: 1, dwt.HL: 2, dwt.LH: 2, dwt.HH: 4}
	for _, b := range dwt.Bands(src.Rect, levels) {
		divisor := divisors[b.Orientation]
		for y := b.Rect.Min.Y; y < b.Rect.Max.Y; y++ {
			for x := b.Rect.Min.X; x < b.Rect.Max.X; x++ {
				dst.Row(y)[x] = src.Row(y)[x] / divisor
			}
		}
	}
}

// cBool returns 1 for true and 0 for false.
func cBool(b bool) C.int { return C.int(boolean.OneIf(b)) }
