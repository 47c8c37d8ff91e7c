package images

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/longrun"
)

func noise(width, height, planes, maxval int, alpha bool) *Image {
	rng := rand.New(rand.NewPCG(1, 2))
	m := New(width, height, planes, maxval)
	if alpha {
		m.Alpha = make([]uint16, width*height)
	}
	for _, channel := range m.Channels() {
		for i := range channel {
			channel[i] = uint16(rng.IntN(maxval + 1))
		}
	}
	return m
}

func through(t testing.TB, name string, m *Image) *Image {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := Write(path, m); err != nil {
		t.Fatal(err)
	}
	got, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestLosslessFormatsRoundTrip(t *testing.T) {
	for _, name := range []string{"a.png", "a.TIF", "a.pnm"} {
		for _, maxval := range []int{255, 65535} {
			cases := []*Image{
				noise(7, 5, 1, maxval, false), noise(7, 5, 3, maxval, false), noise(7, 5, 3, maxval, true),
			}
			if name == "a.pnm" {
				cases[2] = noise(40000, 1, 1, 1023, false)
			}
			for _, want := range cases {
				if !reflect.DeepEqual(through(t, name, want), want) {
					t.Errorf("%s changed an image of %d channels with maxval %d",
						name, len(want.Channels()), want.Maxval)
				}
			}
		}
	}
}

func TestScalingToTheFormat(t *testing.T) {
	ten := &Image{Width: 3, Height: 1, Maxval: 1023, Planes: [][]uint16{{0, 1023, 2000}}}
	got := through(t, "a.png", ten).Planes
	if !reflect.DeepEqual(got, [][]uint16{{0, 65535, 65535}}) {
		t.Errorf("ten bits became %v", got)
	}
	red := &Image{Width: 1, Height: 1, Maxval: 65535, Planes: [][]uint16{{65535}, {0}, {0}}}
	jpeg := through(t, "a.jpg", red)
	if jpeg.Depth() != 8 || jpeg.Planes[0][0] < 250 || jpeg.Grey()[0] != 76 {
		t.Errorf("red became %v", jpeg)
	}
}

func asPNG(m image.Image) []byte {
	var buf bytes.Buffer
	png.Encode(&buf, m)
	return buf.Bytes()
}

func paletted(colours ...color.Color) string {
	m := image.NewPaletted(image.Rect(0, 0, 2, 1), colours)
	m.Pix[1] = 1
	return string(asPNG(m))
}

var samples = map[string]Image{
	"P5 2 1 255 \n ":                         {2, 1, 255, [][]uint16{{10, 32}}, nil, false},
	"P5\r\n2 1\r\n255\r\nab":                 {2, 1, 255, [][]uint16{{97, 98}}, nil, false},
	"P5\r2 1\r255\r\nb":                      {2, 1, 255, [][]uint16{{10, 98}}, nil, false},
	"P5#a\n2#b\n#c\n 1\n255#d\n#b":           {2, 1, 255, [][]uint16{{35, 98}}, nil, false},
	"P5\n1 1\n1023\n\x03\xff":                {1, 1, 1023, [][]uint16{{1023}}, nil, false},
	"P6\n1 1\n255\nabc\n":                    {1, 1, 255, [][]uint16{{97}, {98}, {99}}, nil, false},
	"P2\n# c\n2 1\n65535\n65535 # c\r\n\t0":  {2, 1, 65535, [][]uint16{{65535, 0}}, nil, false},
	"\ufeffP2 1 1 9 7\r\n":                   {1, 1, 9, [][]uint16{{7}}, nil, false},
	"P3 1 1 9 1 2 3":                         {1, 1, 9, [][]uint16{{1}, {2}, {3}}, nil, false},
	paletted(color.Gray{7}, color.Gray{200}): {2, 1, 255, [][]uint16{{7, 200}}, nil, false},
	paletted(color.Black, color.NRGBA{1, 2, 3, 4}): {
		2, 1, 255, [][]uint16{{0, 1}, {0, 2}, {0, 3}}, []uint16{255, 4}, false,
	},
}

func TestFilesAsTheyAreWritten(t *testing.T) {
	for data, want := range samples {
		got, err := decode([]byte(data))
		if err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%q: got %v, %v; want %v", data, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	read := func(data string) error {
		_, err := decode([]byte(data))
		return err
	}
	boastful := asPNG(image.NewGray(image.Rect(0, 0, 1, 1)))
	binary.BigEndian.PutUint64(boastful[16:], 16000<<32|16000)
	binary.BigEndian.PutUint32(boastful[29:], crc32.ChecksumIEEE(boastful[12:29]))
	const signatureBytes = 8
	padding := []byte("paDd" + strings.Repeat("\x00", 16)) // a chunk's name and data
	chunk := slices.Concat([]byte{0, 0, 0, 16}, padding, binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(padding)))
	lateHeader := slices.Insert(asPNG(image.NewRGBA(image.Rect(0, 0, 1, 1))), signatureBytes, chunk...)
	for want, err := range map[string]error{
		"is not IHDR":        read(string(lateHeader)),
		"not a PNG":          read("GIF89a"),
		"header is damaged":  read("P5 1 1 65536 ab"),
		"empty":              read("P5 0 1 255 "),
		"over the limit":     read("P5 99999999999 99999999999 255 "),
		"hold the 9000 x":    read("P5 9000 9000 255 a"),
		"hold the 2 x 1":     read("P2 2 1 255 1      "),
		"hold the 16000 x":   read(string(boastful)),
		"x=1, y=0":           read("P2 2 1 9 1 10"),
		"x=0, y=1":           read("P5 1 2 97 ab"),
		"image is damaged":   read(paletted(color.Black, color.White)[:60]),
		"end its name":       CheckWritable("a.bmp", 1, 1, 1),
		"colour image":       CheckWritable("a.pgm", 1, 1, 3),
		"transparency":       CheckWritable("a.jpg", 1, 1, 2),
		"more than 65535 pi": CheckWritable("a.jpg", 65536, 1, 1),
		"create the folder":  CheckWritable(filepath.Join(t.TempDir(), "a", "b.png"), 1, 1, 1),
		"correct the header": read("P2 1 2 9 1 2 3 4"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for data := range samples {
		f.Add([]byte(data))
	}
	for _, encode := range []func(io.Writer, *Image) error{encodeTIFF, encodeJPEG} {
		var buf bytes.Buffer
		encode(&buf, noise(2, 2, 1, 255, false))
		f.Add(buf.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := decode(data)
		if err != nil || m.Alpha != nil {
			return
		}
		var buf bytes.Buffer
		EncodeNetpbm(&buf, m)
		again, err := decode(buf.Bytes())
		if err != nil || !reflect.DeepEqual(again, m) {
			t.Errorf("%v came back as %v, %v", m, again, err)
		}
	})
}

func BenchmarkRoundTrip10Mpixel(b *testing.B) {
	longrun.Mark(b)
	m := noise(3872, 2592, 1, 65535, false)
	for _, name := range []string{"a.pgm", "a.tif", "a.png"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				through(b, name, m)
			}
		})
	}
}

func TestGreyHidesWhatIsTransparent(t *testing.T) {
	m := &Image{Width: 3, Height: 1, Maxval: 255, Planes: [][]uint16{{200, 200, 200}}, Alpha: []uint16{0, 51, 255}}
	got, want := m.Grey(), []uint16{0, 40, 200}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
