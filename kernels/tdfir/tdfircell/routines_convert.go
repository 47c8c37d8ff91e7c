package tdfircell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A converter is a [convolver] that runs the slides' loops on HPEC's interleaved samples. Those loops need split data:
// one plane of real parts and one of imaginary parts. The slides do not show how they convert. Plain vector loops on
// the way in and out were chosen because they match the reported times: see "conversion" in docs/kernels/tdfir.md.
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
	const step = 0 // selects that one buffer
	return &converter{
		slides:    s,
		splitIn:   in.at(step, zerosBefore),
		splitTaps: taps.at(step, 0),
		splitOut:  out.at(step, 0),
	}
}

func (c *converter) begin(buffer) { c.slides.begin(c.splitOut) }

// add splits a block's samples and taps, and adds the block to the split sums.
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
