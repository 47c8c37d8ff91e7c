package main

import "github.com/cellbench/cellbench/cellmodel/spu"

// These loops are pipelined, and carry variables from trip to trip in different ways.

var (
	in, out [700]uint32
	vectors [520]spu.Uint4
	doubles [300]float64
)

func show(values ...uint32) {
	sum := uint32(0)
	for _, v := range out {
		sum = sum*31 + v
	}
	for _, v := range values {
		sum = sum*31 + v
	}
	println(sum)
}

//go:inline
func loops(n int) {
	a, b, c := uint32(1), uint32(2), uint32(3)
	for i := range n {
		a, b, c = in[i]*in[i+1], a, b
		out[i] = a*b ^ c
	}
	show(a, b, c)
	for i := range n {
		a, b = b, a
		out[i] += in[i] * a
	}
	show(a, b)
	for i := range n {
		out[i] = a*in[i] - b
		a = in[i+2] * 77777
		b = a
	}
	show(a, b)
	last := 0
	for i := n; i > 0; i -= 3 {
		out[i] = in[i] * uint32(last)
		last = i
	}
	show(uint32(last))
	var before, sum spu.Uint4
	for i := range n {
		here := spu.Rl(vectors[i], 3)
		vectors[i] = spu.Add(spu.Xor(before, here), spu.Uint4{1, 2, 3, 4})
		sum = spu.Add(sum, before)
		before = here
	}
	show(sum[0], sum[3], before[1], vectors[n/2][2])
	total := 0.0
	for i := range n / 2 {
		total += doubles[i] * doubles[i+1]
		doubles[i] = float64(i & 7)
	}
	show(uint32(total))
}

func main() {
	for i := range in {
		in[i] = uint32(i) * 2654435761
	}
	for n := range 50 {
		loops(n)
	}
	loops(67)
	loops(256)
	loops(513)
	loops(518)
}
