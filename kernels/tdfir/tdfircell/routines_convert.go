package tdfircell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// splitSamples returns the routine that copies interleaved samples to two planes, four per trip. Its arguments are
// the addresses of the samples and of the two planes, and the number of trips.
var splitSamples = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.split", func(b *asm.Builder) {
		both := b.Arg()
		parts := pairArg(b)
		b.Loop(b.Shape(), func() {
			re, im := kit.Vector.LoadPairs(b, both)
			parts.store(b, pair{re, im})
			kit.Advance(b, 2*kit.Quadword, both)
			kit.Advance(b, kit.Quadword, parts.re, parts.im)
		})
	})
})

// joinSamples returns the inverse of splitSamples's routine, which has the same arguments.
var joinSamples = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.join", func(b *asm.Builder) {
		both := b.Arg()
		parts := pairArg(b)
		b.Loop(b.Shape(), func() {
			v := parts.load(b, 0)
			kit.Vector.StorePairs(b, v.re, v.im, both)
			kit.Advance(b, 2*kit.Quadword, both)
			kit.Advance(b, kit.Quadword, parts.re, parts.im)
		})
	})
})
