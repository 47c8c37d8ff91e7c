package bic

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// contents maps everything under dir to its bytes.
func contents(dir string) map[string]string {
	found := map[string]string{}
	filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		found[path] = string(data)
		return nil
	})
	return found
}

func TestAnInterruptedSaveChangesNothing(t *testing.T) {
	faces, list := noise(12, 0)
	model := train(t, faces, list, 6)
	d := ok(Engine{}.Project(t.Context(), model, faces))
	for name, save := range map[string]func(context.Context, string) error{
		"faces":  faces.Save,
		"studio": Studio{People: 2, Shots: 2}.Save,
		"model":  func(ctx context.Context, dir string) error { return model.Save(ctx, filepath.Join(dir, "m")) },
		"distances": func(ctx context.Context, dir string) error {
			return d.Save(ctx, filepath.Join(dir, "ML"), filepath.Join(dir, "MAP"))
		},
	} {
		root := t.TempDir()
		must(t, save(t.Context(), root))
		for path, data := range contents(root) {
			if data != "" {
				must(t, os.WriteFile(path, []byte("an earlier run"), 0o666))
			}
		}
		before := contents(root)
		for _, dir := range []string{root, filepath.Join(root, "new", "folder")} {
			ctx, cancel := context.WithCancel(t.Context())
			ctx = WithProgress(ctx, func(string, int, int) { cancel() })
			err := save(ctx, dir)
			after := contents(root)
			if !errors.Is(err, context.Canceled) || !maps.Equal(before, after) {
				t.Errorf("%s: %v, and %d entries became %d or changed", name, err, len(before), len(after))
			}
		}
	}
}

func TestSaveRespectsWhatIsThere(t *testing.T) {
	faces, _ := noise(3, 0)
	dir := t.TempDir()
	private, last := filepath.Join(dir, "0.sfi"), filepath.Join(dir, "2.sfi")
	must(t, os.WriteFile(private, []byte("old"), 0o600))
	must(t, os.Mkdir(last, 0o777))
	before := contents(dir)
	refuses(t, faces.Save(t.Context(), dir), "2.sfi is in the way")
	if !maps.Equal(before, contents(dir)) {
		t.Error("a failed save changed the folder")
	}
	must(t, os.Remove(last))
	must(t, faces.Save(t.Context(), dir))
	mode := ok(os.Stat(private)).Mode()
	if mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("a private file became %v", mode)
	}
}

func TestEveryStageReachesItsTotal(t *testing.T) {
	faces, list := noise(2*panelImages+1, 0)
	left := map[string]int{}
	ctx := WithProgress(t.Context(), func(stage string, done, total int) { left[stage] = total - done })
	pairs := ok(DrawPairs(list, 6, 1))
	model := ok(Engine{}.Train(ctx, faces, pairs, 40))
	want := map[string]int{"training": 0, "projecting": 0, "ranking": 0}
	for engine, n := range map[Engine]int{{}: len(faces), {Thesis: true}: 5} {
		d := ok(engine.Project(ctx, model, faces[:n]))
		ok(Identify(ctx, d.Source(d.ML), Query{Probes: d.Names[:2], Gallery: d.Names, Top: 1}))
		if !maps.Equal(left, want) {
			t.Errorf("%+v leaves %v", engine, left)
		}
	}
}
