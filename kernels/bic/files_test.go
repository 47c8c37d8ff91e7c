package bic

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// textFile saves text in a new folder, as a.sfi.
func textFile(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "a.sfi")
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

// savedDistances returns the distances from a probe to a gallery that are saved in a folder.
func savedDistances(dir, probe string, gallery []string) ([]float64, error) {
	source := Folder(dir)
	distancesFrom := source(gallery)
	return distancesFrom(probe)
}

func TestFilesRoundTrip(t *testing.T) {
	ctx := t.Context()
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	faces, list := noise(12, 0)
	pairs := ok(DrawPairs(list, 6, 1))
	model := ok(Engine{}.Train(ctx, faces, pairs, 40))
	d := ok(Engine{}.Project(ctx, model, faces))

	must(t, faces.Save(ctx, in("sfi")))
	must(t, pairs.Save(in("pairs")))
	must(t, model.Save(ctx, in("new/model")))
	must(t, d.Save(ctx, in("ML"), in("MAP")))
	refuses(t, d.Save(ctx, in("ML"), in("sfi")), "would overwrite the image")
	refuses(t, CheckFolders(d.Names[1:], in("ML")), "0.sfi is left from another list")
	for what, c := range map[string]struct{ got, want any }{
		"faces": {ok(ReadFaces(ctx, in("sfi"), d.Names)), faces},
		"pairs": {ok(ReadPairs(in("pairs"))), pairs},
		"model": {ok(ReadModel(in("new/model.extra"))), model},
		"ML":    {ok(savedDistances(in("ML"), "3.sfi", d.Names)), d.ML.Col(3)},
		"MAP":   {ok(savedDistances(in("MAP"), "3.sfi", d.Names)), d.MAP.Col(3)},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s came back as %v", what, c.got)
		}
	}
	refuses(t, second(savedDistances(in("sfi"), "3.sfi", d.Names)), "is an image")
	refuses(t, second(savedDistances(in("ML"), "3.sfi", []string{"x.sfi"})), "no distance from 3.sfi to x.sfi")
	refuses(t, second(ReadFaces(ctx, in("sfi"), []string{"0.sfi", "x.sfi"})), "x.sfi is missing")

	whole := ok(os.ReadFile(in("new/model.intra")))
	for n := len("TRAINING_COMMAND"); n < len(whole); n++ {
		if _, err := decodeSubspace(whole[:n]); err != errCutShort {
			t.Fatalf("%d of %d bytes: %v", n, len(whole), err)
		}
	}
	got, want := string(appendDistance(nil, 0.125)), fmt.Sprintf("%.20e", 0.125)
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStudioFilesGiveItsFaces(t *testing.T) {
	s := Studio{People: 2, Shots: 2, Seed: 7}
	dir := t.TempDir()
	must(t, s.Save(t.Context(), dir))
	fromFiles := ok(Preprocess(t.Context(), filepath.Join(dir, "pgm"), filepath.Join(dir, "eyes.txt")))
	if !reflect.DeepEqual(fromFiles, ok(s.Faces(t.Context()))) {
		t.Error("the saved portraits give other faces")
	}
}

func TestATurnedPhotographIsRefused(t *testing.T) {
	grey := image.NewGray(image.Rectangle{Max: portraitSize})
	for i := range grey.Pix {
		grey.Pix[i] = byte(i % portraitSize.X)
	}
	var plain bytes.Buffer
	must(t, jpeg.Encode(&plain, grey, nil))
	preprocess := func(orientation byte) error {
		// An APP1 segment, with a big-endian TIFF directory of one entry.
		exif := []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08")
		exif = append(exif, "\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"...)
		exif = append(exif, orientation, 0, 0, 0, 0, 0, 0)
		dir := t.TempDir()
		turned := slices.Insert(slices.Clone(plain.Bytes()), 2, exif...)
		must(t, os.WriteFile(filepath.Join(dir, "a.jpg"), turned, 0o666))
		return second(Preprocess(t.Context(), dir, textFile(t, "a 40 60 80 60")))
	}
	must(t, preprocess(1))
	refuses(t, preprocess(6), "a.jpg is stored turned")
}

// lists are one list of two people, saved in several ways.
var lists = []string{
	"a.sfi \tb.sfi \nc.sfi\n",
	"\xef\xbb\xbf# people\r\n\r\na b # one\r\nc",
	"\"a.PGM\",\"./b.png\",\rc.SFI,,\r",
}

func TestListsAsTheyAreSaved(t *testing.T) {
	for _, text := range lists {
		got, err := ReadList(textFile(t, text))
		if err != nil || !reflect.DeepEqual(got, List{{"a.sfi", "b.sfi"}, {"c.sfi"}}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	preprocess := func(text string) error { return second(Preprocess(t.Context(), t.TempDir(), textFile(t, text))) }
	contradictory := filepath.Dir(textFile(t, "b 1\nb 2"))
	for want, err := range map[string]error{
		"names no images":                second(ReadList(textFile(t, "\n# none\n"))),
		":3: a.sfi is already on line 1": second(ReadList(textFile(t, "a\r\n\r\na.pgm"))),
		"within the image folder":        second(ReadList(textFile(t, "../a"))),
		"write intra or extra":           second(ReadPairs(textFile(t, "same a b"))),
		":1: the line has 9 fields":      preprocess("a;1,5;2,5;3,5;4,5"),
		"start a heading with #":         preprocess("name x1 y1 x2 y2"),
		`"NaN" is not a finite`:          preprocess("a 1 2 3 NaN"),
		":2: the image":                  preprocess("\na 1 2 3 4\nb 1 2 3 4"),
		"second, different":              second(savedDistances(contradictory, "a.sfi", []string{"b"})),
		"not a CSU .sfi":                 second(decodeSFI([]byte("P5 1 1 1\n"))),
		"3 channels":                     second(decodeSFI([]byte("CSU_SFI 1 1 3\n"))),
		"cut short":                      second(decodeSFI([]byte("CSU_SFI 4294967296 4294967296 1\nabcd"))),
		"x=0, y=0 is +Inf":               second(decodeSFI([]byte("CSU_RASTER 1 1 1\r\n\x7f\x80\x00\x00"))),
	} {
		refuses(t, err, want)
	}
}

func TestLargeImagesLowerTheLimits(t *testing.T) {
	faces := Faces{{Name: "a.sfi", Width: 1024, Height: 1024, Pixels: make([]float32, MaxPixels)}}
	dir := t.TempDir()
	must(t, faces.Save(t.Context(), dir))
	names := slices.Repeat([]string{"a.sfi"}, 513)
	refuses(t, second(ReadFaces(t.Context(), dir, names)), "use at most 512")
	tooMany := slices.Repeat([]Pair{{"a.sfi", "a.sfi"}}, 129)
	pairs := Pairs{Intra: tooMany[:3], Extra: tooMany}
	refuses(t, second(Engine{}.Train(t.Context(), faces, pairs, 60)), "give 3 to 128")
}

func FuzzText(f *testing.F) {
	for _, text := range append(lists, "a 1 2 3.5 4\n", "intra a b\nextra a c\n", "b.sfi\t1.5e+00\n") {
		f.Add(text)
	}
	path := textFile(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		must(t, os.WriteFile(path, []byte(text), 0o666))
		readPortraits(path)
		ReadPairs(path)
		savedDistances(filepath.Dir(path), "a.sfi", []string{"b.sfi"})
		list, err := ReadList(path)
		bad := func(name string) bool { return !filepath.IsLocal(name) || !strings.HasSuffix(name, sfiExt) }
		if err == nil && slices.ContainsFunc(list.Names(), bad) {
			t.Errorf("%q names %q", text, list)
		}
	})
}

func FuzzBinary(f *testing.F) {
	faces, list := noise(8, 0)
	for i := range faces {
		faces[i].Height = 1
		faces[i].Pixels = faces[i].Pixels[:8]
	}
	var face, subspace bytes.Buffer
	faces[0].encodeSFI(&face)
	model := train(f, faces, list, 4)
	model.Intra.encode(&subspace)
	f.Add(face.Bytes())
	f.Add(subspace.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if face, err := decodeSFI(data); err == nil {
			must(t, Faces{face}.check())
		}
		if s, err := decodeSubspace(data); err == nil && len(s.Mean) == 8 {
			ok(Engine{}.Project(t.Context(), Model{s, s}, faces))
		}
	})
}

// The first release made the pairs, the model and the distances from the images and the list.
func TestTheFirstReleasesFilesStillAgree(t *testing.T) {
	ctx := t.Context()
	in := func(name string) string { return filepath.Join("testdata", "first-release", name) }
	list := ok(ReadList(in("all.srt")))
	faces := ok(ReadFaces(ctx, in("sfi"), list.Names()))
	pairs := ok(ReadPairs(in("pairs.txt")))
	drawn := ok(DrawPairs(list, 6, 1))
	if !reflect.DeepEqual(drawn, pairs) {
		t.Errorf("seed 1 draws %v, and drew %v", drawn, pairs)
	}
	want := ok(savedDistances(in("MAP"), "a1.sfi", list.Names()))
	for which, model := range map[string]Model{
		"stored":    ok(ReadModel(in("bayes"))),
		"retrained": ok(Engine{}.Train(ctx, faces, pairs, 40)),
	} {
		got := ok(Engine{}.Project(ctx, model, faces)).MAP.Col(0)
		if !floats.EqualApprox(got, want, 1e-9) {
			t.Errorf("the %s model gives %v, want %v", which, got, want)
		}
	}
}

func TestDistancesOverwriteNeitherEachOtherNorImages(t *testing.T) {
	t.Chdir(t.TempDir())
	faces, list := noise(4, 0)
	must(t, faces.Save(t.Context(), "."))
	refuses(t, CheckFolders(list.Names(), "ML", "./ML/"), "its own folder")
	refuses(t, CheckFolders(list.Names(), "", "MAP"), "would overwrite the image")
}

func TestAFaceOverMaxPixelsIsRefused(t *testing.T) {
	faces := Faces{{Name: "a.sfi", Width: MaxPixels + 1, Height: 1, Pixels: make([]float32, MaxPixels+1)}}
	dir := t.TempDir()
	must(t, faces.Save(t.Context(), dir))
	refuses(t, second(ReadFaces(t.Context(), dir, []string{"a.sfi"})), "scale the images down")
	refuses(t, second(Engine{}.Project(t.Context(), Model{}, faces)), "scale the images down")
}
