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

// OpenJPEG has no public call for the transform alone, and installs no header
// for its own. These records place the few fields that the transforms read.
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
	resolution r[levels + 1];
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
	for i, s := range []dwtSize{
		{3800, 2600, 3, 4, false}, {3800, 2600, 3, 4, true},
		{100, 3, 1, 1, false}, {240, 3, 1, 1, false}, {160, 8, 1, 1, false}, {260, 3, 1, 1, false},
		{9, 1, 1, 2, false}, {30, 1, 1, 2, false}, {40, 1, 1, 4, false}, {100, 1, 1, 4, false},
		{130, 1, 1, 4, false}, {1, 9, 1, 2, false}, {2, 2, 1, 1, false}, {4, 4, 1, 2, false},
		{8, 8, 1, 2, false}, {33, 17, 1, 4, false}, {64, 64, 1, 4, false},
		{511, 383, 1, 4, false}, {1024, 1024, 1, 4, false},
		{8, 20000, 1, 3, false}, {1, 20000, 1, 4, false}, {50000, 9, 1, 3, false},
		{50000, 1, 1, 4, false}, {8000, 5000, 1, 4, false},
	} {
		for _, inverse := range []bool{false, true} {
			for _, c := range []duel.Case{dwtCase[int32](s, inverse), dwtCase[float32](s, inverse)} {
				c.Paper = i < 2 // the first line of sizes
				cases = append(cases, c)
			}
		}
	}
	register(duel.Peer{Kernel: "dwt", Version: "OpenJPEG " + C.GoString(C.opj_version()), Cases: cases})
}

// A dwtSize is one problem. OpenJPEG always works in place, and we write to a second plane unless inPlace is set.
type dwtSize struct {
	width, height, planes, levels int
	inPlace                       bool
}

func dwtCase[T dwt.Sample](s dwtSize, inverse bool) duel.Case {
	_, lossy := any(T(0)).(float32)
	filter := "lossless"
	direction := "forward"
	run := dwt.Forward[T]
	tolerance := 0.0
	if inverse {
		direction = "inverse"
		run = dwt.Inverse[T]
	}
	if lossy {
		filter = "lossy"
		tolerance = 0.1 // OpenJPEG's inverse has its gain to only five digits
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
			input[i] = T(128 * v)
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
		workers := threads // the caller only waits for them, and does the work itself if there are none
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
				C.transform(C.int(calls), pool, truth(lossy), truth(inverse), (*C.int)(unsafe.Pointer(&theirs[0])),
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

func truth(b bool) C.int {
	if b {
		return 1
	}
	return 0
}
