package tdfircell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// An offload deals the output segments of several passes over the bank to the
// SPEs. An item is one segment in one pass. Each SPE gets an equal run of items,
// in the order of the filters, so that a filter's data stay on one chip.
type offload struct {
	design
	blocking
	filters int
	length  int // of each signal
	spes    int
	passes  int

	signals, bank, sums rows
}

func newOffload(chip *cellmodel.Chip, d design, b blocking, spes, filters, length int) *offload {
	o := &offload{design: d, blocking: b, filters: filters, length: length, spes: spes}
	zeros := 0
	if o.margin > 0 {
		zeros = o.samples
	}
	o.signals = newRows(chip, d.format(), filters, length, zeros)
	o.bank = newRows(chip, d.format(), filters, o.chunks*o.taps, 0)
	o.sums = newRows(chip, d.format(), filters, o.segments*o.outputs, 0)
	o.signals.place(chip, spes)
	o.bank.place(chip, spes)
	o.sums.place(chip, spes)
	o.passes = o.enoughPasses()
	return o
}

// enoughPasses is the number that makes the last put, which nothing hides, a
// small part of the time, and that shares the items evenly.
func (o *offload) enoughPasses() int {
	const (
		enoughTerms            = 4 << 20 // multiply-adds for each SPE
		fewestItems, mostItems = 8, 48   // for each SPE
	)
	itemTerms := o.samples * o.taps * o.chunks
	each := min(max(enoughTerms/itemTerms, fewestItems), mostItems)
	perPass := o.filters * o.segments
	passes := sizes.Pieces(each*o.spes, perPass)
	for !sharesEvenly(passes*perPass, o.spes) {
		passes++
	}
	return passes
}

// sharesEvenly reports whether the busiest SPE has within 1% of the mean.
func sharesEvenly(items, spes int) bool {
	busiest := sizes.Pieces(items, spes)
	return busiest*spes <= items+items/100
}

func (o *offload) items() int { return o.filters * o.segments * o.passes }

// run returns the region of one pass.
func (o *offload) run(ppe *cellmodel.PPE) cellmodel.Region {
	return ppe.Offload(o.spes, o.filter).Per(o.passes)
}

// A block is one chunk's part of an item.
type block struct {
	item   int
	filter int
	output int // the segment's first
	chunk  int
	last   int // the last chunk that meets any of the signal in this segment
}

// firstBlock returns an item's block for the first chunk that meets any of the
// signal. The items after the last are those of the next run.
func (o *offload) firstBlock(item int) block {
	segment := item % o.items() / o.passes
	b := block{item: item, filter: segment / o.segments, output: segment % o.segments * o.outputs}
	firstTap := max(b.output-o.length+1, 0)
	lastTap := b.output + o.outputs - 1
	b.last = min(lastTap/o.taps, o.chunks-1)
	b.chunk = min(firstTap/o.taps, b.last)
	return b
}

// after returns the block that comes n later.
func (o *offload) after(b block, n int) block {
	for range n {
		if b.chunk == b.last {
			b = o.firstBlock(b.item + 1)
		} else {
			b.chunk++
		}
	}
	return b
}

// filter is an SPE's control code. Blocks arrive in a ring of buffers, each with
// its index as its tag, and segments leave from another.
func (o *offload) filter(spe *cellmodel.SPE) {
	var in, taps, out []buffer
	for range o.buffers {
		in = append(in, o.format().allocPadded(spe, o.samples))
		taps = append(taps, o.format().alloc(spe, o.taps))
		out = append(out, o.format().alloc(spe, o.written()))
	}
	code := newConvolver(spe, o.design, o.blocking)
	fetch := func(slot int, b block) {
		tap := b.chunk * o.taps
		o.signals.fetch(spe, in[slot], b.filter, b.output-tap-o.margin, o.samples, cellmodel.Tag(slot))
		o.bank.fetch(spe, taps[slot], b.filter, tap, o.taps, cellmodel.Tag(slot))
	}

	// In a long run, the first blocks have arrived during the pass before.
	first, count := spe.Share(o.items())
	ahead := o.buffers - 1
	for slot := range ahead {
		fetch(slot, o.after(o.firstBlock(first), slot))
		spe.Wait(cellmodel.Tag(slot))
	}
	spe.Mark()

	slot := 0 // the input buffer to use next
	for i := range count {
		start := o.firstBlock(first + i)
		sums, putTag := out[i%o.buffers], cellmodel.Tag(o.buffers+i%o.buffers)
		spe.Wait(putTag)
		code.begin(sums)
		for c := range start.last + 1 - start.chunk {
			b := start
			b.chunk += c
			fetch((slot+ahead)%o.buffers, o.after(b, ahead))
			spe.Wait(cellmodel.Tag(slot))
			code.add(sums, in[slot], taps[slot])
			slot = (slot + 1) % o.buffers
		}
		code.end(sums)
		o.sums.send(spe, sums, o.margin, start.filter, start.output, o.outputs, putTag)
	}
}

// A convolver adds up a segment's blocks. Its buffers have the format of main memory.
type convolver interface {
	begin(out buffer)
	add(out, in, taps buffer)
	end(out buffer)
}

func newConvolver(spe *cellmodel.SPE, d design, b blocking) convolver {
	switch {
	case d.variant == "tuned":
		return newTuned(spe, d, b)
	case d.converts():
		return newConverter(newSlides(spe, d, b))
	}
	return newSlides(spe, d, b)
}
