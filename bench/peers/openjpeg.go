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
// These structs mirror its internal structs, with padding around the few fields that the transforms read.
typedef struct { int x0, y0, x1, y1; } box;
typedef struct { box area; void *unused[22]; } resolution;
typedef struct {
	box area;
	unsigned number, count, decoded;
	resolution *resolutions;
	unsigned unused;
	void *data, *rest[16];
} component;
typedef struct {
	void *unused[8], *pool;
	box window;
	int whole;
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
	resolution r[levels + 1]; // smallest first; each level halves the size, rounding up
	for (int i = 0; i <= levels; i++)
		r[levels - i].area = (box){0, 0, (w + (1 << i) - 1) >> i, (h + (1 << i) - 1) >> i};
	coder t = {.pool = pool, .whole = 1};
	component c = {.area = {0, 0, w, h}, .count = levels + 1, .decoded = levels + 1, .resolutions = r};
	while (calls--)
		for (size_t i = 0; i < planes; i++) {
			c.data = data + i * w * h;
			if (inverse)
				(lossy ? opj_dwt_decode_real : opj_dwt_decode)(&t, &c, c.count);
			else
				(lossy ? opj_dwt_encode_real : opj_dwt_encode)(&t, &c);
		}
}
*/
import "C"

import (
	"fmt"
	"image"
	"unsafe"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/dwt"
)

func init() {
	var cases []duel.Case
	for _, s := range dwtSizes {
		for _, inverse := range []bool{false, true} {
			for _, c := range []duel.Case{dwtCase[int32](s, inverse), dwtCase[float32](s, inverse)} {
				c.Paper = s.paper
				cases = append(cases, c)
			}
		}
	}
	peers.Add(duel.Peer{Kernel: "dwt", Version: "OpenJPEG " + C.GoString(C.opj_version()), Cases: cases})
}

// A dwtSize describes one problem. OpenJPEG always works in place. Package dwt writes to a second plane, unless inPlace
// is set.
type dwtSize struct {
	width, height, planes, levels int
	inPlace, paper                bool
}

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
// if T is float32.
func dwtCase[T dwt.Sample](s dwtSize, inverse bool) duel.Case {
	direction := "forward"
	run := dwt.Forward[T]
	if inverse {
		direction = "inverse"
		run = dwt.Inverse[T]
	}
	_, lossy := any(T(0)).(float32)
	filter := "lossless"
	tolerance := 0.0
	if lossy {
		filter = "lossy"
		tolerance = 0.1 // the gain constant of OpenJPEG's inverse is accurate to only five digits
	}
	area := s.width * s.height
	plane := func(all []T, i int) dwt.Plane[T] {
		return dwt.Plane[T]{Pix: all[i*area:][:area], Stride: s.width, Rect: image.Rect(0, 0, s.width, s.height)}
	}
	setup := func(threads int) duel.Pair {
		n := area * s.planes
		input := duel.Aligned[T](n)
		ourInput := duel.Aligned[T](n)
		ours := duel.Aligned[T](n)
		theirs := duel.Aligned[T](n)
		for i, v := range duel.Random[float32](n, 1) {
			input[i] = T(128 * v) // the range of 8-bit samples once they are centred on zero
		}
		if s.inPlace {
			ours = ourInput
		}
		theirInput := input
		if lossy && inverse {
			theirInput = duel.Aligned[T](n)
			for i := range s.planes {
				halveHighBands(plane(theirInput, i), plane(input, i), s.levels)
			}
		}
		// OpenJPEG's calling thread only waits for the pool's workers. With no workers, it does the work itself.
		workers := threads
		if threads == 1 {
			workers = 0
		}
		pool := C.opj_thread_pool_create(C.int(workers))
		return duel.Pair{
			Reset: func() {
				copy(ourInput, input)
				copy(theirs, theirInput)
			},
			Ours: duel.Repeat(func() {
				for i := range s.planes {
					run(plane(ours, i), plane(ourInput, i), s.levels, threads)
				}
			}),
			Theirs: func(calls int) {
				C.transform(C.int(calls), pool, cBool(lossy), cBool(inverse), (*C.int)(unsafe.Pointer(&theirs[0])),
					C.int(s.width), C.int(s.height), C.int(s.planes), C.int(s.levels))
			},
			Check: func() error { return duel.Agree(ours, theirs, tolerance) },
			Close: func() { C.opj_thread_pool_destroy(pool) },
		}
	}
	name := fmt.Sprintf("case=%s/%s/%dx%dx%d", filter, direction, s.width, s.height, s.planes)
	if s.inPlace {
		name += "/inplace"
	}
	return duel.Case{Name: name, Setup: setup}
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
func cBool(b bool) C.int {
	if b {
		return 1
	}
	return 0
}
