package warpcell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/warp"
)

func withMatrix(text string) kernels.Options {
	return kernels.Options{Extras: map[string]string{"matrix": text}}
}

func parse(t testing.TB, keys string) kernels.Experiment {
	t.Helper()
	e, err := Kernel.Parse("warp/" + keys)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// simulate returns a problem that has been run and verified.
func simulate(t *testing.T, keys, matrix string) *problem {
	t.Helper()
	return kerneltest.Solve(t, Kernel, keys, withMatrix(matrix)).(*problem)
}

func eachVariant(t *testing.T, test func(t *testing.T, variant string)) {
	for _, variant := range Kernel.Variants {
		t.Run(variant, func(t *testing.T) {
			t.Parallel()
			test(t, "variant="+variant)
		})
	}
}

func TestConformance(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"width=1/height=1/spes=1", "width=7/height=130/spes=3",
		"width=129/height=9/spes=16", "width=300/height=232/spes=2")
}

func TestHardCases(t *testing.T) {
	cases := []struct {
		name, matrix string
		black        bool
	}{
		{name: "zoom-out by 3", matrix: "3,0.2,-40, -0.2,3,10, 0,0,1"},
		{name: "zoom-out by 90", matrix: "90,9,0.5, -9,90,20.5, 0,0,1"},
		{name: "zoom-out across", matrix: "70,0,-700.3, 0,1,0.5, 0,0,1"},
		{name: "zoom-out down", matrix: "1,0,0.25, 0,70,-700.3, 0,0,1"},
		{name: "steps beyond single precision", matrix: "1e60,0,3.5, 0,1,0, 0,0,1"},
		{name: "zoom-in", matrix: "1e-9,0,17.5, 0,1e-9,20.25, 0,0,1"},
		{name: "level horizon", matrix: "30,140,-12000, 0,60,-3000, 0,1,-60"},
		{name: "upright horizon", matrix: "140,0,-13000, 60,30,-8000, 1,0,-100"},
		{name: "slanted horizon", matrix: "150,130,-28000, 50,75,-11000, 1,1,-190.5"},
		{name: "horizon through the corner", matrix: "0,9,100, 9,0,100, 0.1,0.1,0"},
		{name: "half outside", matrix: "1,0,-140.5, 0,1,70.5, 0,0,1"},
		{name: "far outside", matrix: "1,0,1e12, 0,1,0, 0,0,1", black: true},
		{name: "just outside", matrix: "1,0,-280, 0,1,0, 0,0,1", black: true},
	}
	eachVariant(t, func(t *testing.T, variant string) {
		for _, c := range cases {
			p := simulate(t, variant+"/spes=2/width=280/height=140", c.matrix)
			black := slices.Max(p.out) == 0
			if black != c.black {
				t.Errorf("%s: black is %t", c.name, black)
			}
		}
	})
}

func TestWholePixelMovesAreExact(t *testing.T) {
	const n = 137
	moves := map[string]func(x, y int) (int, int){
		"1,0,0,0,1,0,0,0,1":                   func(x, y int) (int, int) { return x, y },
		"-3e-200,0,0,0,-3e-200,0,0,0,-3e-200": func(x, y int) (int, int) { return x, y },
		"0.1,0,0.3,0,0.1,-0.7,0,0,0.1":        func(x, y int) (int, int) { return x + 3, y - 7 },
		"-1,0,136,0,1,0,0,0,1":                func(x, y int) (int, int) { return n - 1 - x, y },
		"0,1,0,-1,0,136,0,0,1":                func(x, y int) (int, int) { return y, n - 1 - x },
		"5,0,0,0,5,0,0,0,1":                   func(x, y int) (int, int) { return 5 * x, 5 * y },
	}
	eachVariant(t, func(t *testing.T, variant string) {
		for matrix, from := range moves {
			p := simulate(t, fmt.Sprintf("%s/width=%d/height=%[2]d", variant, n), matrix)
			for i, got := range p.out {
				x, y := from(i%n, i/n)
				source := p.plane(p.in, 0)
				if got != source.At(x, y) {
					t.Fatalf("%s: column %d, row %d is not the source's %d, %d", matrix, i%n, i/n, x, y)
				}
			}
		}
	})
}

func TestLongSidesKeepTheirPrecision(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		for _, size := range []string{"/width=70001/height=1", "/width=1/height=33000"} {
			p := simulate(t, variant+size, "7,0,0,0,7,0,0,0,7")
			if !slices.Equal(p.out, p.in) {
				t.Errorf("the identity changes an image of %s", size)
			}
		}
		simulate(t, variant+"/width=70001/height=1", "-0.9993,0,70000.3, 0,1,0.1, 1e-9,0,1")
	})
}

func TestRandomTransforms(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		random := rand.New(rand.NewPCG(3, uint64(len(variant))))
		for range 25 {
			width, height := 1+random.IntN(300), 1+random.IntN(150)
			sized := func(from, to float64) float64 {
				return random.NormFloat64() * math.Pow(10, from+(to-from)*random.Float64())
			}
			m := warp.Matrix{
				sized(-1, 1.5), sized(-1, 1.5), 0,
				sized(-1, 1.5), sized(-1, 1.5), 0,
				sized(-5, -1), sized(-5, -1), 1,
			}
			// Some output pixel sees the middle of the source.
			xh, yh, w := m.Project(float64(random.IntN(width)), float64(random.IntN(height)))
			m[2], m[5] = w*float64(width)/2-xh, w*float64(height)/2-yh
			simulate(t, fmt.Sprintf("%s/spes=%d/width=%d/height=%d", variant, 1+random.IntN(4), width, height),
				fmt.Sprint(m))
		}
	})
}

func TestVerifyCatchesAWrongPixel(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		p := simulate(t, variant+"/width=40/height=40", "1,0.1,0.3, 0,1,0.6, 0,0,1")
		p.out[5*40+9] ^= 1 << 11
		err := p.Verify()
		if err == nil || !strings.Contains(err.Error(), "column 9, row 5") {
			t.Errorf("Verify gives %v", err)
		}
	})
}

func TestQuickCheckNoticesAWrongPixel(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "machine=host/width=400/height=200", kernels.Options{}).(*problem)
	if !p.bandsAgree() {
		t.Error("the right frame fails")
	}
	for _, at := range []int{0, 100*400 + 77, len(p.out) - 1} {
		p.out[at] ^= 4
		if p.Verify() == nil {
			t.Errorf("pixel %d passes, though it is out by 4", at)
		}
		p.out[at] ^= 4
	}
}

// Two runs of Apply may differ by 1, but that must not add to the 1 by which a run may miss the reference.
func TestQuickCheckAllowsNoErrorOfTwo(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "machine=host/width=400/height=200", kernels.Options{}).(*problem)
	exact := warp.NewPlane(p.width, p.height)
	if err := warp.Reference(exact, p.plane(p.in, 0), p.matrix); err != nil {
		t.Fatal(err)
	}
	// Make the first band as the quick check does, and spoil each pixel that is 1 too bright there.
	band := warp.NewPlane(bandMargin+p.width, bandRows)
	if err := warp.Apply(band, p.plane(p.in, 0), p.matrixFrom(-bandMargin, 0), 1); err != nil {
		t.Fatal(err)
	}
	for y := 1; y < bandRows; y++ { // the reference replaces row 0
		for x, v := range band.Row(y)[bandMargin:] {
			if v != exact.Row(y)[x]+1 {
				continue
			}
			p.out[y*p.width+x] = v + 1
			if p.Verify() == nil {
				t.Errorf("column %d of row %d passes, though it is out by 2", x, y)
			}
			return
		}
	}
	t.Skip("Apply equals the reference on this processor")
}

func TestNudge(t *testing.T) {
	const pixels = 100 * 100
	e := parse(t, "variant=simd/width=100/height=100")
	with, err := WrongPixels(t.Context(), e, warp.Identity(), true)
	if err != nil || with != 0 {
		t.Errorf("with the nudge, %d pixels are wrong, %v", with, err)
	}
	without, err := WrongPixels(t.Context(), e, warp.Identity(), false)
	if err != nil || without < pixels*95/100 {
		t.Errorf("without it, %d of %d pixels are wrong, %v", without, pixels, err)
	}
}

func TestTimeHasItsParts(t *testing.T) {
	const keys = "variant=simd/width=640/height=480"
	r := kerneltest.Fast(t, Kernel, keys)
	bare := kerneltest.Fast(t, Kernel, keys+"/ppe.frame_us=0")
	if math.Abs(r.Seconds-bare.Seconds-2e-3) > 1e-5 {
		t.Errorf("a frame takes %g s, and %g s without its overhead", r.Seconds, bare.Seconds)
	}
	compute, _ := r.Metric("compute-seconds")
	overhead, _ := r.Metric("overhead-seconds")
	transfer, err := TransferSeconds(t.Context(), r.Experiment)
	rest := r.Seconds - overhead
	if err != nil || rest <= max(compute, transfer) || rest >= compute+transfer {
		t.Errorf("%g s of computation and %g s of transfer overlap in %g s, %v", compute, transfer, rest, err)
	}
}

func TestRefusals(t *testing.T) {
	for matrix, want := range map[string]string{
		"1,2,3,2,4,6,0,0,1":     "singular",
		"0,0,0,0,0,0,0,0,0":     "singular",
		"1,0,0,0,NaN,0,0,0,1":   "finite",
		"1,0,0,0,1,-inf,0,0,1":  "finite",
		"1,0,0,0,1,1e999,0,0,1": "finite",
		"1,0,0,0,one,0,0,0,1":   `"one"`,
		"1,0,0,0,1,0":           "6 numbers",
		"":                      "0 numbers",
	} {
		kerneltest.Refuses(t, Kernel, "width=8/height=8", withMatrix(matrix), want)
		kerneltest.Refuses(t, Kernel, "machine=host", withMatrix(matrix), want)
	}
	kerneltest.Refuses(t, Kernel, "width=100000/height=100000", kernels.Options{}, "smaller image")
	kerneltest.Refuses(t, Kernel, "width=8/height=8", kernels.Options{Out: "out.bmp"}, ".npy")
}

func FuzzMatrix(f *testing.F) {
	f.Add("1,0,0,0,1,0,0,0,1")
	f.Add("[[3 1e9 -4]; [0.5 1e-30 2]; [1 -1 3]]")
	f.Add("1e308,-1e308,5, 1e300,1,0, 1e-300,1,-7")
	f.Fuzz(func(t *testing.T, matrix string) {
		if _, err := parseMatrix(matrix); err == nil {
			simulate(t, "variant=tuned/spes=1/width=40/height=24", matrix)
		}
	})
}
