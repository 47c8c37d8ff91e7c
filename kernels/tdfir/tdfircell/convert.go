package tdfircell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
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
		x:      split.allocPadded(s.spe, s.samples),
		k:      split.alloc(s.spe, s.taps),
		y:      split.alloc(s.spe, s.written()),
	}
}

func (c *converter) begin(buffer) { c.slides.begin(c.y) }

func (c *converter) add(_, in, taps buffer) {
	c.spe.Call(splitSamples(), in[0], c.x[0], c.x[1], c.samples/4)
	c.spe.Call(splitSamples(), taps[0], c.k[0], c.k[1], c.taps/4)
	c.slides.add(c.y, c.x, c.k)
}

func (c *converter) end(out buffer) {
	skip := c.margin * float
	c.spe.Call(joinSamples(), out[0]+c.margin*sample, c.y[0]+skip, c.y[1]+skip, c.outputs/4)
}

// splitSamples goes from interleaved samples to planes, four per trip.
var splitSamples = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.split", func(b *asm.Builder) {
		both, parts := b.Arg(), pairArg(b)
		b.Loop(b.Shape(), func() {
			first, second := b.Lqd(0, both), b.Lqd(16, both)
			parts.store(b, pair{b.Pick(first, second, 0, 2, 4, 6), b.Pick(first, second, 1, 3, 5, 7)})
			b.To(both).Ai(both, 32)
			parts.advance(b, 16)
		})
	})
})

// joinSamples is the inverse of splitSamples.
var joinSamples = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.join", func(b *asm.Builder) {
		both, parts := b.Arg(), pairArg(b)
		b.Loop(b.Shape(), func() {
			v := parts.load(b, 0)
			b.Stqd(b.Pick(v.re, v.im, 0, 4, 1, 5), 0, both)
			b.Stqd(b.Pick(v.re, v.im, 2, 6, 3, 7), 16, both)
			b.To(both).Ai(both, 32)
			parts.advance(b, 16)
		})
	})
})
