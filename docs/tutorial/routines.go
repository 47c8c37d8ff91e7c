package main

import (
	"embed"
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
)

//go:embed series.go
var source embed.FS

var (
	plain  = compiler.Compile(source, compiler.Options{}, "Plain")[0]
	vector = compiler.Compile(source, compiler.Options{}, "Vector")[0]
)

// horner sums the Taylor series of exp(x), up to the twelfth power.
func horner(b *asm.Builder, x asm.Reg) asm.Reg {
	term := func(n int) asm.Reg { return b.Float(float32(1 / math.Gamma(float64(n+1)))) }
	y := term(12)
	for n := 11; n >= 0; n-- {
		y = b.Fma(y, x, term(n))
	}
	return y
}

var scalar = asm.Build("scalar", func(b *asm.Builder) {
	in, out := b.Arg(), b.Arg()
	b.Times(blockFloats, func() {
		b.StoreScalar(horner(b, b.LoadScalar(0, in)), 4, out)
		b.To(in).Ai(in, 4)
		b.To(out).Ai(out, 4)
	})
})

func quadword(b *asm.Builder, in, out asm.Reg) {
	b.Stqd(horner(b, b.Lqd(0, in)), 0, out)
	b.To(in).Ai(in, 16)
	b.To(out).Ai(out, 16)
}

var simd = asm.Build("simd", func(b *asm.Builder) {
	in, out := b.Arg(), b.Arg()
	b.Times(blockFloats/4, func() { quadword(b, in, out) })
})

var pipelined = asm.Build("pipelined", func(b *asm.Builder) {
	in, out := b.Arg(), b.Arg()
	b.Pipeline(blockFloats/4, func() { quadword(b, in, out) })
})
