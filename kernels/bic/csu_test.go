package bic

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/testenv"
)

// ok returns v, and panics on an error.
func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// relative is the error of got as a share of want.
func relative(got, want float64) float64 {
	if got == want {
		return 0
	}
	return math.Abs(got-want) / math.Abs(want)
}

// pick returns the faces with some names, in the order of the names.
func pick(faces Faces, names []string) (picked Faces) {
	for _, name := range names {
		for _, f := range faces {
			if f.Name == name {
				picked = append(picked, f)
			}
		}
	}
	return picked
}

// TestAgreesWithCSU follows CSU's programs through their own sample images.
func TestAgreesWithCSU(t *testing.T) {
	const tolerance = 1e-9
	ctx := t.Context()
	dir := testenv.Data(t, "csu-scraps")
	in := func(name string) string { return filepath.Join(dir, name) }

	faces := ok(Preprocess(ctx, in("pgm"), in("coords.scraps")))
	var worst float64 // the largest relative error since the last check
	expected := ok(ReadFaces(ctx, in("expected"), []string{"00001aa.sfi", "00001ab.sfi", "00002aa.sfi"}))
	for _, want := range expected {
		got := pick(faces, []string{want.Name})[0]
		for i, v := range got.Pixels {
			worst = max(worst, relative(float64(v), float64(want.Pixels[i])))
		}
	}
	check := func(what string) {
		t.Helper()
		t.Logf("%s: within %.1e", what, worst)
		if !(worst <= tolerance) {
			t.Fail()
		}
		worst = 0
	}
	check("pixels")

	pairs := ok(ReadPairs(in("expected/training_pairs.txt")))
	model := ok(Engine{}.Train(ctx, faces, pairs, DefaultCutoff))
	for kind, s := range map[string]Subspace{"intra": model.Intra, "extra": model.Extra} {
		text := ok(os.ReadFile(in("expected/eigenvalues_" + kind + ".txt")))
		values := strings.Fields(string(text))
		if len(s.Values) != len(values) || s.Basis.Cols != 59 {
			t.Fatalf("%s has %d values and %d vectors", kind, len(s.Values), s.Basis.Cols)
		}
		for i, field := range values {
			want := ok(parseNumber(field))
			if max(want, s.Values[i]) > 1e-6 { // the rest are zero but for rounding, on both sides
				worst = max(worst, relative(s.Values[i], want))
			}
		}
		check(kind + " eigenvalues")
	}

	names := ok(ReadList(in("expected/list12.srt"))).Names()
	for _, engine := range []Engine{{}, {Thesis: true}} {
		d := ok(engine.Project(ctx, model, pick(faces, names)))
		for score, source := range map[string]Source{"ML": d.Source(d.ML), "MAP": d.Source(d.MAP)} {
			for _, probe := range names {
				want := ok(savedDistances(in("expected/"+score), probe, names))
				distancesFrom := source(names)
				for j, v := range ok(distancesFrom(probe)) {
					worst = max(worst, relative(v, want[j]))
				}
			}
		}
		check("distances")
	}

	twins := Faces{faces[0], faces[9]}
	for _, nudge := range []float32{0, 1e-6, 1e-3, 1} {
		twin := faces[0]
		twin.Pixels = slices.Clone(twin.Pixels)
		twin.Pixels[Width*eyeY+leftEyeX] += nudge
		twins = append(twins, twin)
	}
	projectionsAgree(t, model, model, twins)

	all := ok(ReadList(in("scrap_all_x4.srt")))
	d := ok(Engine{}.Project(ctx, model, pick(faces, all.Names())))
	q := Query{
		Probes:  ok(ReadList(in("scrap_probe.srt"))).Names(),
		Gallery: ok(ReadList(in("scrap_gallery.srt"))).Names(),
		Top:     1,
	}
	byML := ok(Identify(ctx, d.Source(d.ML), q))
	byMAP := ok(Identify(ctx, d.Source(d.MAP), q))
	if byML.Curve[0] != 15.0/30 || byMAP.Curve[0] != 16.0/30 {
		t.Errorf("rank 1: ML %v and MAP %v, want 15 and 16 of 30", byML.Curve[0], byMAP.Curve[0])
	}

	_, err := Preprocess(ctx, in("pgm"), in("coords.scraps.as-shipped"))
	refuses(t, err, "coords.scraps.as-shipped:3: ", "00001ac.pgm", "(81, 1000) lies outside")
}

// refuses requires an error of one line that contains each of wants.
func refuses(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
}
