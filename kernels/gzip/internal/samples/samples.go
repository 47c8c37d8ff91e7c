// Package samples makes the awkward data that the tests of gzip share.
package samples

import (
	"bytes"
	standard "compress/gzip"
	"math/bits"
	"math/rand/v2"
	"strings"

	"github.com/cellbench/cellbench/kernels/gzip"
)

// Noise returns n bytes that do not compress.
func Noise(n int, seed byte) []byte {
	data := make([]byte, n)
	rand.NewChaCha8([32]byte{seed}).Read(data) // always fills data
	return data
}

// windowBits is the base-2 logarithm of deflate's window, 32 KiB, which is the greatest distance of a match.
const windowBits = 15

// These are the kinds of run in a [Mixture].
const (
	textRun = iota
	noiseRun
	skewedRun
	repeatRun
)

// runKinds is the list from which each run's kind is drawn. Repeats are twice as likely as each other kind.
var runKinds = []int{textRun, noiseRun, skewedRun, repeatRun, repeatRun}

// Mixture returns n bytes that mix four kinds of data: text, noise, bytes so skewed that some get long codes, and
// repeats of every length and distance.
func Mixture(n int, seed byte) []byte {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	const (
		textSeed        = 1    // every mixture draws on the same text
		sourceBytes     = 8000 // of the text and the noise that runs are taken from
		noiseShortening = 8    // a run of noise is this many times shorter than the other kinds
		lengthBits      = 10   // a run has up to 1 KiB
		groupValues     = 8    // the byte values in each group of a skewed run
	)
	text := gzip.Text(sourceBytes, textSeed)
	noise := Noise(sourceBytes, seed)
	data := []byte{seed} // a repeat needs a byte before it
	for len(data) < n {
		longest := 1 << random.IntN(lengthBits+1)
		length := 1 + random.IntN(longest)
		kind := runKinds[random.IntN(len(runKinds))]
		switch kind {
		case textRun:
			start := random.IntN(len(text) - length)
			data = append(data, text[start:][:length]...)
		case noiseRun:
			start := random.IntN(len(noise) - length)
			data = append(data, noise[start:][:length/noiseShortening]...)
		case skewedRun:
			for range length {
				// Each group is half as likely as the group before.
				group := bits.TrailingZeros32(random.Uint32())
				value := group*groupValues + random.IntN(groupValues)
				data = append(data, byte(value))
			}
		case repeatRun:
			farthest := 1 << random.IntN(windowBits+1)
			distance := 1 + random.IntN(min(len(data), farthest))
			for range length {
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:n]
}

// Member returns data as compress/gzip writes them, with a name, a comment and an extra field.
func Member(data []byte, level int) []byte {
	var file bytes.Buffer
	w, err := standard.NewWriterLevel(&file, level)
	if err != nil {
		panic(err)
	}
	const subfield = "AB" + "\x01\x00" + "x" // an identifier, a little-endian length of 1, and one byte of data
	w.Header = standard.Header{Name: "name", Comment: strings.Repeat("long ", 200), Extra: []byte(subfield)}
	// The header is valid and the file is in memory, so neither call can fail.
	w.Write(data)
	w.Close()
	return file.Bytes()
}

// Foreign returns a gzip file from another compressor, which lacks the index of blocks that package gzip writes. It
// also returns the file's plain data. The members have every type of block, and matches at the greatest distance.
func Foreign() (file, plain []byte) {
	add := func(data []byte, level int) {
		file = append(file, Member(data, level)...)
		plain = append(plain, data...)
	}
	add(Mixture(70_000, 4), standard.BestCompression)
	add(nil, standard.DefaultCompression)
	add([]byte("too short for a code of its own, its own"), standard.DefaultCompression)
	add(Noise(70_000, 5), standard.NoCompression)
	add(bytes.Repeat(Noise(1<<windowBits, 6), 3), standard.DefaultCompression)
	add(Mixture(20_000, 7), standard.HuffmanOnly)
	return file, plain
}
