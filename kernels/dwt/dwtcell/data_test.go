package dwtcell

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/internal/testenv"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/kit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved[T arrays.Element](t *testing.T, data []T, shape ...int) string {
	path := filepath.Join(t.TempDir(), "in.npy")
	must(t, arrays.Write(path, arrays.Array[T]{Shape: shape, Data: data}))
	return path
}

// transformed runs an experiment on a file, and reads its output.
func transformed[T arrays.Element](t *testing.T, keys, in string) arrays.Array[T] {
	t.Helper()
	out := filepath.Join(filepath.Dir(in), "out.npy")
	kerneltest.Run(t, Kernel, keys, kernels.Options{In: []string{in}, Out: out})
	a, err := arrays.Read[T](out)
	must(t, err)
	return a
}

func TestOpenJPEGVectors(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "dwt/dwt_vectors.json"))
	must(t, err)
	var vectors []struct {
		X0, Y0, W, H, Levels int
		In, Out53            []int32
		Out97                []float32
	}
	must(t, json.Unmarshal(text, &vectors))
	if len(vectors) == 0 {
		t.Fatal("no vectors")
	}
	for _, v := range vectors {
		samples, bands := saved(t, v.In, v.H, v.W), saved(t, v.Out53, v.H, v.W)
		for _, variant := range variants {
			keys := fmt.Sprintf("variant=%s/spes=2/x0=%d/y0=%d/levels=%d", variant.name, v.X0, v.Y0, v.Levels)
			got := transformed[int32](t, keys, samples)
			if !slices.Equal(got.Data, v.Out53) {
				t.Errorf("%s: got %v, want %v", keys, got.Data, v.Out53)
			}
			got = transformed[int32](t, keys+"/direction=inverse", bands)
			if !slices.Equal(got.Data, v.In) {
				t.Errorf("%s: back to %v, want %v", keys, got.Data, v.In)
			}
			tolerance := 2e-3
			if variant.fixedPoint {
				tolerance = 0.05
			}
			near := func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance }
			lossy := transformed[float32](t, keys+"/case=lossy", samples)
			if !slices.EqualFunc(lossy.Data, v.Out97, near) {
				t.Errorf("%s: got %v, want %v", keys, lossy.Data, v.Out97)
			}
		}
	}
}

func TestImagesRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		keys           string
		planes, maxval int
	}{
		{"case=lossless/variant=unrolled", 1, 65535},
		{"case=lossless/variant=tuned", 4, 255},
		{"case=lossy/variant=fixed", 3, 255},
		{"case=lossy/variant=tuned", 3, 65535},
		{"case=lossy/machine=host", 1, 255},
	} {
		m := images.New(37, 22, c.planes, c.maxval)
		dir := t.TempDir()
		for _, channel := range m.Channels() {
			for i := range channel {
				channel[i] = uint16(rng.IntN(c.maxval + 1))
			}
		}
		in := filepath.Join(dir, "in.png")
		bands := filepath.Join(dir, "bands.npy")
		back := filepath.Join(dir, "back.png")
		picture := filepath.Join(dir, "bands.png")
		must(t, images.Write(in, m))
		kerneltest.Run(t, Kernel, c.keys,
			kernels.Options{In: []string{in}, Out: bands, Extras: map[string]string{subbands: picture}})
		kerneltest.Run(t, Kernel, c.keys+"/direction=inverse", kernels.Options{In: []string{bands}, Out: back})
		got, err := images.Read(back)
		must(t, err)
		if !reflect.DeepEqual(got, m) {
			t.Errorf("%s: the image of %d planes did not come back", c.keys, c.planes)
		}
		got, err = images.Read(picture)
		must(t, err)
		if got.Width != m.Width || got.Height != m.Height || len(got.Planes) != len(m.Planes) ||
			slices.Max(got.Planes[0]) != 255 {
			t.Errorf("%s: the picture is %d x %d x %d", c.keys, got.Width, got.Height, len(got.Planes))
		}
	}
}

func TestOnlyRingingIsClipped(t *testing.T) {
	for _, c := range []struct {
		samples []float32
		want    []uint16
	}{
		{[]float32{0, 300.01}, []uint16{0, 300}},
		{[]float32{-20.4, 300.01}, []uint16{0, 255}},
	} {
		out := filepath.Join(t.TempDir(), "out.png")
		kerneltest.Run(t, Kernel, "case=lossy/direction=inverse/levels=0",
			kernels.Options{In: []string{saved(t, c.samples, 2)}, Out: out})
		m, err := images.Read(out)
		must(t, err)
		if !slices.Equal(m.Planes[0], c.want) {
			t.Errorf("%v became %v", c.samples, m.Planes[0])
		}
	}
}

func TestOutputKeepsTheArrangement(t *testing.T) {
	stack := kit.Noise[int32](3*6*7, 1, -128, 127)
	first := transformed[int32](t, "spes=1", saved(t, stack, 3, 6, 7))
	last := transformed[int32](t, "spes=1", saved(t, arrays.Transposed(stack, 6*7), 6, 7, 3))
	if !slices.Equal(last.Shape, []int{6, 7, 3}) || !slices.Equal(arrays.Transposed(last.Data, 3), first.Data) {
		t.Errorf("planes last give %v, and planes first %v", last, first)
	}
	// The worked example of T.800, Annex J.10, as a row.
	row := transformed[int32](t, "levels=1", saved(t, []int32{-27, -25, -24, -23, -32, -31, -32, -26, -19}, 9))
	want := arrays.Array[int32]{Shape: []int{9}, Data: []int32{-26, -22, -30, -32, -19, 1, 5, 1, 0}}
	if !reflect.DeepEqual(row, want) {
		t.Errorf("got %v, want %v", row, want)
	}
}

// A run fails unless it verifies.
func TestExtremeSamples(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	const width, height = 41, 38
	words := make([]int32, width*height)
	for i := range words {
		words[i] = dwt.MaxLossless * (2*rng.Int32N(2) - 1)
	}
	inputs := [][2]string{{"lossless", saved(t, words, height, width)}}
	for _, size := range []float32{0, 1e-30, 1e36} {
		checked := make([]float32, len(words))
		for i := range checked {
			checked[i] = size * float32(1-2*(i%2))
		}
		inputs = append(inputs, [2]string{"lossy", saved(t, checked, height, width)})
	}
	for _, input := range inputs {
		for _, v := range variants {
			for _, direction := range directions {
				keys := fmt.Sprintf("case=%s/variant=%s/direction=%s/spes=1/levels=8", input[0], v.name, direction)
				kerneltest.Run(t, Kernel, keys, kernels.Options{In: input[1:]})
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	photo, png := filepath.Join(dir, "photo.png"), filepath.Join(dir, "out.png")
	must(t, images.Write(photo, images.New(4, 4, 3, 255)))
	in := func(path string) kernels.Options { return kernels.Options{In: []string{path}} }
	drawing := func(path string) map[string]string { return map[string]string{subbands: path} }
	for _, c := range []struct {
		keys    string
		options kernels.Options
		want    string
	}{
		{"width=100000/height=100000", kernels.Options{}, "use a smaller one"},
		{"width=16000/height=11000", kernels.Options{}, "machine=host"},
		{"width=32/height=1000000/planes=6/x0=1", kernels.Options{}, "outgrow"},
		{"", kernels.Options{Out: filepath.Join(dir, "out.csv")}, ".npy"},
		{"", kernels.Options{Out: filepath.Join(dir, "absent", "out.npy")}, "create the folder"},
		{"", kernels.Options{Extras: drawing(filepath.Join(dir, "absent", "bands.png"))}, "create the folder"},
		{"width=70000/height=1", kernels.Options{Extras: drawing("bands.jpg")}, "65535"},
		{"", in(filepath.Join(dir, "absent.bmp")), "cannot read"},
		{"case=lossy", in(saved(t, []float32{1e-39}, 1)), "underflow"},
		{"case=lossy/direction=inverse", kernels.Options{In: []string{saved(t, []float32{-9}, 1)}, Out: png},
			"from -9"},
		{"case=lossy/direction=inverse", kernels.Options{In: []string{saved(t, []float32{1e6 + 0.5}, 1)}, Out: png},
			"cannot hold samples"},
		{"width=9", in(photo), "the input has 4"},
		{"direction=inverse", in(photo), "takes coefficients"},
		{"case=lossless", in(saved(t, []float32{0.5}, 1)), "case=lossy"},
		{"case=lossy", in(saved(t, []float32{float32(math.NaN())}, 1)), "NaN"},
		{"case=lossless", in(saved(t, []int32{0, -dwt.MaxLossless - 1}, 2)), "overflow int32"},
		{"case=lossy", in(saved(t, []float32{3e38}, 1)), "overflow"},
		{"", in(saved(t, []int32{1}, 1, 1, 1, 1)), "a stack of planes"},
		{"", in(saved(t, []int32{}, 0, 3)), "empty"},
		{"", kernels.Options{Out: png}, "cannot hold coefficients"},
		{"direction=inverse/planes=5", kernels.Options{Out: png}, "5 planes"},
		{"direction=inverse", kernels.Options{In: []string{saved(t, []int32{-1}, 1)}, Out: png}, "from -1"},
		{"", kernels.Options{Extras: drawing("bands.npy")}, "writes an image"},
		{"", kernels.Options{Extras: drawing("bands.pgm")}, "colour"},
		{"", kernels.Options{In: []string{photo}, Extras: drawing(photo)}, "would overwrite"},
		{"direction=inverse", kernels.Options{Out: png, Extras: drawing(png)}, "change one"},
		{"", kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}, Extras: drawing(png)},
			"leave out --fast"},
	} {
		kerneltest.Refuses(t, Kernel, c.keys, c.options, c.want)
	}
	if _, err := os.Stat(png); err == nil {
		t.Error("a refused run left a file")
	}
}

func TestSubbandsCannotReachTheOutputThroughALink(t *testing.T) {
	dir := t.TempDir()
	out := filepath.Join(dir, "out.png")
	link := filepath.Join(dir, "link.png")
	if err := os.Symlink(out, link); err != nil {
		t.Skip(err)
	}
	options := kernels.Options{Out: out, Extras: map[string]string{subbands: link}}
	kerneltest.Refuses(t, Kernel, "width=8/height=8/direction=inverse", options, "change one")
}
