package bic

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/internal/testenv"
)

// savePicture writes one of a studio's cropped faces, with its pixels made into squares of some size.
func savePicture(t *testing.T, s Studio, i int, path string, zoom, maxval int) {
	t.Helper()
	greys := s.pose(i).cropped().draw()
	m := images.New(zoom*portraitSize.X, zoom*portraitSize.Y, 1, maxval)
	for n := range m.Planes[0] {
		x, y := n%m.Width/zoom, n/m.Width/zoom
		m.Planes[0][n] = greys[y*portraitSize.X+x] * uint16(maxval/255)
	}
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, images.Write(path, m))
}

// saveText writes files that are not pictures.
func saveText(t *testing.T, dir string, names ...string) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte("text"), 0o666))
	}
}

func TestAnUntidyFolderIsRecognised(t *testing.T) {
	dir := t.TempDir()
	s := Studio{People: 8, Shots: 4, Seed: 1}
	extensions := []string{".pgm", ".PNG", ".jpg", ".tif"}
	zooms := []int{1, 1, 2}
	for i := range s.People * s.Shots {
		person, shot := i/s.Shots, i%s.Shots
		name := fmt.Sprintf("person %d/%d%s", person, shot, extensions[shot])
		savePicture(t, s, i, filepath.Join(dir, name), zooms[i%len(zooms)], 255)
	}
	savePicture(t, s, 0, filepath.Join(dir, "person 0/copy.png"), 1, 255)
	savePicture(t, Studio{People: 1, Shots: 1, Seed: 2}, 0, filepath.Join(dir, "loner/1.png"), 1, 65535)
	saveText(t, dir, "README", ".DS_Store", "person 1/._0.pgm", "person 1/Thumbs.db", "person 1/old/1.png",
		"person 2/1.gif", "__MACOSX/1.png")

	a := ok(ReadAlbum(t.Context(), dir))
	if len(a.People) != 9 || len(a.Faces) != 33 || len(a.People.Names()) != 33 {
		t.Errorf("%d faces of the people %v", len(a.Faces), a.People)
	}
	if want := []string{"README", "person 1/old", "person 2/1.gif"}; !slices.Equal(a.Strays, want) {
		t.Errorf("skipped %q, want %q", a.Strays, want)
	}
	if want := []string{"person 0/copy.png"}; !slices.Equal(a.Copies, want) {
		t.Errorf("the copies are %q, want %q", a.Copies, want)
	}
	for known, probes := range map[int]int{0: 16, 1: 12, 3: 8} {
		id := ok(Engine{}.Evaluate(t.Context(), a, a.People.Split(known, 1), 1))
		if id.Scored != probes || id.Curve[0] < 0.75 {
			t.Errorf("with %d known, %.0f%% of %d probes; want most of %d", known, 100*id.Curve[0], id.Scored, probes)
		}
	}
	refuses(t, second(Engine{}.Evaluate(t.Context(), a, a.People.Split(4, 1), 1)), "no picture is left")
}

func TestCroppedFacesIgnoreSizeAndDepth(t *testing.T) {
	dir := t.TempDir()
	s := Studio{People: 1, Shots: 1}
	savePicture(t, s, 0, filepath.Join(dir, "a/1.png"), 1, 255)
	savePicture(t, s, 0, filepath.Join(dir, "b/1.png"), 3, 65535)
	faces := ok(ReadAlbum(t.Context(), dir)).Faces
	for i, v := range faces[0].Pixels {
		if other := faces[1].Pixels[i]; math.Abs(float64(v-other)) > 0.05 {
			t.Fatalf("pixel %d is %v, and %v from the larger picture", i, v, other)
		}
	}
}

func TestAlbumRefusals(t *testing.T) {
	dir := t.TempDir()
	s := Studio{People: 2, Shots: 2}
	read := func(name string) error { return second(ReadAlbum(t.Context(), filepath.Join(dir, name))) }
	for i := range 4 {
		savePicture(t, s, i, filepath.Join(dir, fmt.Sprintf("set/%d/%d.png", i/2, i%2)), 1, 255)
	}
	refuses(t, read("absent"), "is not a folder")
	refuses(t, read("."), "folders are in "+filepath.Join(dir, "set"))
	refuses(t, read("set/0"), "give each person a subfolder")
	a := ok(ReadAlbum(t.Context(), filepath.Join(dir, "set")))
	refuses(t, second(Engine{}.Evaluate(t.Context(), a, a.People.Split(0, 1), 1)), "too few pictures")

	extra := filepath.Join(dir, "set/1/2.png")
	savePicture(t, s, 0, extra, 1, 255)
	refuses(t, read("set"), "0/0.png and 1/2.png are the same picture")
	must(t, images.Write(extra, images.New(5, 5, 1, 255)))
	refuses(t, read("set"), "2.png: the picture is one flat grey")
	saveText(t, dir, "set/1/2.png")
	refuses(t, read("set"), "2.png: not a PNG")
}

func TestASplitNeverTrainsOnAProbe(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		var list List
		for p, pictures := range rapid.SliceOfN(rapid.IntRange(1, 6), 2, 12).Draw(t, "pictures") {
			list = append(list, nil)
			for i := range pictures {
				list[p] = append(list[p], fmt.Sprint(p, "/", i))
			}
		}
		known := rapid.IntRange(0, 4).Draw(t, "known")
		seed := rapid.Uint64().Draw(t, "seed")
		s := list.Split(known, seed)
		if !reflect.DeepEqual(s, list.Split(known, seed)) {
			t.Fatal("one seed gives two splits")
		}
		parts := slices.Concat(s.Training.Names(), s.Probes)
		slices.Sort(parts)
		whole := slices.Sorted(slices.Values(list.Names()))
		if !slices.Equal(parts, whole) {
			t.Fatalf("%v is split into %v and %v", list, s.Training, s.Probes)
		}
		for p, person := range s.Training {
			pictures := len(list[p])
			half := (pictures + 1) / 2
			want := min(cmp.Or(known, half), pictures)
			others := func(name string) bool { return !slices.Contains(person, name) }
			got := slices.DeleteFunc(slices.Clone(s.Gallery), others)
			if len(got) != want {
				t.Fatalf("the gallery has %v of %v, want %d", got, list[p], want)
			}
		}
	})
}
