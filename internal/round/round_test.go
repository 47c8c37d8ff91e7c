package round

import "testing"

func TestUpIsTheFirstMultipleThatCovers(t *testing.T) {
	for size := 1; size < 20; size++ {
		for length := range 100 {
			up := Up(length, size)
			covers := up >= length && up-size < length
			if !covers || up != Pieces(length, size)*size {
				t.Fatalf("%d in pieces of %d: Up is %d, and Pieces is %d", length, size, up, Pieces(length, size))
			}
		}
	}
}

func TestAlignDownIsTheLastMultipleThatFits(t *testing.T) {
	for unit := 1; unit <= 16; unit *= 2 {
		for x := -40; x <= 40; x++ {
			down := AlignDown(x, unit)
			fits := down <= x && x < down+unit
			if !fits || down%unit != 0 {
				t.Fatalf("AlignDown(%d, %d) is %d", x, unit, down)
			}
		}
	}
}
