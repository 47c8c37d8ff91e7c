package stream

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/testenv"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
)

// madeUp returns a stream whose blocks have random passes and bytes, of which many are 0xff.
func madeUp(f Format, seed uint64) *Stream {
	s, err := New(f)
	if err != nil {
		panic(err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range s.Blocks {
		bitPlanes := random.IntN(f.Depth + 4)
		passes := make([]coder.Pass, coder.Passes(bitPlanes))
		var code []byte
		for n := range passes {
			length := (1 << random.IntN(7)) - 1
			code = append(code, bytes.Repeat([]byte{0xfe + byte(n&1)}, length)...)
			passes[n] = coder.Pass{Bytes: int32(len(code)), Gain: random.Int32N(1000) - 100}
		}
		s.Blocks[i].SetCode(bitPlanes, code, passes)
	}
	return s
}

func TestFilesReadBackAndMeetTheirRate(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		s := madeUp(Format{
			Width:        rapid.IntRange(1, 700).Draw(t, "width"),
			Height:       rapid.IntRange(1, 400).Draw(t, "height"),
			Planes:       rapid.IntRange(1, MaxPlanes).Draw(t, "planes"),
			Depth:        rapid.IntRange(1, MaxDepth).Draw(t, "depth"),
			Levels:       rapid.IntRange(0, MaxLevels).Draw(t, "levels"),
			Irreversible: rapid.Bool().Draw(t, "irreversible"),
		}, rapid.Uint64().Draw(t, "seed"))
		target := Target{Boxed: rapid.Bool().Draw(t, "boxed")}
		if s.Irreversible {
			target.Rate = float64(rapid.IntRange(300, 20_000).Draw(t, "bytes")) / s.RawBytes()
		}
		file, err := s.Write(target)
		limit, _ := s.Limit(target)
		if err != nil || len(file) > limit {
			t.Fatalf("the file has %d bytes, and may have %d: %v", len(file), limit, err)
		}
		read, err := Read(file, MaxSamples)
		if err != nil || read.Format != s.Format {
			t.Fatalf("it reads back as %+v: %v", read, err)
		}
		for i, want := range s.Blocks {
			got := read.Blocks[i]
			sameCode := got.Passes == want.Passes && bytes.Equal(got.Code, want.Code)
			if !sameCode || got.Band.Step != want.Band.Step || (got.Passes > 0 && got.BitPlanes != want.BitPlanes) {
				t.Fatalf("block %d is %+v, not %+v", i, got, want)
			}
		}
	})
}

func smallFile(t testing.TB, irreversible bool) []byte {
	s := madeUp(Format{Width: 70, Height: 9, Planes: 4, Depth: 2, Levels: 2, Irreversible: irreversible}, 1)
	file, err := s.Write(Target{Boxed: true})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestEveryShorterFileIsRefused(t *testing.T) {
	file := smallFile(t, false)
	for _, whole := range [][]byte{file, file[bytes.Index(file, codestreamStart):]} {
		for n := len(signature); n < len(whole); n++ {
			_, err := Read(whole[:n], MaxSamples)
			if err != errCutShort {
				t.Fatalf("%d of %d bytes give %v", n, len(whole), err)
			}
		}
	}
}

const siz, cod, qcd, sot = "\xff\x51", "\xff\x52", "\xff\x5c", "\xff\x90"

// changed returns a file with some bytes replaced, at an offset from the first place where a text stands.
func changed(file []byte, text string, offset int, with ...byte) []byte {
	file = slices.Clone(file)
	copy(file[bytes.Index(file, []byte(text))+offset:], with)
	return file
}

func TestRefusals(t *testing.T) {
	file := smallFile(t, false)
	withoutLengths := changed(changed(file, "jp2c", -4, 0, 0, 0, 0), sot, 6, 0, 0, 0, 0)
	if _, err := Read(withoutLengths, MaxSamples); err != nil {
		t.Error("a box and a tile that reach to the end give", err)
	}
	for want, file := range map[string][]byte{
		"not a JPEG 2000 file":           []byte("\x89PNG\r\n"),
		"a palette":                      changed(file, "cdef", 0, []byte("pclr")...),
		"sYCC":                           changed(file, "colr", 10, sYCC),
		"premultiplied alpha":            changed(file, "cdef", 9, 2),
		"colours in another order":       changed(file, "cdef", 11, 3),
		"beyond Part 1":                  changed(file, siz, 4, 0x80),
		"signed samples":                 changed(file, siz, 40, 0x87),
		"components of different depths": changed(file, siz, 43, 7),
		"samples of 17 bits":             changed(file, siz, 40, 16, 1, 1, 16, 1, 1, 16, 1, 1, 16),
		"the image is 0 x 9":             changed(file, siz, 9, 0),
		"33 levels":                      changed(file, cod, 9, 33),
		"HTJ2K":                          changed(file, cod, 12, 0x40),
		"follow the last packet":         slices.Concat(withoutLengths[:len(file)-2], []byte("\x00\xff\xd9")),
		"runs past the end":              changed(file, cod, 7, 2),
		"derived quantisation":           changed(file, qcd, 4, 0x41),
		"does not suit its wavelet":      changed(file, cod, 13, 0),
		"coefficients of over 30 bits":   changed(file, qcd, 4, 0xe0, 0xf8),
		"(COC)":                          changed(file, qcd, 1, 0x53),
		"QCD is missing":                 changed(file, qcd, 1, 0x64),
	} {
		_, err := Read(file, MaxSamples)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := Read(file, 100)
	if err == nil || !strings.Contains(err.Error(), "the limit is 100") {
		t.Errorf("an image over the caller's limit gives %v", err)
	}
}

// A header can claim any size, and what the reader then allocates and walks through must stay small.
func TestHugeClaimsAreCheap(t *testing.T) {
	side := binary.BigEndian.AppendUint32(nil, 8000)
	sizes := slices.Concat(side, side, make([]byte, 8), side, side)
	huge := changed(smallFile(t, false), siz, 6, sizes...)
	for want, file := range map[string][]byte{
		"damaged":                    huge,
		"code blocks, and the limit": changed(huge, cod, 10, 0, 0),
		"the limit on their product": changed(huge, cod, 6, 0xff, 0xff),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(file, MaxSamples)
		runtime.ReadMemStats(&after)
		bytes := after.TotalAlloc - before.TotalAlloc
		if err == nil || !strings.Contains(err.Error(), want) || bytes > 20e6 {
			t.Errorf("got %v after allocating %d bytes, want %q", err, bytes, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(smallFile(f, false))
	f.Add(smallFile(f, true))
	f.Fuzz(func(t *testing.T, file []byte) {
		original := slices.Clone(file)
		s, err := Read(file, 1<<20)
		if !bytes.Equal(file, original) {
			t.Fatal("reading has changed the file")
		}
		if err != nil {
			return
		}
		covered := 0
		for _, b := range s.Blocks {
			covered += area(b.Rect.Size())
			tooLarge := max(b.Rect.Dx(), b.Rect.Dy()) > coder.Side || len(b.Code) > coder.MaxBytes
			if tooLarge || b.Rect.Empty() || !b.Rect.In(s.Rect()) || b.Passes > coder.Passes(b.BitPlanes) {
				t.Fatalf("the decoder cannot take %+v", b)
			}
		}
		if covered != s.Samples() {
			t.Fatalf("the blocks cover %d of %d samples", covered, s.Samples())
		}
	})
}
