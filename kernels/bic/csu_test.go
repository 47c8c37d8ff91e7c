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

func relative(got, want float64) float64 {
	if got == want {
		return 0
	}
	return math.Abs(got-want) / math.Abs(want)
}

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
	ctx, dir := t.Context(), testenv.Data(t, "csu-scraps")
	in := func(name string) string { return filepath.Join(dir, name) }

	faces := ok(Preprocess(ctx, in("pgm"), in("coords.scraps")))
	var worst float64
	for _, want := range ok(ReadFaces(ctx, in("expected"), []string{"00001aa.sfi", "00001ab.sfi", "00002aa.sfi"})) {
		for i, v := range pick(faces, []string{want.Name})[0].Pixels {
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

	model := ok(Engine{}.Train(ctx, faces, ok(ReadPairs(in("expected/training_pairs.txt"))), DefaultCutoff))
	for kind, s := range map[string]Subspace{"intra": model.Intra, "extra": model.Extra} {
		values := strings.Fields(string(ok(os.ReadFile(in("expected/eigenvalues_" + kind + ".txt")))))
		if len(s.Values) != len(values) || s.Basis.Cols != 59 {
			t.Fatalf("%s has %d values and %d vectors", kind, len(s.Values), s.Basis.Cols)
		}
		for i, field := range values {
			// Some are zero but for rounding, on both sides.
			if want := ok(parseNumber(field)); max(want, s.Values[i]) > 1e-6 {
				worst = max(worst, relative(s.Values[i], want))
			}
		}
		check(kind + " eigenvalues")
	}

	names := ok(ReadList(in("expected/list12.srt"))).Names()
	for _, engine := range []Engine{{}, {Thesis: true}} {
		d := ok(engine.Project(ctx, model, pick(faces, names)))
		for score, got := range map[string]Source{"ML": d.Source(d.ML), "MAP": d.Source(d.MAP)} {
			for _, probe := range names {
				want := ok(Folder(in("expected/" + score))(names)(probe))
				for j, v := range ok(got(names)(probe)) {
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

	d := ok(Engine{}.Project(ctx, model, pick(faces, ok(ReadList(in("scrap_all_x4.srt"))).Names())))
	q := Query{
		Probes:  ok(ReadList(in("scrap_probe.srt"))).Names(),
		Gallery: ok(ReadList(in("scrap_gallery.srt"))).Names(),
		Top:     1,
	}
	ml, sum := ok(Identify(ctx, d.Source(d.ML), q)), ok(Identify(ctx, d.Source(d.MAP), q))
	if ml.Curve[0] != 15.0/30 || sum.Curve[0] != 16.0/30 {
		t.Errorf("rank 1: ML %v and MAP %v, want 15 and 16 of 30", ml.Curve[0], sum.Curve[0])
	}

	_, err := Preprocess(ctx, in("pgm"), in("coords.scraps.as-shipped"))
	refuses(t, err, "coords.scraps.as-shipped:3: ", "00001ac.pgm", "(81, 1000) lies outside")
}

func refuses(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
}
