package jpeg2000cell

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/jpeg2000"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConform(t *testing.T) {
	const small = "width=21/height=10/levels=2/spes=2"
	kerneltest.Conform(t, Kernel, small, "case=lossy/rate=0.6/direction=decode/"+small,
		"variant=unrolled/case=lossy/rate=0.6/depth=16/"+small,
		"variant=unrolled/direction=decode/width=1/height=1/planes=1/spes=1")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func imageOf(m *jpeg2000.Image) *images.Image {
	return images.FromChannels(m.Width, m.Height, (1<<m.Depth)-1, m.Planes)
}

func TestFilesGoThereAndBackWithTheHostsBytes(t *testing.T) {
	const twoStrips = stripColumns + 3
	for i, c := range []struct {
		*jpeg2000.Image
		keys, extension string
	}{
		{jpeg2000.Scene(135, 67, 1, 12, 1), "variant=reference/transform=tuned/spes=3", ".pgm"},
		{jpeg2000.Scene(twoStrips, 2, 3, 16, 1), "variant=simd/transform=overlapped/spes=16", ".ppm"},
		{jpeg2000.Scene(67, 135, 4, 8, 1), "variant=unrolled", ".png"},
		{jpeg2000.Scene(30, 20, 4, 16, 1), "machine=host", ".png"},
	} {
		dir := t.TempDir()
		in, out := filepath.Join(dir, "in"+c.extension), filepath.Join(dir, "out"+c.extension)
		coded := filepath.Join(dir, []string{"coded.JP2", "coded.j2k"}[i%2])
		must(t, images.Write(in, imageOf(c.Image)))
		kerneltest.Run(t, Kernel, c.keys, kernels.Options{In: []string{in}, Out: coded})
		kerneltest.Run(t, Kernel, c.keys+"/direction=decode", kernels.Options{In: []string{coded}, Out: out})

		want, err := jpeg2000.Encode(c.Image, jpeg2000.Options{Levels: jpeg2000.DefaultLevels, Boxed: i%2 == 0}, 0)
		must(t, err)
		got, err := os.ReadFile(coded)
		if !bytes.Equal(got, want) {
			t.Errorf("%s writes %d bytes that are not the host's %d: %v", c.keys, len(got), len(want), err)
		}
		restored, err := images.Read(out)
		if !reflect.DeepEqual(restored, imageOf(c.Image)) {
			t.Errorf("%s restores another image: %v", c.keys, err)
		}
	}
}

func TestEveryVariantLosesWhatTheHostDoes(t *testing.T) {
	psnr := func(keys string) float64 {
		r := kerneltest.Run(t, Kernel, "case=lossy/width=90/height=50/"+keys, kernels.Options{})
		value, _ := r.Metric("psnr-db")
		return value
	}
	want := psnr("machine=host")
	for _, variant := range Kernel.Variants {
		got := psnr("variant=" + variant)
		if math.Abs(got-want) > 0.05 || got < 35 {
			t.Errorf("%s has %g dB, and the host %g", variant, got, want)
		}
	}
}

func TestALossyFileThatLeavesOutEveryBlockIsRejected(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "case=lossy/width=90/height=50/rate=0.2", kernels.Options{}).(*problem)
	must(t, p.Verify())

	grey := jpeg2000.Scene(p.Width, p.Height, len(p.original.Planes), p.Depth, 1)
	for _, plane := range grey.Planes {
		for i := range plane {
			plane[i] = 1 << (p.Depth - 1) // every coefficient of this image is zero
		}
	}
	var err error
	p.file, err = jpeg2000.Encode(grey, p.options(), 0)
	must(t, err)
	err = p.Verify()
	if err == nil || !strings.Contains(err.Error(), "root mean square") {
		t.Errorf("got %v, want a complaint about the error", err)
	}
}

// checkerboard returns a colour image of black and white squares, the first of them white.
func checkerboard(square, depth int) *jpeg2000.Image {
	const width, height, planes = 45, 38, 3
	m := jpeg2000.NewImage(width, height, planes, depth)
	for _, plane := range m.Planes {
		for i := range plane {
			column, row := i%width/square, i/width/square
			if (column+row)%2 == 0 {
				plane[i] = (1 << depth) - 1
			}
		}
	}
	return m
}

// Regular pictures can put many samples near a tie at once, where two correct decoders may round them differently.
func TestLossyDecodingsOfRegularPicturesPass(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in.j2k")
	for _, depth := range []int{1, 8, 16} {
		white := checkerboard(64, depth)
		black := jpeg2000.NewImage(white.Width, white.Height, len(white.Planes), depth)
		for name, m := range map[string]*jpeg2000.Image{
			"black": black, "white": white, "fine": checkerboard(1, depth), "coarse": checkerboard(4, depth),
		} {
			for _, levels := range []int{0, jpeg2000.DefaultLevels} {
				t.Run(fmt.Sprintf("%s/depth=%d/levels=%d", name, depth, levels), func(t *testing.T) {
					file, err := jpeg2000.Encode(m, jpeg2000.Options{Rate: 0.5, Levels: levels}, 0)
					must(t, err)
					must(t, os.WriteFile(path, file, 0o666))
					for _, keys := range []string{"machine=host", "variant=reference/spes=2", "variant=unrolled/spes=2"} {
						kerneltest.Run(t, Kernel, "direction=decode/"+keys, kernels.Options{In: []string{path}})
					}
				})
			}
		}
	}
}

func TestOneWrongSampleOfALossyDecodingIsRejected(t *testing.T) {
	// Each depth has the bit to flip. At a depth of 16, floating-point error may reach the lowest bits.
	for depth, bit := range map[int]uint16{1: 1, 8: 1, 16: 8} {
		keys := fmt.Sprint("case=lossy/direction=decode/width=90/height=50/rate=0.5/depth=", depth)
		p := kerneltest.Solve(t, Kernel, keys, kernels.Options{}).(*problem)
		must(t, p.Verify())

		p.decoded.Planes[1][2*p.Width+3] ^= bit
		err := p.Verify()
		if err == nil || !strings.Contains(err.Error(), "plane 1, row 2, column 3") {
			t.Errorf("at a depth of %d got %v, want a complaint about the sample", depth, err)
		}
	}
}

// Each block is executed once, on one SPE, and its cycles are then used on eight.
func TestEightSPEsGiveSixTimesOne(t *testing.T) {
	for _, problem := range Kernel.Cases {
		for _, direction := range []string{"encode", "decode"} {
			keys := fmt.Sprintf("case=%s/direction=%s/spes=", problem, direction)
			options := kernels.Options{Options: cellmodel.Options{Memo: new(cellmodel.Memo)}}
			one := kerneltest.Run(t, Kernel, keys+"1", options)
			options.Mode, options.FastOnly = cellmodel.Fast, true
			eight := kerneltest.Run(t, Kernel, keys+"8", options)
			if one.Seconds < 6*eight.Seconds {
				t.Errorf("%s1 takes %g s, and eight %g s", keys, one.Seconds, eight.Seconds)
			}
		}
	}
}

func TestStagesAddUpAndThePPEsAreItsKeys(t *testing.T) {
	const keys = "case=lossy/width=64/height=64/planes=1/levels=1/rate=0.0625/" // four blocks, and 256 bytes
	stages := func(costs string) map[Stage]float64 {
		r := kerneltest.Run(t, Kernel, keys+costs, kernels.Options{})
		seconds := map[Stage]float64{}
		sum := 0.0
		for _, stage := range Stages {
			seconds[stage], _ = r.Metric(stage.Metric())
			sum += seconds[stage]
		}
		if math.Abs(sum/r.Seconds-1) > 1e-9 {
			t.Errorf("the stages take %v, and the whole %g s", seconds, r.Seconds)
		}
		return seconds
	}
	free, dear := stages("pass_ns=0/block_ns=0/byte_ns=0"), stages("pass_ns=100/block_ns=1000/byte_ns=10")
	if free[RateControl]+free[Packets] != 0 || dear[RateControl] == 0 || math.Abs(dear[Packets]-6560e-9) > 1e-9 {
		t.Errorf("with no costs the stages take %v, and with some %v", free, dear)
	}
}

func TestAFileToDecodeNamesItsCase(t *testing.T) {
	for want, rate := range map[string]float64{"lossless": 0, "lossy": 0.5} {
		file, err := jpeg2000.Encode(jpeg2000.Scene(20, 20, 3, 8, 1), jpeg2000.Options{Rate: rate}, 0)
		must(t, err)
		path := filepath.Join(t.TempDir(), "in.j2k")
		must(t, os.WriteFile(path, file, 0o666))
		r := kerneltest.Run(t, Kernel, "direction=decode/machine=host", kernels.Options{In: []string{path}})
		if r.Experiment.Case() != want {
			t.Errorf("the decoding of a %s file is called %v", want, r.Experiment)
		}
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	file, err := jpeg2000.Encode(jpeg2000.Scene(20, 20, 3, 8, 1), jpeg2000.Options{}, 0)
	must(t, err)
	whole, cut := filepath.Join(dir, "whole.j2k"), filepath.Join(dir, "cut.j2k")
	must(t, os.WriteFile(whole, file, 0o666))
	must(t, os.WriteFile(cut, file[:len(file)/2], 0o666))
	to := func(name string, in ...string) kernels.Options {
		return kernels.Options{In: in, Out: filepath.Join(dir, name)}
	}

	kerneltest.Refuses(t, Kernel, "direction=decode", to("out.png", cut), "cut.j2k: it is cut short")
	kerneltest.Refuses(t, Kernel, "direction=decode", to("out.pgm", whole), "cannot hold a colour image")
	kerneltest.Refuses(t, Kernel, "direction=decode/case=lossy", to("out.png", whole), "the input has lossless")
	kerneltest.Refuses(t, Kernel, "direction=decode/rate=0.2", to("out.png", whole), "leave rate out")
	kerneltest.Refuses(t, Kernel, "direction=encode", to("out.jp2", whole), "use direction=decode")
	kerneltest.Refuses(t, Kernel, "direction=encode", to("out.png"), "end its name in .jp2 or .j2k")
	kerneltest.Refuses(t, Kernel, "rate=0.2", to("out.jp2"), "use case=lossy")
	kerneltest.Refuses(t, Kernel, "case=lossy/width=8/height=8", to("out.jp2"), "use a higher rate")
	kerneltest.Refuses(t, Kernel, "levels=9", to("out.jp2"), "from 0 to 8")
	kerneltest.Refuses(t, Kernel, "machine=host/pass_ns=1", to("out.jp2"), "leave it out for machine=host")
	kerneltest.Refuses(t, Kernel, "spu.local_store_kib=128", to("out.jp2"), "do not fit")
	kerneltest.Refuses(t, Kernel, "width=16000/height=16000/planes=1", to("out.jp2"), "outgrow the model's")
	written, _ := filepath.Glob(filepath.Join(dir, "out*"))
	if len(written) > 0 {
		t.Errorf("refusals have written %v", written)
	}
}
