//go:build ignore

// Exp approximates exp(x) by the cubic 1 + x + x²/2 + x³/6, first for one float at a time and then for four at once.
package main

import "github.com/cellbench/cellbench/cellmodel/spu"

const n = 4096

var x, y [n]float32

func scalar(x, y []float32) {
	for i, v := range x {
		y[i] = ((v*(1.0/6)+0.5)*v+1)*v + 1
	}
}

func vector(x, y []spu.Float4) {
	sixth := spu.Splats[spu.Float4](1.0 / 6)
	half := spu.Splats[spu.Float4](0.5)
	one := spu.Splats[spu.Float4](1)
	for i, v := range x {
		sum := spu.Madd(v, sixth, half)
		sum = spu.Madd(sum, v, one)
		y[i] = spu.Madd(sum, v, one)
	}
}

func main() {
	for i := range x {
		x[i] = float32(i) / n
	}
	scalar(x[:], y[:])
	println(y[n/2])
	vector(spu.Vectors[spu.Float4](x[:]), spu.Vectors[spu.Float4](y[:]))
	println(y[n/2])
}
