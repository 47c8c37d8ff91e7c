package tdfircell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A converter lets the slides' loops, which need split data, work on HPEC's
// interleaved samples. The slides show no such code. Plain vector loops on the
// way in and out are a shape that costs what they measured.
type converter struct {
	slides
	x, k, y buffer // the samples, taps and outputs, split
}

func newConverter(s slides) *converter {
	return &converter{
		slides: s,
		x:      split.newPadded(s.spe, 1, s.samples, 0).at(0, zerosBefore),
		k:      split.newPlanes(s.spe, 1, s.taps, 0).at(0, 0),
		y:      split.newPlanes(s.spe, 1, s.written(), 0).at(0, 0),
	}
}

func (c *converter) begin(buffer) { c.slides.begin(c.y) }

func (c *converter) add(_, in, taps buffer) {
	c.spe.Call(splitSamples(), in[0], c.x[0], c.x[1], c.samples/lanes)
	c.spe.Call(splitSamples(), taps[0], c.k[0], c.k[1], c.taps/lanes)
	c.slides.add(c.y, c.x, c.k)
}

func (c *converter) end(out buffer) {
	skip := c.margin * float
	c.spe.Call(joinSamples(), out[0]+c.margin*sample, c.y[0]+skip, c.y[1]+skip, c.outputs/lanes)
}

// splitSamples goes from interleaved samples to planes, four per trip.
var splitSamples = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.split", func(b *asm.Builder) {
		both, parts := b.Arg(), pairArg(b)
		b.Loop(b.Shape(), func() {
			re, im := kit.Vector.LoadPairs(b, both)
			parts.store(b, pair{re, im})
			kit.Advance(b, 2*kit.Quadword, both)
			kit.Advance(b, kit.Quadword, parts.re, parts.im)
		})
	})
})

// joinSamples is the inverse of splitSamples.
var joinSamples = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.join", func(b *asm.Builder) {
		both, parts := b.Arg(), pairArg(b)
		b.Loop(b.Shape(), func() {
			v := parts.load(b, 0)
			kit.Vector.StorePairs(b, v.re, v.im, both)
			kit.Advance(b, 2*kit.Quadword, both)
			kit.Advance(b, kit.Quadword, parts.re, parts.im)
		})
	})
})
