package tdfircell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A convolver adds up a segment's blocks. Its buffers have the format of main memory.
type convolver interface {
	begin(out buffer)         // clears the sums
	add(out, in, taps buffer) // adds one block to the sums; in must have newPadded's zeros around it
	end(out buffer)           // leaves the finished sums in out
}

// newConvolver returns the convolver of a design, for one SPE.
func newConvolver(spe *cellmodel.SPE, d design, b blocking) convolver {
	switch {
	case d.isTuned():
		return newTuned(spe, d, b)
	case d.converts():
		return newConverter(newSlides(spe, d, b))
	}
	return newSlides(spe, d, b)
}

// slides is the convolver of Lincoln Laboratory's slides, which works on split data. Each pass over the samples adds
// the terms of a few taps to the output.
type slides struct {
	spe *cellmodel.SPE
	blocking
	passes []pass
}

// A pass is one call of a routine, which adds the terms of a few consecutive taps.
type pass struct {
	routine *asm.Routine
	first   int // the index of the first of those taps
	trips   int // the iterations of the routine's loop
}

// newSlides chooses the routine for each pass over a block.
func newSlides(spe *cellmodel.SPE, d design, b blocking) slides {
	s := slides{spe: spe, blocking: b}
	for first := 0; first < b.taps; first += d.unroll {
		taps := min(d.unroll, b.taps-first)
		routine, trips := slidesRoutine(d, b.samples, taps)
		s.passes = append(s.passes, pass{routine: routine, first: first, trips: trips})
	}
	return s
}

func (s slides) begin(out buffer) {
	s.spe.Call(clearPlanes(), out[realPart], out[imagPart], s.written()/lanes)
}

func (s slides) add(out, in, taps buffer) {
	for _, p := range s.passes {
		offset := p.first * word // tap t delays a sample by t outputs, so the outputs have the taps' offset
		s.spe.Call(p.routine,
			out[realPart]+offset, out[imagPart]+offset,
			in[realPart], in[imagPart],
			taps[realPart]+offset, taps[imagPart]+offset,
			p.trips)
	}
}

func (s slides) end(buffer) {}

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

// tuned is the tuned variant's convolver. It works on interleaved samples, so there is nothing to convert.
type tuned struct {
	spe    *cellmodel.SPE
	clear  *asm.Routine
	passes []*asm.Routine // the routine for each pass over the samples, which applies some of the taps
	unroll int            // the taps in each pass; the last may have fewer
}

// newTuned builds the routine for each pass over a block.
func newTuned(spe *cellmodel.SPE, d design, b blocking) tuned {
	c := tuned{spe: spe, clear: clearSamples(b.written()), unroll: d.unroll}
	for first := 0; first < b.taps; first += d.unroll {
		taps := min(d.unroll, b.taps-first)
		outputs := b.samples + taps - 1 // the length of the samples' convolution with those taps
		trips := kit.Pieces(outputs, tripOutputs)
		c.passes = append(c.passes, tunedPass(passShape{taps: taps, trips: trips}))
	}
	return c
}

func (c tuned) begin(out buffer) { c.spe.Call(c.clear, out[bothParts]) }

func (c tuned) add(out, in, taps buffer) {
	for i, routine := range c.passes {
		firstTap := i * c.unroll
		at := firstTap * sampleBytes
		c.spe.Call(routine, out[bothParts]+at, in[bothParts], taps[bothParts]+at)
	}
}

func (c tuned) end(buffer) {}
