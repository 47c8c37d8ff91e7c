package jpeg2000

import (
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/internal/testenv"
)

// openJPEG runs its two programs on files in a folder.
type openJPEG struct {
	*testing.T
	dir string
}

func needOpenJPEG(t *testing.T) openJPEG {
	for _, program := range []string{"opj_compress", "opj_decompress"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("needs OpenJPEG's %s, which Debian has in libopenjp2-tools", program)
		}
	}
	return openJPEG{t, t.TempDir()}
}

func (o openJPEG) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o openJPEG) run(program, in, out, options string) {
	o.Helper()
	args := append([]string{"-i", in, "-o", out}, strings.Fields(options)...)
	text, err := exec.Command(program, args...).CombinedOutput()
	if err != nil || strings.Contains(string(text), "WARN") {
		o.Fatalf("%s %s: %v: %s", program, options, err, text)
	}
}

// imagePath names a format that keeps an image's depth, or else its alpha.
func (o openJPEG) imagePath(m *Image) string {
	return filepath.Join(o.dir, "image"+[]string{1: ".pgm", 2: ".png", 3: ".ppm", 4: ".png"}[len(m.Planes)])
}

func (o openJPEG) compress(m *Image, extension, options string) []byte {
	o.Helper()
	in, out := o.imagePath(m), filepath.Join(o.dir, "theirs"+extension)
	o.must(images.Write(in, images.FromChannels(m.Width, m.Height, (1<<m.Depth)-1, m.Planes)))
	o.run("opj_compress", in, out, options)
	file, err := os.ReadFile(out)
	o.must(err)
	return file
}

// decompress is given an image of the file's kind.
func (o openJPEG) decompress(file []byte, like *Image) *Image {
	o.Helper()
	in, out := filepath.Join(o.dir, "file.jp2"), o.imagePath(like)
	if file[0] == 0xff {
		in = filepath.Join(o.dir, "file.j2k")
	}
	o.must(os.WriteFile(in, file, 0o666))
	o.run("opj_decompress", in, out, "")
	return readImage(o, out)
}

func readImage(t testing.TB, path string) *Image {
	m, err := images.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return &Image{Width: m.Width, Height: m.Height, Depth: bits.Len(uint(m.Maxval)), Planes: m.Channels()}
}

func largestDifference(a, b *Image) (most uint16) {
	for plane, samples := range a.Planes {
		for i, v := range samples {
			most = max(most, max(v, b.Planes[plane][i])-min(v, b.Planes[plane][i]))
		}
	}
	return most
}

func (m *Image) String() string {
	return fmt.Sprintf("%d x %d x %d in %d bits", m.Width, m.Height, len(m.Planes), m.Depth)
}

func TestOpenJPEGRestoresOurLosslessFiles(t *testing.T) {
	o := needOpenJPEG(t)
	const beyondOnePrecinct = (1 << 15) + 70
	for i, m := range []*Image{
		Scene(1, 1, 1, 8, 1), Scene(1, 67, 3, 8, 1), Scene(131, 1, 1, 12, 1), Scene(2, 3, 3, 16, 1),
		Scene(257, 129, 3, 8, 1), Scene(65, 63, 3, 10, 1), Scene(33, 70, 2, 8, 1), Scene(70, 33, 4, 16, 1),
		harsh(67, 69, 3, 16, 1), NewImage(100, 90, 3, 8), Scene(beyondOnePrecinct, 3, 1, 8, 1),
	} {
		file := encode(t, m, Options{Levels: DefaultLevels, Boxed: i%3 != 2})
		got := o.decompress(file, m)
		if !reflect.DeepEqual(got, m) {
			t.Errorf("%v comes back as another image, of %v", m, got)
		}
	}
	m := saturated()
	if !reflect.DeepEqual(o.decompress(encode(t, m, Options{Levels: 1}), m), m) {
		t.Error("the image with three guard bits comes back as another")
	}
}

// compareWithOpenJPEG has both encode an image, and OpenJPEG decode all the files.
func compareWithOpenJPEG(t *testing.T, m *Image) {
	o := needOpenJPEG(t)
	ours, theirs := encode(t, m, Options{Levels: DefaultLevels}), o.compress(m, ".j2k", "")
	if float64(len(ours)) > 1.01*float64(len(theirs)) {
		t.Errorf("%v takes %d bytes, and %d by OpenJPEG", m, len(ours), len(theirs))
	}
	for _, rate := range []float64{0.1, 0.02} {
		ours := o.decompress(encode(t, m, Options{Rate: rate, Levels: DefaultLevels}), m)
		theirs := o.decompress(o.compress(m, ".j2k", fmt.Sprint("-I -r ", 1/rate)), m)
		if PSNR(m, ours) < PSNR(m, theirs)-0.3 {
			t.Errorf("%v at a rate of %g has %.2f dB, and %.2f by OpenJPEG", m, rate, PSNR(m, ours), PSNR(m, theirs))
		}
	}
}

func TestWeCompressAsWellAsOpenJPEG(t *testing.T) {
	compareWithOpenJPEG(t, Scene(301, 203, 3, 8, 1))
	compareWithOpenJPEG(t, Scene(203, 301, 1, 16, 2))
}

func TestWeCompressAPortraitAsWellAsOpenJPEG(t *testing.T) {
	compareWithOpenJPEG(t, readImage(t, testenv.Data(t, "csu-scraps/pgm/00001aa.pgm")))
}

func TestWeDecodeAsOpenJPEGDoes(t *testing.T) {
	o := needOpenJPEG(t)
	colour := Scene(141, 77, 3, 8, 1)
	deep := Scene(67, 131, 1, 16, 1)
	transparent := Scene(40, 50, 4, 8, 1)
	for _, c := range []struct {
		*Image
		options string
	}{
		{colour, ""}, {deep, ""}, {transparent, ""}, {Scene(45, 33, 3, 12, 1), ""},
		{colour, "-I"}, {deep, "-I"}, {transparent, "-I"},
		{colour, "-r 20"}, {colour, "-I -r 20"}, {colour, "-r 80,20,1"}, {deep, "-I -r 40,10,4"},
		{colour, "-n 1"}, {colour, "-mct 0 -I"}, {colour, "-b 16,4"}, {colour, "-p RLCP -r 30,10"},
		{colour, "-c [32,64],[16,16] -n 4 -r 30,10"}, {colour, "-TP R -PLT -TLM"},
	} {
		var tolerance uint16
		if strings.Contains(c.options, "-I") {
			tolerance = 1 << max(c.Depth-15, 0)
		}
		file := o.compress(c.Image, ".jp2", c.options)
		difference := largestDifference(decode(t, file), o.decompress(file, c.Image))
		if difference > tolerance {
			t.Errorf("%v with %q: a sample differs by %d", c.Image, c.options, difference)
		}
	}
}

func TestOtherFeaturesAreRefusedByName(t *testing.T) {
	o := needOpenJPEG(t)
	m := Scene(80, 70, 3, 8, 1)
	for options, want := range map[string]string{
		"-t 64,64":               "several tiles",
		"-d 3,5":                 "an image offset",
		"-s 2,2":                 "subsampled components",
		"-p RPCL":                "the progression order RPCL",
		"-b 128,32":              "code blocks with a side of over 64",
		"-SOP":                   "(SOP)",
		"-EPH":                   "(EPH)",
		"-M 1":                   "bypass of the MQ coder",
		"-M 8":                   "vertically causal contexts",
		"-ROI c=0,U=3":           "a region of interest",
		"-POC T1=0,0,1,6,3,CPRL": "changes of progression order",
	} {
		_, err := Decode(o.compress(m, ".j2k", options), MaxSamples, 0)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", options, err, want)
		}
	}
}
