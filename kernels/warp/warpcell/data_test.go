package warpcell

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A picture is all that a test sees of a file.
type picture struct {
	width, height, channels, maxval int
	pixels                          []uint16
}

func readPicture(path string) (picture, error) {
	open := kit.OpenImage
	if kit.IsArray(path) {
		open = openArray
	}
	p, err := open(path)
	if err != nil {
		return picture{}, err
	}
	pixels, err := kit.LoadPicture[uint16](p)
	return picture{p.Width, p.Height, p.Planes, p.Maxval, pixels}, err
}

func (p picture) write(path string) error {
	form := &kit.Picture{Width: p.width, Height: p.height, Planes: p.channels, Maxval: p.maxval, PlanesLast: true}
	return (&problem{picture: form, out: p.pixels}).Save(path)
}

// through warps a file, and reads the output back.
func through(t *testing.T, keys, matrix, in, outName string) picture {
	t.Helper()
	options := withMatrix(matrix)
	options.In = []string{in}
	options.Out = filepath.Join(t.TempDir(), outName)
	r := kerneltest.Run(t, Kernel, keys, options)
	out, err := readPicture(options.Out)
	if err != nil {
		t.Fatal(err)
	}
	e := r.Experiment
	if e.Int("width") != out.width || e.Int("height") != out.height {
		t.Errorf("%v wrote %d x %d", e, out.width, out.height)
	}
	return out
}

func TestFilesKeepTheirType(t *testing.T) {
	for _, c := range []struct {
		name             string
		channels, maxval int
	}{
		{"grey.png", 1, 255}, {"rgba.png", 4, 65535}, {"rgb.tif", 3, 255}, {"ten.pgm", 1, 1023}, {"deep.ppm", 3, 65535},
		{"grey.npy", 1, 65535}, {"two.NPY", 2, 255}, {"rgb.npy", 3, 255},
	} {
		want := picture{70, 67, c.channels, c.maxval, kit.Noise[uint16](70*67*c.channels, 5, 0, float64(c.maxval))}
		in := filepath.Join(t.TempDir(), c.name)
		if err := want.write(in); err != nil {
			t.Fatal(err)
		}
		for _, keys := range []string{"variant=tuned/spes=3", "variant=unrolled", "machine=host"} {
			got := through(t, keys, "2,0,0,0,2,0,0,0,2", in, c.name)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s changes %s", keys, c.name)
			}
			through(t, keys, "0.9,0.3,-4, -0.3,0.9,9, 0.001,0,1", in, c.name)
		}
	}
}

func TestPlainPGMByHand(t *testing.T) {
	in := filepath.Join(t.TempDir(), "in.pgm")
	const text = "P2 # ten bits\r\n3 2 1023\r\n0 1000 1022\r\n100 300 500\r\n"
	if err := os.WriteFile(in, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, variant := range Kernel.Variants {
		got := through(t, "variant="+variant, "1,0,0.5, 0,1,0, 0,0,1", in, "out.pgm")
		want := []uint16{500, 1011, 511, 200, 400, 250}
		if got.maxval != 1023 || !slices.Equal(got.pixels, want) {
			t.Errorf("%s gives %v of %d, want %v", variant, got.pixels, got.maxval, want)
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	dir := t.TempDir()
	refuses := func(name string, written error, keys, out, want string) {
		t.Helper()
		if written != nil {
			t.Fatal(written)
		}
		options := withMatrix("1,0,0,0,1,0,0,0,1")
		options.In = []string{name}
		options.Out = filepath.Join(dir, out)
		kerneltest.Refuses(t, Kernel, keys, options, want)
	}
	array, colour := filepath.Join(dir, "a.npy"), filepath.Join(dir, "colour.png")
	for _, shape := range [][]int{{}, {6}, {1, 1, 6}, {1, 2, 3, 1}} {
		size := 1
		for _, n := range shape {
			size *= n
		}
		refuses(array, arrays.Write(array, arrays.Array[uint8]{Shape: shape, Data: make([]uint8, size)}),
			"", "out.npy", "rows x columns")
	}
	refuses(array, arrays.Write(array, arrays.Array[float32]{Shape: []int{1, 1}, Data: []float32{0.5}}),
		"", "out.npy", "holds float32")
	refuses(array, arrays.Write(array, arrays.Array[int32]{Shape: []int{1, 1}, Data: []int32{1}}),
		"", "out.npy", "uint16")
	refuses(colour, images.Write(colour, images.New(4, 4, 3, 255)), "", "out.pgm", "colour")
	refuses(colour, nil, "width=5", "out.png", "the input has 4")
}

func TestAbsentFolderIsRefusedBeforeTheRun(t *testing.T) {
	e, _ := Kernel.Parse("warp")
	for _, name := range []string{"out.png", "out.npy"} {
		out := filepath.Join(t.TempDir(), "absent", name)
		if _, _, err := kernels.Prepare(e, kernels.Options{Out: out}); err == nil {
			t.Error(name, "passed")
		}
	}
}
