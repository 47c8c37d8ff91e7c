package mpeg2

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// sample is a corner of the clip's scene, in ten interlaced pictures of 103 x 94 and two groups. ffmpeg encoded it with
// all its optional tools, and several slices to a row.
func sample(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/fields.m2v")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustOpen(t testing.TB, data []byte) *Video {
	t.Helper()
	v, err := Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func y4m(t testing.TB, v *Video, o Options) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := v.WriteY4M(&out, o); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// framesOf returns the bytes of each of a stream's frames.
func framesOf(t testing.TB, data []byte) []string {
	t.Helper()
	return strings.Split(string(y4m(t, mustOpen(t, data), Options{})), "FRAME\n")[1:]
}

// faultOf returns the error of opening or decoding a stream.
func faultOf(data []byte) error {
	v, err := Open(data)
	if err != nil {
		return err
	}
	return v.WriteY4M(io.Discard, Options{Threads: 1})
}

func startCode(last byte) []byte { return append([]byte(prefix), last) }

// secondGroup returns a stream from its last sequence header on.
func secondGroup(data []byte) []byte { return data[bytes.LastIndex(data, startCode(sequenceCode)):] }

// A field is some bits of a header, which is the first to follow a start code, after skipping some like it.
type field struct {
	code         byte
	skipped      int
	first, width int
}

var (
	widthField       = field{sequenceCode, 0, 0, 12}
	secondWidthField = field{sequenceCode, 1, 0, 12}
	aspectField      = field{sequenceCode, 0, 24, 4}
	rateField        = field{sequenceCode, 0, 28, 4}
	chromaField      = field{extensionCode, 0, 13, 2}
	closedField      = field{groupCode, 0, 25, 1}
	kindField        = field{pictureCode, 0, 10, 3}
	extensionField   = field{extensionCode, 0, 0, 4}
	structureField   = field{extensionCode, 2, 22, 2}
	concealmentField = field{extensionCode, 2, 26, 1}
	rangeField       = field{extensionCode, 2, 4, 4}
)

// with returns a copy of a stream in which a field has a value.
func with(data []byte, f field, value int) []byte {
	data = slices.Clone(data)
	header := data
	for range f.skipped + 1 {
		_, header, _ = bytes.Cut(header, startCode(f.code))
	}
	for i := range f.width {
		at := (f.first + i) / 8
		place := 7 - (f.first+i)%8
		bit := byte(value>>(f.width-1-i)) & 1
		header[at] &^= 1 << place
		header[at] |= bit << place
	}
	return data
}

// beforeSlices returns a copy of a stream with more bytes after its first picture's headers.
func beforeSlices(data, more []byte) []byte {
	at := bytes.Index(data, startCode(firstSliceCode))
	return slices.Concat(data[:at], more, data[at:])
}

// withMatrixExtension gives a stream another matrix for its blocks that are not intra.
func withMatrixExtension(data []byte) []byte {
	extension := append(startCode(extensionCode), make([]byte, 1+len(matrix{}))...)
	extension = with(extension, field{extensionCode, 0, 0, 6}, matrixExtension<<2|0b01)
	for i := range len(matrix{}) {
		extension = with(extension, field{extensionCode, 0, 6 + 8*i, 8}, 30-i/3)
	}
	return beforeSlices(data, extension)
}

func TestOptionsChangeNothing(t *testing.T) {
	v := mustOpen(t, sample(t))
	want := y4m(t, v, Options{Threads: 1, Plain: true})
	for _, threads := range []int{1, 2, 7} {
		if !bytes.Equal(y4m(t, v, Options{Threads: threads}), want) {
			t.Errorf("%d threads give other frames", threads)
		}
	}
}

func TestClip(t *testing.T) {
	v := mustOpen(t, Clip())
	want := Format{704, 480, Ratio{30000, 1001}, Ratio{10, 11}, Progressive}
	kinds := ""
	for _, i := range v.DisplayOrder() {
		kinds += map[codec.Kind]string{codec.I: "I", codec.P: "P", codec.B: "B"}[v.Pictures[i].Coding.Kind]
	}
	if v.Format != want || kinds != "IBBPBBPBBPBBP" {
		t.Errorf("the clip is %+v, with the pictures %s", v.Format, kinds)
	}
}

func TestPartsOfAStream(t *testing.T) {
	data := sample(t)
	whole := framesOf(t, data)
	open := framesOf(t, secondGroup(data))
	if !slices.Equal(open, whole[6:]) {
		t.Errorf("an open group gives %d frames that are not the last 4", len(open))
	}
	closed := framesOf(t, with(secondGroup(data), closedField, 1))
	if len(closed) != 6 || !slices.Equal(closed[2:], open) {
		t.Errorf("a closed group gives %d frames, and not its two B pictures and then those", len(closed))
	}
	padding := make([]byte, 1000)
	twice := slices.Concat(padding, data, startCode(endCode), data, padding, startCode(endCode), padding)
	if !slices.Equal(framesOf(t, twice), slices.Concat(whole, whole)) {
		t.Error("two sequences with padding give other frames than each alone")
	}
	first, err := OpenFirst(data[:len(data)-50], 4)
	if err != nil || len(first.Pictures) != 4 || !bytes.HasSuffix(y4m(t, first, Options{}), []byte(whole[3])) {
		t.Errorf("the start of a stream that is cut short does not give its frames: %v", err)
	}
}

func TestAspectFollowsTheDisplay(t *testing.T) {
	const width, height = 160, 94
	const code4to3, code16to9 = 2, 3
	data := with(secondGroup(sample(t)), widthField, width)
	for _, c := range []struct {
		name                     string
		aspectCode, displayWidth int
		want                     Ratio
	}{
		{"a 4:3 frame", code4to3, width, Ratio{47, 60}},
		{"a 4:3 part of a 16:9 frame", code4to3, width * 3 / 4, Ratio{47, 45}},
		{"a 16:9 frame that names its 4:3 part", code16to9, width * 3 / 4, Ratio{47, 45}},
		{"a display of no width", code4to3, 0, Ratio{47, 60}},
	} {
		extension := append(startCode(extensionCode), displayExtension<<4, 0, 0b10, 0, 0) // with the marker bit
		extension = with(extension, field{extensionCode, 0, 8, 14}, c.displayWidth)
		extension = with(extension, field{extensionCode, 0, 23, 14}, height)
		at := bytes.Index(data, startCode(groupCode))
		stream := slices.Concat(data[:at], extension, data[at:])
		got := mustOpen(t, with(stream, aspectField, c.aspectCode)).Aspect
		if got != c.want {
			t.Errorf("%s has samples of %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	data := sample(t)
	packet := "G" + strings.Repeat("\xff", 187)
	startsWithP := with(data, kindField, 2)
	for want, stream := range map[string][]byte{
		"it is not MPEG-2 video":                     nil,
		"which starts with a sequence header":        data[1:],
		"a program stream (.mpg or .vob); extract":   startCode(0xba),
		"a transport stream (.ts); extract":          []byte(packet + packet + packet),
		"an MP4 or QuickTime file; extract":          []byte("\x00\x00\x00\x20ftypisom"),
		"a Matroska file; extract":                   []byte("\x1a\x45\xdf\xa3"),
		"an AVI file; extract":                       []byte("RIFFsizeAVI LIST"),
		"or MPEG-1, which this decoder":              with(data, extensionField, 2),
		"picture 1 uses 4:2:2 chroma":                with(data, chromaField, 2),
		"picture 1 uses 4:4:4 chroma":                with(data, chromaField, 3),
		"picture 1 uses scalable coding":             beforeSlices(data, append(startCode(extensionCode), 0x51)),
		"picture 2 uses field pictures":              with(data, structureField, 1),
		"picture 2 uses concealment motion vectors":  with(data, concealmentField, 1),
		"picture 5 uses another size of frame":       with(data, secondWidthField, 104),
		"is 1921 x 94, and the limit is 1920 x 1152": with(data, widthField, 1921),
		"its sequence header has a forbidden value":  with(data, rateField, 0),
		"its coding extension has a forbidden value": with(data, rangeField, 15),
		"it is not an I, P or B picture":             with(data, kindField, 4),
		"picture 1 is predicted":                     with(startsWithP, field{extensionCode, 1, 4, 8}, 0x11),
	} {
		err := faultOf(stream)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCutStreamsNameThePicture(t *testing.T) {
	data := sample(t)
	v := mustOpen(t, data)
	start := startCodeBytes
	for _, p := range v.Pictures {
		// A stream that ends with a picture, or with zeros after one, is whole.
		end := p.Rows[len(p.Rows)-1].End
		want := regexp.MustCompile(fmt.Sprintf(`^picture %d\b.* is cut short$`, p.Number))
		for length := start; length < end; length += 1 + (length-start)/32 {
			err := faultOf(data[:length])
			if !want.MatchString(fmt.Sprint(err)) {
				t.Fatalf("%d bytes, which end in picture %d, give %v", length, p.Number, err)
			}
		}
		start = end + startCodeBytes
	}
}

// namesAPicture matches the errors of a stream that starts well.
var namesAPicture = regexp.MustCompile(`^picture \d+\b[^\n]+$`)

func TestDamageNamesThePicture(t *testing.T) {
	data := sample(t)
	r := rand.New(rand.NewPCG(1, 2))
	const trials = 500
	noticed := 0
	for range trials {
		spoilt := slices.Clone(data)
		at := startCodeBytes + r.IntN(len(data)-startCodeBytes)
		for i := at; i < min(at+4, len(data)); i++ {
			spoilt[i] = byte(r.Uint32() >> r.IntN(40))
		}
		if err := faultOf(spoilt); err != nil {
			noticed++
			if !namesAPicture.MatchString(err.Error()) {
				t.Errorf("damage at %d gives %v", at, err)
			}
		}
	}
	if noticed < trials/2 { // the format has no checksum, so some damage is just another picture
		t.Errorf("%d of %d are noticed", noticed, trials)
	}
}

func TestDecodeStopsAtShowsError(t *testing.T) {
	for _, last := range []int{1, 2} { // an I picture, and a B one
		shown := 0
		err := mustOpen(t, sample(t)).Decode(Options{}, func(*image.YCbCr) error {
			shown++
			if shown == last {
				return io.ErrClosedPipe
			}
			return nil
		})
		if !errors.Is(err, io.ErrClosedPipe) || shown != last {
			t.Errorf("%d frames are shown, want %d, and the error is %v", shown, last, err)
		}
	}
}

// Any bytes give frames, or an error of one line.
func FuzzDecode(f *testing.F) {
	data := sample(f)
	f.Add(data)
	f.Add(withMatrixExtension(secondGroup(data)))
	f.Fuzz(func(t *testing.T, data []byte) {
		err := faultOf(data)
		if err != nil && checkStart(data) == nil && !namesAPicture.MatchString(err.Error()) {
			t.Error(err)
		}
	})
}

func Example() {
	video, err := Open(Clip())
	if err != nil {
		fmt.Println(err)
		return
	}
	frames := 0
	err = video.Decode(Options{}, func(frame *image.YCbCr) error {
		frames++
		return nil
	})
	fmt.Println(frames, "frames of", video.Width, "x", video.Height, err)
	// Output: 13 frames of 704 x 480 <nil>
}
