// Gen writes the AVX2 assembly of package codec. The routines do the same arithmetic as the SPU's vector code. The
// inverse DCT's factors and shifts, and the shuffles for strips and half-quads, are passed to them as tables. The terms
// tile, strip and half-quad are those of package codec.
package main

import "github.com/cellbench/cellbench/internal/avogen"

func main() {
	avogen.Main("codec", func(w avogen.Width) {
		if w == avogen.AVX2 { // a row of a block is too short to gain from wider vectors
			predict()
			add()
			paint()
		}
	})
}
