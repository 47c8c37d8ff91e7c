package bic

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/testenv"
)

// BenchmarkPipeline takes CSU's 173 portraits through all four steps, with
// every file written and read back.
func BenchmarkPipeline(b *testing.B) {
	longrun.Mark(b)
	ctx := b.Context()
	in := testenv.Data(b, "csu-scraps")
	out := b.TempDir()
	list := func(name string) List { return ok(ReadList(filepath.Join(in, name))) }
	sfi := filepath.Join(out, "sfi")
	stem := filepath.Join(out, "model")
	ml := filepath.Join(out, "ML")
	for b.Loop() {
		faces := ok(Preprocess(ctx, filepath.Join(in, "pgm"), filepath.Join(in, "coords.scraps")))
		must(b, faces.Save(ctx, sfi))

		all := list("scrap_all.srt")
		pairs := ok(DrawPairs(all, DefaultDifferences, 1))
		faces = ok(ReadFaces(ctx, sfi, pairs.Names()))
		model := ok(Engine{}.Train(ctx, faces, pairs, DefaultCutoff))
		must(b, model.Save(ctx, stem))

		model = ok(ReadModel(stem))
		faces = ok(ReadFaces(ctx, sfi, all.Names()))
		d := ok(Engine{}.Project(ctx, model, faces))
		must(b, d.Save(ctx, ml, filepath.Join(out, "MAP")))

		q := Query{Probes: list("scrap_probe.srt").Names(), Gallery: list("scrap_gallery.srt").Names(), Top: 5}
		ok(Identify(ctx, Folder(ml), q))
	}
}

// BenchmarkProject's B/op leaves out the working memory that calls after the first reuse.
func BenchmarkProject(b *testing.B) {
	longrun.Mark(b)
	for _, c := range []struct {
		people, shots int
		thesis        bool
	}{{30, 4, true}, {30, 4, false}, {346, 5, false}} {
		b.Run(fmt.Sprintf("images=%d/thesis=%v", c.people*c.shots, c.thesis), func(b *testing.B) {
			studio := Studio{People: c.people, Shots: c.shots}
			engine := Engine{Thesis: c.thesis}
			faces := ok(studio.Faces(b.Context()))
			pairs := ok(DrawPairs(studio.List(), DefaultDifferences, 1))
			model := ok(engine.Train(b.Context(), faces, pairs, DefaultCutoff))
			b.ReportAllocs()
			for b.Loop() {
				ok(engine.Project(b.Context(), model, faces))
			}
		})
	}
}
