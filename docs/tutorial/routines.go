package main

import (
	"embed"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
)

//go:embed series.go
var source embed.FS

var (
	plain  = compiler.Compile(source, compiler.Options{}, "Plain")[0]
	vector = compiler.Compile(source, compiler.Options{}, "Vector")[0]
)

// horner emits code that sums the Taylor series of exp(x) up to the twelfth power, and returns the sum's register.
func horner(b *asm.Builder, x asm.Reg) asm.Reg {
	y := b.Float(terms[degree])
	for n := degree - 1; n >= 0; n-- {
		y = b.Fma(y, x, b.Float(terms[n]))
	}
	return y
}

// scalar processes a block one float at a time. As in each routine, in and out are addresses in the SPE's local store.
var scalar = asm.Build("scalar", func(b *asm.Builder) {
	in, out := b.Arg(), b.Arg()
	b.Times(blockFloats, func() {
		const offset = 0
		x := b.LoadScalar(offset, in)
		y := horner(b, x)
		b.StoreScalar(y, floatBytes, out)
		b.To(in).Ai(in, floatBytes) // in += floatBytes: Ai is "add immediate"
		b.To(out).Ai(out, floatBytes)
	})
})

// quadword emits one iteration of a loop: it loads a vector, stores its exponential, and advances both pointers.
func quadword(b *asm.Builder, in, out asm.Reg) {
	y := horner(b, b.Lqd(0, in))
	b.Stqd(y, 0, out)
	b.To(in).Ai(in, lanes*floatBytes)
	b.To(out).Ai(out, lanes*floatBytes)
}

// simd processes a block four floats at a time, and finishes each iteration before it starts the next.
var simd = asm.Build("simd", func(b *asm.Builder) {
	in, out := b.Arg(), b.Arg()
	b.Times(blockFloats/lanes, func() { quadword(b, in, out) })
})

// pipelined is like simd, but overlaps successive iterations (software pipelining).
var pipelined = asm.Build("pipelined", func(b *asm.Builder) {
	in, out := b.Arg(), b.Arg()
	b.Pipeline(blockFloats/lanes, func() { quadword(b, in, out) })
})
