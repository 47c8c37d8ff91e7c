package codec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/round"
)

func TestNoCodeStartsAnother(t *testing.T) {
	lists := [][]code{
		incrementCodes[:], typeCodes[I][:], typeCodes[P][:], typeCodes[B][:], patternCodes[:], motionCodes[:],
		lumaSizeCodes[:], chromaSizeCodes[:],
	}
	for format := range tokenTables {
		var list []code
		for _, row := range coefficientCodes {
			list = append(list, row.codes[format])
		}
		lists = append(lists, list)
	}
	for _, list := range lists {
		for i, a := range list {
			for j, b := range list {
				if i != j && a.length > 0 && a.length <= b.length && b.bits>>(b.length-a.length) == a.bits {
					t.Errorf("%0*b starts %0*b", a.length, a.bits, b.length, b.bits)
				}
			}
		}
	}
}

// plainCoding is that of a picture of three macroblocks by two, with flat matrices and a scan down the columns.
func plainCoding(kind Kind) *Coding {
	c := &Coding{Layout: Layout{Columns: 3, Rows: 2}, Kind: kind}
	for i := range c.Scan {
		c.Scan[i] = uint8(i)
		c.IntraWeights[i] = 16
		c.InterWeights[i] = 16
	}
	return c
}

// parseRow parses a picture's first row, which must fit one batch.
func parseRow(c *Coding, data []byte) (*Batch, *Pieces, Progress) {
	words := make([]uint32, round.Pieces(8*len(data)+startCodeZeros, wordBits)+MarginWords)
	for i, b := range data {
		words[i/4] |= uint32(b) << (24 - 8*(i%4))
	}
	var p Parser
	p.Start(c, Row{Words: words, End: 8 * len(data)})
	b, pieces := new(Batch), new(Pieces)
	return b, pieces, p.Parse(b, pieces)
}

// slice returns one with a quantiser scale of 8, given the rest of its bits as text.
func slice(parts ...string) (data []byte) {
	text := strings.ReplaceAll("00100 0"+strings.Join(parts, ""), " ", "") + "0000000"
	data = []byte{0, 0, 1, 1}
	for ; len(text) >= 8; text = text[8:] {
		var b byte
		fmt.Sscanf(text[:8], "%b", &b)
		data = append(data, b)
	}
	return data
}

// These are parts of slices.
const (
	next, afterOne = "1", "011"   // increments
	still          = "001 10 1 1" // in a P picture, a frame's vector of zero and no blocks
	oneBlock       = "01 0 1010"  // in a P picture, no vector, and the first block
	greyBlocks     = "0 100 10 100 10 100 10 100 10 00 10 00 10"
	end            = "10"
)

func escaped(run, level int) string { return fmt.Sprintf("000001 %06b %012b", run, level&0xfff) }

func TestFaults(t *testing.T) {
	for name, c := range map[string]struct {
		kind Kind
		data []byte
		want Fault
	}{
		"a skip":              {P, slice(next, still, afterOne, still), None},
		"two slices":          {P, append(slice(next, still), slice(afterOne, still, next, still)...), None},
		"a gap between them":  {P, append(slice(next, still), slice("010", still)...), BadAddress},
		"too few":             {P, slice(next, still, next, still), Cut},
		"too many":            {P, slice(next, still, afterOne, still, next, still), BadAddress},
		"a skip past the end": {P, slice(next, still, "010", still), BadAddress},
		"a skip after intra":  {B, slice(next, "00011", greyBlocks, afterOne, "00011", greyBlocks), BadSkip},
		"a skip in I":         {I, slice(next, "1", greyBlocks, afterOne, "1", greyBlocks), BadSkip},
		"a vector leftwards":  {P, slice(next, "001 10 011 1", afterOne, still), BadVector},
		"a vector upwards":    {P, slice(next, "001 10 1 011", afterOne, still), BadVector},
		"a vector rightwards": {P, slice(next, still, afterOne, "001 10 010 1"), BadVector},
		"dual prime":          {P, slice(next, "001 11 1 1", afterOne, still), DualPrime},
		"a long block":        {P, slice(next, oneBlock, escaped(63, 1), escaped(0, 1), end, afterOne, still), BadCode},
		"a level of zero":     {P, slice(next, oneBlock, escaped(0, 0), end, afterOne, still), BadCode},
	} {
		_, _, got := parseRow(plainCoding(c.kind), c.data)
		if got.Fault != c.want {
			t.Errorf("%s gives fault %d, want %d", name, got.Fault, c.want)
		}
	}
}

func TestCoefficientsSaturateAndHaveAnOddSum(t *testing.T) {
	for bits, want := range map[string]Block{
		"1 1":                                {0: {-12}, 7: {7: 1}},
		escaped(1, 2047):                     {0: {1: 2047}},
		escaped(1, -2047):                    {0: {1: -2048}, 7: {7: 1}},
		escaped(8, 2047) + escaped(54, 2047): {1: {2047}, 7: {7: 2046}},
	} {
		b, _, progress := parseRow(plainCoding(P), slice(next, oneBlock, bits, end, afterOne, still))
		if progress.Fault != None || b.blocks[0] != want {
			t.Errorf("%s gives %v and fault %d, want %v", bits, b.blocks[0], progress.Fault, want)
		}
	}
}

// Any bytes give a fault, or work that stays within its frames and buffers.
func FuzzParse(f *testing.F) {
	f.Add(uint8(P), slice(next, oneBlock, escaped(3, 9), end, afterOne, "001 01 1 011 010 0 011 1"))
	f.Add(uint8(B), slice(next, "00011", greyBlocks, next, "10 10 011 010 1 1", next, "010 10 1 1"))
	f.Fuzz(func(t *testing.T, choices uint8, data []byte) {
		c := plainCoding(max(Kind(choices&3), I))
		c.FrameOnly = int32(choices >> 2 & 1)
		c.IntraCodes = int32(choices >> 3 & 1)
		c.ResidualBits[Backward] = [2]int32{int32(choices >> 5), int32(choices >> 4 & 1)}
		b, pieces, progress := parseRow(c, data)
		if progress.Fault != None {
			return
		}
		for _, piece := range pieces[:progress.Pieces] {
			if int(piece.At+piece.Bytes) > c.Quads()*QuadBytes {
				t.Errorf("%+v is outside the frame", piece)
			}
		}
		reconstruct[reference](b, new(Fetched), new(Tiles))
	})
}
