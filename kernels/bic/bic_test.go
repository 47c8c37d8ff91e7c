package bic

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/testenv"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// noise returns random faces of 8 x 8 pixels around a level, four to a person.
func noise(n int, level float32) (Faces, List) {
	rng := rand.New(rand.NewPCG(1, 1))
	faces, names := make(Faces, n), make([]string, n)
	for i := range faces {
		names[i] = fmt.Sprint(i, sfiExt)
		faces[i] = Face{Name: names[i], Width: 8, Height: 8, Pixels: make([]float32, 64)}
		for p := range faces[i].Pixels {
			faces[i].Pixels[p] = level + float32(rng.NormFloat64())/float32(1+p)
		}
	}
	return faces, slices.Collect(slices.Chunk(names, 4))
}

// train returns the tuned engine's model of some faces, from n pairs of each kind.
func train(t testing.TB, faces Faces, list List, n int) Model {
	const cutoff = 40 // percent
	pairs := ok(DrawPairs(list, n, 1))
	return ok(Engine{}.Train(t.Context(), faces, pairs, cutoff))
}

func TestTunedEqualsThesis(t *testing.T) {
	for _, c := range []struct {
		name     string
		images   int
		level    float32
		zeroMean bool
	}{
		{"one panel", 24, 0, false},
		{"four panels", 3*panelImages + 1, 0, false},
		{"far from the origin", 24, 1000, false},
		{"no mean to hide behind", 24, 0, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			faces, list := noise(c.images, c.level)
			pairs := ok(DrawPairs(list, 12, 1))
			tuned := ok(Engine{}.Train(t.Context(), faces, pairs, 40))
			thesis := ok(Engine{Thesis: true}.Train(t.Context(), faces, pairs, 40))
			if c.zeroMean {
				for _, m := range []Model{tuned, thesis} {
					clear(m.Intra.Mean)
					clear(m.Extra.Mean)
				}
			}
			// The last faces copy the first: exactly, then ever less nearly.
			for k, nudge := range []float32{0, 1e-7, 1e-5, 1e-3, 1e-2, 1e-1} {
				twin := faces[len(faces)-1-k].Pixels
				copy(twin, faces[0].Pixels)
				twin[k] *= 1 + nudge
			}
			projectionsAgree(t, tuned, thesis, faces)
		})
	}
}

func projectionsAgree(t *testing.T, tuned, thesis Model, faces Faces) {
	t.Helper()
	got := ok(Engine{}.Project(t.Context(), tuned, faces))
	want := ok(Engine{Thesis: true}.Project(t.Context(), thesis, faces))
	wanted := slices.Concat(want.ML.Data, want.MAP.Data)
	for i, v := range slices.Concat(got.ML.Data, got.MAP.Data) {
		if !(relative(v, wanted[i]) <= 1e-9) {
			t.Fatalf("distance %d is %v, want %v", i, v, wanted[i])
		}
	}
}

func TestScoreByHand(t *testing.T) {
	// d = (3, 5) - (1, 1), so L = 2²/8 + 4²/mean(3, 1).
	basis := gemm.Matrix{Rows: 2, Cols: 1, Stride: 2, Data: []float64{1, 0}}
	s := Subspace{Mean: []float64{1, 1}, Values: []float64{8, 3, 1}, Basis: basis}
	faces := Faces{{"a", 2, 1, []float32{1, 0}}, {"b", 2, 1, []float32{4, 5}}}
	for _, e := range []Engine{{}, {Thesis: true}} {
		d := ok(e.Project(t.Context(), Model{s, s}, faces))
		want := []float64{0.625, 8.5, 8.5, 0.625}
		if !slices.Equal(d.ML.Data, want) || d.MAP.At(0, 1) != 17 {
			t.Errorf("%+v: got %v and %v", e, d.ML.Data, d.MAP.Data)
		}
	}
}

// tally is a Multiplier that counts products by shape, and fails after a limit.
type tally struct {
	counts map[string]int
	left   int // the products that may yet succeed
}

var errTally = errors.New("no products left")

func (*tally) Begin(Workload) {}

func (t *tally) Multiply(products ...Product) error {
	for _, p := range products {
		op := ""
		if p.Transposed {
			op = "ᵀ"
		}
		shape := fmt.Sprintf("%dx%d%s %dx%d", p.A.Rows, p.A.Cols, op, p.B.Rows, p.B.Cols)
		t.counts[shape]++
		t.left--
		if t.left < 0 {
			return errTally
		}
	}
	return Host{Plain: true}.Multiply(products...)
}

func TestSequenceOfProducts(t *testing.T) {
	faces, list := noise(20, 0)
	for thesis, want := range map[bool]map[string]int{
		true: {"64x10ᵀ 64x10": 4, "64x10 10x10": 2, "64x5ᵀ 64x1": 20 * 21},
		false: {
			"64x10ᵀ 64x10": 2, "64x10 10x5": 2, "64x6ᵀ 64x1": 2,
			"64x5ᵀ 64x1": 2, "64x12ᵀ 64x20": 1, "64x20ᵀ 64x20": 1,
		},
	} {
		run := func(limit int) (map[string]int, error) {
			mul := &tally{counts: map[string]int{}, left: limit}
			e := Engine{Multiplier: mul, Thesis: thesis}
			m, err := e.Train(t.Context(), faces, ok(DrawPairs(list, 10, 1)), DefaultCutoff)
			if err == nil {
				_, err = e.Project(t.Context(), m, faces)
			}
			return mul.counts, err
		}
		got := ok(run(1000))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("thesis %v: got %v, want %v", thesis, got, want)
		}
		for limit := range 10 {
			if _, err := run(limit); err != errTally {
				t.Errorf("thesis %v: product %d failed, and the result is %v", thesis, limit, err)
			}
		}
	}
}

func TestDrawPairs(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		sizes := append(rapid.SliceOfN(rapid.IntRange(1, 4), 1, 5).Draw(t, "sizes"), 3)
		list := make(List, len(sizes))
		var intra, total int
		for p, n := range sizes {
			for i := range n {
				list[p] = append(list[p], fmt.Sprint(p, i))
			}
			intra += n * (n - 1)
			total += n
		}
		extra := total*(total-1) - intra
		all := min(intra, extra) // the most pairs of each kind that can be drawn
		seed := rapid.Uint64().Draw(t, "seed")
		pairs := ok(DrawPairs(list, all, seed))
		seen := map[Pair]bool{}
		for i, p := range slices.Concat(pairs.Intra, pairs.Extra) {
			samePerson := p[0][0] == p[1][0] // a name starts with its person's digit
			isIntra := i < all
			if seen[p] || p[0] == p[1] || samePerson != isIntra {
				t.Fatalf("pair %d is %v", i, p)
			}
			seen[p] = true
		}
		_, err := DrawPairs(list, all+1, seed)
		repeats := reflect.DeepEqual(pairs, ok(DrawPairs(list, all, seed)))
		if err == nil || len(seen) != 2*all || !repeats {
			t.Fatalf("drew %v, then %v", pairs, err)
		}
	})
}

func TestNormalise(t *testing.T) {
	shot := Studio{People: 2, Shots: 2}.pose(0)
	portrait, eyes := shot.draw(), shot.eyes()
	face := ok(Normalise(portrait, portraitSize, eyes))
	var sum, squares float64
	for _, v := range face.Pixels {
		sum += float64(v)
		squares += float64(v * v)
	}
	const inMask = 17244 // pixels
	isMasked := len(mask()) == inMask && face.Pixels[0] == 0
	if !isMasked || math.Abs(sum) > 1e-3 || relative(squares, inMask) > 1e-6 {
		t.Errorf("%d pixels sum to %v, and their squares to %v", len(mask()), sum, squares)
	}
	swapped := ok(Normalise(portrait, portraitSize, Eyes{eyes[1], eyes[0]}))
	if !reflect.DeepEqual(swapped, face) {
		t.Error("the order of the eyes matters")
	}
	testenv.Check(t, func(t *rapid.T) {
		place := rapid.Float64Range(0, 500)
		eyes := Eyes{{place.Draw(t, "x1"), place.Draw(t, "y1")}, {501, place.Draw(t, "y2")}}
		for i, x := range []int{leftEyeX, rightEyeX} {
			p := alignment(eyes).apply(x, eyeY)
			distance := math.Hypot(p.X-eyes[i].X, p.Y-eyes[i].Y)
			if !(distance < 1e-9) {
				t.Fatalf("eye %d comes from %v", i, p)
			}
		}
	})
}

func TestIdentify(t *testing.T) {
	rows := map[string][]float64{"a1": {2, 1, 3}, "b1": {5, 4, 5}, "b2": {7, 0, 6}, "z1": {1, 2, 3}}
	source := func([]string) func(string) ([]float64, error) {
		return func(probe string) ([]float64, error) { return rows[probe], nil }
	}
	q := Query{
		Probes:  []string{"a1", "b1", "b2", "z1"},
		Gallery: []string{"a2", "b2", "b3"},
		People:  List{{"a1", "a2"}, {"b1", "b2", "b3"}, {"z1"}},
		Top:     2,
	}
	want := Identification{Scored: 3, Curve: []float64{2.0 / 3, 1, 1}, Rankings: []Ranking{
		{"a1", []Match{{"b2", 1, false}, {"a2", 2, true}}, 2},
		{"b1", []Match{{"b2", 4, true}, {"a2", 5, false}}, 1},
		{"b2", []Match{{"b3", 6, true}, {"a2", 7, false}}, 1},
		{"z1", []Match{{"a2", 1, false}, {"b2", 2, false}}, 0},
	}}
	got := ok(Identify(t.Context(), source, q))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	q.People = nil
	got = ok(Identify(t.Context(), source, q))
	if got.Scored != 0 || len(got.Curve) != 0 {
		t.Errorf("scored strangers: %+v", got)
	}
}

// second returns the error of a call with two results.
func second[T any](_ T, err error) error { return err }

func TestRefusals(t *testing.T) {
	ctx := t.Context()
	var e Engine
	faces, list := noise(20, 0)
	pairs := ok(DrawPairs(list, 40, 1))
	model := ok(e.Train(ctx, faces, pairs, 20))
	odd := Face{Name: "odd", Width: 1, Height: 2, Pixels: []float32{1, 2}}
	size := image.Pt(400, 400)
	flat := slices.Repeat([]uint16{9}, size.X*size.Y)
	strangers := Query{Probes: []string{"p"}, Gallery: []string{"g"}, People: list, Top: 1}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	oneValue := model
	oneValue.Extra.Values = []float64{1}
	for want, err := range map[string]error{
		"only 1 eigenvalues":   second(e.Project(ctx, oneValue, faces)),
		"several people":       second(DrawPairs(list[:1], 3, 1)),
		"give 60 differences":  second(DrawPairs(list, 100, 1)),
		"span 15 directions":   second(e.Train(ctx, faces, pairs, 60)),
		"keeps none":           second(e.Train(ctx, faces, pairs, 1)),
		"the cutoff is NaN":    second(e.Train(ctx, faces, pairs, math.NaN())),
		"not among the images": second(e.Train(ctx, faces[:3], pairs, 20)),
		"0 extrapersonal":      second(e.Train(ctx, faces, Pairs{Intra: pairs.Intra}, 20)),
		"odd is 1 x 2, but":    second(e.Project(ctx, model, append(faces, odd))),
		"images of 64 pixels":  second(e.Project(ctx, model, Faces{odd})),
		"context canceled":     second(e.Project(cancelled, model, faces)),
		"flat grey":            second(Normalise(flat, size, Eyes{{180, 200}, {220, 203}})),
		"within a pixel":       second(Normalise(flat, size, Eyes{{0.3, 0.4}, {0.7, 0.4}})),
		"list of people":       second(Identify(ctx, nil, strangers)),
		"cannot draw":          second(Studio{People: 1 << 40, Shots: 4}.Faces(ctx)),
	} {
		refuses(t, err, want)
	}
}

func TestNaNIsRefusedAtEachStep(t *testing.T) {
	faces, list := noise(24, 0)
	pairs := ok(DrawPairs(list, 12, 1))
	model := ok(Engine{}.Train(t.Context(), faces, pairs, 40))
	d := ok(Engine{}.Project(t.Context(), model, faces))

	d.ML.Set(1, 0, math.NaN())
	query := Query{Probes: d.Names[:1], Gallery: d.Names[1:], Top: 1}
	refuses(t, second(Identify(t.Context(), d.Source(d.ML), query)), "from 0.sfi to 1.sfi is NaN")

	for _, number := range []*float64{&model.Extra.Basis.Col(1)[3], &model.Intra.Mean[63], &model.Intra.Values[7]} {
		old := *number
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			*number = bad
			for _, e := range []Engine{{}, {Thesis: true}} {
				refuses(t, second(e.Project(t.Context(), model, faces)), "the model holds a NaN")
			}
		}
		*number = old
	}

	faces[5].Pixels[9] = float32(math.NaN())
	refuses(t, second(Engine{}.Train(t.Context(), faces, pairs, 40)), "5.sfi: the pixel at x=1, y=1 is NaN")
	refuses(t, second(Engine{}.Project(t.Context(), model, faces)), "5.sfi: the pixel at x=1, y=1 is NaN")
}

// With the seed 1, the six intrapersonal pairs show only three people, which is too few for the default cutoff.
func TestASmallStudioDemonstratesWithAnySeed(t *testing.T) {
	for seed := range uint64(8) {
		_, err := Studio{People: 6, Shots: 2, Seed: seed}.Demonstrate(t.Context(), Engine{}, 1)
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

// These extrapersonal differences span four directions, but only three once they are centred. The default cutoff
// would keep all three.
func TestAStudioAllowsForTheDirectionThatCentringTakes(t *testing.T) {
	ok(Studio{People: 2, Shots: 4, Seed: 216}.Demonstrate(t.Context(), Engine{}, 1))
}
