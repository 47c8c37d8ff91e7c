package main

import "github.com/cellbench/cellbench/cellmodel/spu"

// Each call of a routine processes one block. A block is 16 KiB, the most that one DMA command can move.
const (
	blockFloats = 4096
	blockBytes  = floatBytes * blockFloats
)

const (
	floatBytes = 4
	lanes      = 4  // floats in a vector
	degree     = 12 // the highest power in the series
)

// terms are the coefficients of the Taylor series of exp(x): terms[n] is 1/n!.
var terms = [degree + 1]float32{
	1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
	1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600,
}

// Plain sums the series by Horner's rule, one float at a time.
func Plain(in, out *[blockFloats]float32) {
	for i, x := range in {
		y := terms[degree]
		for n := degree - 1; n >= 0; n-- {
			y = y*x + terms[n]
		}
		out[i] = y
	}
}

// Vector is Plain on four floats at a time.
func Vector(in, out *[blockFloats / lanes]spu.Float4) {
	for i, x := range in {
		y := spu.Splats[spu.Float4](terms[degree])
		for n := degree - 1; n >= 0; n-- {
			y = spu.Madd(y, x, spu.Splats[spu.Float4](terms[n]))
		}
		out[i] = y
	}
}
