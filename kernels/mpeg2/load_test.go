package mpeg2

import (
	"bytes"
	"math/bits"
	"testing"

	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

func TestALoadedRowEndsWithAStartCodesZerosAndTheMargin(t *testing.T) {
	const (
		wordBits       = 32
		startCodeZeros = 23
	)
	var w worker
	for length := 12; length > 0; length-- { // so that each row reuses the words of a longer one
		w.load(bytes.Repeat([]byte{0xff}, length))
		ones := 0
		for _, word := range w.words {
			ones += bits.OnesCount32(word)
		}
		if ones != 8*length {
			t.Errorf("a row of %d bytes is loaded with %d bits set", length, ones)
		}
		zeros := wordBits*len(w.words) - ones
		want := startCodeZeros + wordBits*codec.MarginWords
		if zeros < want {
			t.Errorf("a row of %d bytes is followed by %d zeros, want at least %d", length, zeros, want)
		}
	}
}
