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

// Mixture returns n bytes that mix four kinds of data: text, noise, bytes so skewed that some get long codes, and
// repeats of every length and distance.
func Mixture(n int, seed byte) []byte {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	const (
		textRun = iota
		noiseRun
		skewedRun
		choices = 5 // the rest are repeats

		sourceBytes     = 8000 // of the text and the noise that runs are taken from
		noiseShortening = 8    // a run of noise is this many times shorter than the other kinds
		lengthBits      = 10   // a run has up to 1 KiB
		distanceBits    = 15   // a repeat starts up to 32 KiB back, which is deflate's whole window
		groupValues     = 8    // the byte values in each group of a skewed run
	)
	text := gzip.Text(sourceBytes, 1)
	noise := Noise(sourceBytes, seed)
	data := []byte{seed} // a repeat needs a byte before it
	for len(data) < n {
		longest := 1 << random.IntN(lengthBits+1)
		length := 1 + random.IntN(longest)
		switch random.IntN(choices) {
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
		default:
			farthest := 1 << random.IntN(distanceBits+1)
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
	w.Header = standard.Header{Name: "name", Comment: strings.Repeat("long ", 200), Extra: []byte("AB\x01\x00x")}
	// The header is valid and the file is in memory, so neither call can fail.
	w.Write(data)
	w.Close()
	return file.Bytes()
}

// Foreign returns a gzip file that has no index, and the file's plain data. The members have every type of block, and
// matches at the greatest distance.
func Foreign() (file, plain []byte) {
	add := func(data []byte, level int) {
		file = append(file, Member(data, level)...)
		plain = append(plain, data...)
	}
	add(Mixture(70_000, 4), standard.BestCompression)
	add(nil, standard.DefaultCompression)
	add([]byte("too short for a code of its own, its own"), standard.DefaultCompression)
	add(Noise(70_000, 5), standard.NoCompression)
	add(bytes.Repeat(Noise(32<<10, 6), 3), standard.DefaultCompression)
	add(Mixture(20_000, 7), standard.HuffmanOnly)
	return file, plain
}
