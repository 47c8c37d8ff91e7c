//go:build ignore

package main

import "github.com/cellbench/cellbench/cellmodel/spu"

var x, y [4096]float32

func scalar(x, y []float32) {
	for i, v := range x {
		y[i] = ((v*(1.0/6)+0.5)*v+1)*v + 1
	}
}

func vector(x, y []spu.Float4) {
	sixth, half, one := spu.Splats[spu.Float4](1.0/6), spu.Splats[spu.Float4](0.5), spu.Splats[spu.Float4](1)
	for i, v := range x {
		y[i] = spu.Madd(spu.Madd(spu.Madd(v, sixth, half), v, one), v, one)
	}
}

func main() {
	for i := range x {
		x[i] = float32(i) / 4096
	}
	scalar(x[:], y[:])
	println(y[2048])
	vector(spu.Vectors[spu.Float4](x[:]), spu.Vectors[spu.Float4](y[:]))
	println(y[2048])
}
