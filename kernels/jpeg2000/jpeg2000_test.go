package jpeg2000

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/testenv"
)

func encode(t testing.TB, m *Image, o Options) []byte {
	t.Helper()
	file, err := Encode(m, o, 0)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func decode(t testing.TB, file []byte) *Image {
	t.Helper()
	m, err := Decode(file, MaxSamples, 0)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// harsh returns an image whose samples are all black or brightest, at random.
func harsh(width, height, planes, depth int, seed uint64) *Image {
	m := NewImage(width, height, planes, depth)
	random := rand.New(rand.NewPCG(seed, 0))
	for _, plane := range m.Planes {
		for i := range plane {
			plane[i] = uint16(random.IntN(2) * ((1 << depth) - 1))
		}
	}
	return m
}

func drawImage(t *rapid.T) *Image {
	generate := Scene
	if rapid.Bool().Draw(t, "harsh") {
		generate = harsh
	}
	return generate(
		rapid.IntRange(1, 150).Draw(t, "width"),
		rapid.IntRange(1, 80).Draw(t, "height"),
		rapid.IntRange(1, MaxPlanes).Draw(t, "planes"),
		rapid.IntRange(1, MaxDepth).Draw(t, "depth"),
		rapid.Uint64().Draw(t, "seed"))
}

func TestLosslessRestoresEverySample(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		m := drawImage(t)
		o := Options{Levels: rapid.IntRange(0, MaxLevels).Draw(t, "levels"), Boxed: rapid.Bool().Draw(t, "boxed")}
		file, err := Encode(m, o, 1)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Decode(file, MaxSamples, 1)
		if !reflect.DeepEqual(got, m) {
			t.Fatal("the file gives another image:", err)
		}
	})
}

func TestLossyMeetsItsRateAndPassesCheck(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		m := drawImage(t)
		o := Options{
			Rate:   float64(rapid.IntRange(1, 100).Draw(t, "percent")) / 100,
			Levels: rapid.IntRange(0, MaxLevels).Draw(t, "levels"),
		}
		limit := o.Rate * float64(m.Width*m.Height*len(m.Planes)*m.Depth) / 8
		file, err := Encode(m, o, 1)
		const longestHeaders = 200
		if err != nil && limit < longestHeaders && strings.Contains(err.Error(), "use a higher rate") {
			return
		}
		if err != nil || float64(len(file)) > limit {
			t.Fatalf("the file has %d bytes, and may have %g: %v", len(file), limit, err)
		}
		if err := Check(file, m, 1); err != nil {
			t.Fatal(err)
		}
	})
}

// saturated returns an image in which one colour difference has the signs of the 5/3 low-pass filter, so that its
// coefficients outgrow the usual two guard bits.
func saturated() *Image {
	const side = 16
	m := NewImage(side, side, 3, 8)
	negativeTap := func(at int) bool { return at%8 == 2 || at%8 == 6 }
	for i := range side * side {
		if negativeTap(i%side) == negativeTap(i/side) {
			m.Planes[2][i] = 255
		} else {
			m.Planes[1][i] = 255
		}
	}
	return m
}

func TestSaturatedColoursGetMoreGuardBits(t *testing.T) {
	m := saturated()
	file := encode(t, m, Options{Levels: 1})
	quantisation := bytes.Index(file, []byte("\xff\x5c")) // the marker QCD
	guardBits := file[quantisation+4] >> 5
	if guardBits != 3 || !reflect.DeepEqual(decode(t, file), m) {
		t.Errorf("the file has %d guard bits, or gives another image", guardBits)
	}
}

// A mistake that the encoder and the decoder share shows only to another program. OpenJPEG restores this file, in
// TestOpenJPEGRestoresOurLosslessFiles.
func TestAFileThatOpenJPEGHasRead(t *testing.T) {
	file := encode(t, Scene(257, 129, 3, 8, 1), Options{Levels: DefaultLevels, Boxed: true})
	sum := crc32.ChecksumIEEE(file)
	if sum != 0x2c12940a {
		t.Errorf("the file has %d bytes, with the checksum %#x", len(file), sum)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	m := Scene(300, 200, 3, 8, 1)
	for _, rate := range []float64{0, 0.05} {
		one, _ := Encode(m, Options{Rate: rate, Levels: DefaultLevels}, 1)
		five, _ := Encode(m, Options{Rate: rate, Levels: DefaultLevels}, 5)
		first, _ := Decode(one, MaxSamples, 1)
		second, _ := Decode(one, MaxSamples, 5)
		if len(one) == 0 || !bytes.Equal(one, five) || !reflect.DeepEqual(first, second) {
			t.Errorf("at a rate of %g, one thread and five differ", rate)
		}
	}
}

func TestCheckFindsAnotherImage(t *testing.T) {
	for _, rate := range []float64{0, 0.5} {
		m := Scene(60, 40, 1, 8, 1)
		file := encode(t, m, Options{Rate: rate, Levels: 2})
		m.Planes[0][1234] ^= 16
		if Check(file, m, 0) == nil || Check(file, Scene(40, 60, 1, 8, 1), 0) == nil {
			t.Errorf("at a rate of %g, a file passes for another image", rate)
		}
	}
}

func TestEncodeRefusals(t *testing.T) {
	good := NewImage(8, 8, 1, 8)
	for want, c := range map[string]struct {
		*Image
		Options
	}{
		"the image is 0 x 8":     {Image: NewImage(0, 8, 1, 8)},
		"has 5 components":       {Image: NewImage(8, 8, 5, 8)},
		"samples of 17 bits":     {Image: NewImage(8, 8, 1, 17)},
		"the limit is 268435456": {Image: &Image{Width: MaxSide, Height: MaxSide, Depth: 8, Planes: good.Planes}},
		"has 64 samples, not 9":  {Image: &Image{Width: 9, Height: 8, Depth: 8, Planes: good.Planes}},
		"needs over 8 bits":      {Image: &Image{Width: 1, Height: 1, Depth: 8, Planes: [][]uint16{{256}}}},
		"9 levels":               {good, Options{Levels: 9}},
		"the rate is NaN":        {good, Options{Rate: math.NaN()}},
		"use a higher rate":      {good, Options{Rate: 0.5}},
	} {
		_, err := Encode(c.Image, c.Options, 0)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func seedFiles(t testing.TB) [][]byte {
	return [][]byte{
		encode(t, Scene(9, 7, 4, 8, 1), Options{Levels: 2, Boxed: true}),
		encode(t, Scene(70, 5, 1, 16, 1), Options{Levels: 3, Rate: 0.3}),
	}
}

// checkAnyFile sees that a file gives an error of one line, or else a well-formed image.
func checkAnyFile(t *testing.T, file []byte) {
	m, err := Decode(file, 1<<14, 1)
	if err == nil {
		err = m.checkSamples()
		if err != nil {
			t.Fatal(err)
		}
	} else if strings.Contains(err.Error(), "\n") {
		t.Fatalf("the error has several lines: %v", err)
	}
}

func TestAnyOneByteMayBeDamaged(t *testing.T) {
	for _, file := range seedFiles(t) {
		for i, was := range file {
			for _, value := range []byte{0, 0xff, was + 1, was ^ 0x10, was} {
				file[i] = value
				checkAnyFile(t, file)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range seedFiles(f) {
		f.Add(file)
	}
	f.Fuzz(checkAnyFile)
}
