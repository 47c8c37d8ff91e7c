package tdfircell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A converter lets the slides' loops, which need split data, work on HPEC's interleaved samples. The slides show no
// such code. It is a fitted shape: plain vector loops on the way in and out match the times that the slides report.
type converter struct {
	slides
	splitIn, splitTaps, splitOut buffer
}

// newConverter allocates the buffers for the split copies.
func newConverter(s slides) *converter {
	// There is one buffer of each kind, and no DMA uses them.
	const count, anyTag = 1, 0
	in := split.newPadded(s.spe, count, s.samples, anyTag)
	taps := split.newPlanes(s.spe, count, s.taps, anyTag)
	out := split.newPlanes(s.spe, count, s.written(), anyTag)
	return &converter{slides: s, splitIn: in.at(0, zerosBefore), splitTaps: taps.at(0, 0), splitOut: out.at(0, 0)}
}

func (c *converter) begin(buffer) { c.slides.begin(c.splitOut) }

func (c *converter) add(_, in, taps buffer) {
	c.spe.Call(splitSamples(), in[bothParts], c.splitIn[realPart], c.splitIn[imagPart], c.samples/lanes)
	c.spe.Call(splitSamples(), taps[bothParts], c.splitTaps[realPart], c.splitTaps[imagPart], c.taps/lanes)
	c.slides.add(c.splitOut, c.splitIn, c.splitTaps)
}

// end interleaves the outputs that follow the margin, and writes them to out.
func (c *converter) end(out buffer) {
	joined := out[bothParts] + c.margin*sampleBytes
	re := c.splitOut[realPart] + c.margin*word
	im := c.splitOut[imagPart] + c.margin*word
	c.spe.Call(joinSamples(), joined, re, im, c.outputs/lanes)
}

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
