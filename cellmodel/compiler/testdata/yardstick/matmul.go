package main

import "math"

var a, b, c [32][32]float64

func main() {
	x, trace := 0.0, 0.0
	for i := range 32 {
		for j := range 32 {
			a[i][j] = x
			x += 0.25
			b[j][i] = 3 - x
		}
	}
	for i := range 32 {
		for j := range 32 {
			s := 0.0
			for k := range 32 {
				s += a[i][k] * b[k][j]
			}
			c[i][j] = s
		}
	}
	for i := range 32 {
		trace -= c[i][i]
	}
	println(uint32(math.Float64bits(trace) >> 32))
}
