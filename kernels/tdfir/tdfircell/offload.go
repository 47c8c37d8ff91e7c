package tdfircell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// An offload computes the whole bank several times over, to time a long run. An
// item is one segment of an output in one repeat. Each SPE gets an equal run of
// items, in the order of the filters, so that a filter's data stay on one chip.
type offload struct {
	problem *problem
	design
	blocking
	filters int
	length  int // of each signal
	spes    int
	repeats int

	signals, bank, sums rows
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) { return p.newOffload(chip), nil }

func (p *problem) newOffload(chip *cellmodel.Chip) *offload {
	o := &offload{
		problem:  p,
		design:   p.design,
		blocking: p.blocking,
		filters:  p.filters,
		length:   max(p.samples, p.taps),
		spes:     p.SPEs(),
	}
	zeros := 0 // around each signal, for the blocks that reach past its ends
	if o.margin > 0 {
		zeros = o.samples
	}
	o.signals = newRows(chip, o.format(), o.filters, o.length, zeros)
	o.bank = newRows(chip, o.format(), o.filters, o.chunks*o.taps, 0)
	o.sums = newRows(chip, o.format(), o.filters, o.segments*o.outputs, 0)
	o.signals.place(chip, o.spes)
	o.bank.place(chip, o.spes)
	o.sums.place(chip, o.spes)
	o.repeats = o.enoughRepeats()
	return o
}

func (o *offload) Put(chip *cellmodel.Chip) {
	long, short := o.problem.byLength()
	o.signals.put(chip, long)
	o.bank.put(chip, short)
}

// Run returns the region of one repeat.
func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	ppe.CreateContexts(o.spes)
	ppe.StartThreads(o.spes)
	spawn := kernels.Metric{Name: "spawn-seconds", Value: ppe.Chip().Machine.Seconds(ppe.Now())}
	region := ppe.Offload(o.spes, o.control)
	return kernels.Outcome{Region: region.Per(o.repeats), Metrics: []kernels.Metric{spawn}}
}

func (o *offload) Get(chip *cellmodel.Chip) { o.sums.get(chip, o.problem.out) }

// enoughRepeats is the number that makes the last put, which nothing hides, a
// small part of the time, and that shares the items evenly.
func (o *offload) enoughRepeats() int {
	const (
		// These are for each SPE.
		enoughTerms = 4 << 20 // multiply-adds
		fewestItems = 8
		mostItems   = 48
	)
	itemTerms := o.samples * o.taps * o.chunks
	each := min(max(enoughTerms/itemTerms, fewestItems), mostItems)
	perRepeat := o.filters * o.segments
	repeats := kit.Pieces(each*o.spes, perRepeat)
	for !sharesEvenly(repeats*perRepeat, o.spes) {
		repeats++
	}
	return repeats
}

// sharesEvenly reports whether the busiest SPE has within 1% of the mean.
func sharesEvenly(items, spes int) bool {
	busiest := kit.Pieces(items, spes)
	return busiest*spes <= items+items/100
}

func (o *offload) items() int { return o.filters * o.segments * o.repeats }

// A block is one chunk's part of an item.
type block struct {
	item   int
	filter int
	output int // the index of the segment's first output
	chunk  int
	last   int // the last chunk that meets any of the signal in this segment
}

// firstBlock returns an item's block for the first chunk that meets any of the
// signal. The items after the last are those of the next run.
func (o *offload) firstBlock(item int) block {
	segment := (item % o.items()) / o.repeats // counted through all the filters
	b := block{item: item, filter: segment / o.segments, output: (segment % o.segments) * o.outputs}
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

// firstGetTag is that of the first buffer of samples, and of taps. The puts' tags follow the gets'.
const firstGetTag cellmodel.Tag = 0

// control is an SPE's control code. A step takes one block from the input
// buffers, and each item's segment leaves from an output buffer.
func (o *offload) control(spe *cellmodel.SPE) {
	format := o.format()
	firstPutTag := firstGetTag + cellmodel.Tag(o.buffers)
	in := format.newPadded(spe, o.buffers, o.samples, firstGetTag)
	taps := format.newPlanes(spe, o.buffers, o.taps, firstGetTag)
	out := format.newPlanes(spe, o.buffers, o.written(), firstPutTag)
	code := newConvolver(spe, o.design, o.blocking)
	fetch := func(step int, b block) {
		firstTap := b.chunk * o.taps
		firstSample := b.output - firstTap - o.margin
		for plane, ring := range in {
			samples := ring.At(step).Add(zerosBefore)
			samples.Get(o.signals.at(plane, b.filter, firstSample), format.bytes(o.samples))
		}
		for plane, ring := range taps {
			ring.At(step).Get(o.bank.at(plane, b.filter, firstTap), format.bytes(o.taps))
		}
	}
	send := func(item int, b block) {
		for plane, ring := range out {
			segment := ring.At(item).Add(format.bytes(o.margin))
			segment.Put(o.sums.at(plane, b.filter, b.output), format.bytes(o.outputs))
		}
	}

	// In a long run, the first blocks have arrived during the repeat before.
	first, count := spe.Share(o.items())
	ahead := o.buffers - 1
	for step := range ahead {
		fetch(step, o.after(o.firstBlock(first), step))
		in.wait(step)
	}
	spe.Mark()

	step := 0
	for item := range count {
		start := o.firstBlock(first + item)
		sums := out.at(item, 0)
		out.wait(item)
		code.begin(sums)
		for b := start; b.chunk <= b.last; b.chunk++ {
			fetch(step+ahead, o.after(b, ahead))
			in.wait(step)
			code.add(sums, in.at(step, zerosBefore), taps.at(step, 0))
			step++
		}
		code.end(sums)
		send(item, start)
	}
}

// A convolver adds up a segment's blocks. Its buffers have the format of main memory.
type convolver interface {
	begin(out buffer)         // clears the sums
	add(out, in, taps buffer) // adds one block to them
	end(out buffer)           // leaves them in out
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
