package tdfircell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// An offload computes the whole bank several times over, to time a long run. Its [blocking] cuts each output into
// segments, and each filter into chunks of taps. An item is one segment in one repeat. Each SPE gets a nearly equal
// range of consecutive items. The items are in the order of the filters, with all the repeats of a segment together,
// so that on a machine with two chips an SPE mostly uses the memory of its own chip.
type offload struct {
	problem *problem
	design
	blocking // so samples and taps are those of one block, not of the problem
	filters  int
	length   int // the samples in each row of signals
	spes     int
	repeats  int // how many times the bank is computed

	// The inputs and the outputs in main memory. If the problem has more taps than samples, the inputs change places,
	// so that signals is always the longer one.
	signals, bank, sums rows
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) { return p.newOffload(chip), nil }

// newOffload lays out main memory, and chooses the number of repeats.
func (p *problem) newOffload(chip *cellmodel.Chip) *offload {
	o := &offload{
		problem:  p,
		design:   p.design,
		blocking: p.blocking,
		filters:  p.filters,
		length:   max(p.samples, p.taps),
		spes:     p.SPEs(),
	}
	zeros := 0 // samples of padding around each signal, for the blocks that reach past its ends
	if !o.isWhole() {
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

// Run does all the repeats, and reports the mean time of one repeat.
func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	ppe.CreateContexts(o.spes)
	ppe.StartThreads(o.spes)
	spawn := kernels.Metric{Name: "spawn-seconds", Value: ppe.Chip().Machine.Seconds(ppe.Now())}
	region := ppe.Offload(o.spes, o.control)
	return kernels.Outcome{Region: region.Per(o.repeats), Metrics: []kernels.Metric{spawn}}
}

func (o *offload) Get(chip *cellmodel.Chip) { o.sums.get(chip, o.problem.out) }

// enoughRepeats returns how many times to compute the bank. No computation overlaps an SPE's last put, so there must
// be enough repeats to make that put a small part of the time. The number must also share the items evenly among the
// SPEs.
func (o *offload) enoughRepeats() int {
	const (
		// These are for each SPE, and are choices: more items hide the last put better, but take longer to simulate.
		enoughTerms = 4 << 20 // multiply-adds
		fewestItems = 8
		mostItems   = 48
	)
	itemTerms := o.samples * o.taps * o.chunks
	perSPE := min(max(enoughTerms/itemTerms, fewestItems), mostItems) // items
	perRepeat := o.filters * o.segments                               // items
	repeats := kit.Pieces(perSPE*o.spes, perRepeat)
	for !sharesEvenly(repeats*perRepeat, o.spes) {
		repeats++
	}
	return repeats
}

// sharesEvenly reports whether the busiest SPE's number of items is within 1% of the mean.
func sharesEvenly(items, spes int) bool {
	busiest := kit.Pieces(items, spes)
	onePercent := items / 100
	return busiest*spes <= items+onePercent
}

// items returns the number of items in all the repeats.
func (o *offload) items() int { return o.filters * o.segments * o.repeats }

// A block is one chunk's part of an item.
type block struct {
	item   int // may be past the last item; see firstBlock
	filter int // the row of the inputs and of the output
	output int // the index of the segment's first output
	chunk  int // the index of the chunk in the filter
	last   int // the last chunk that overlaps the signal in this segment
}

// firstBlock returns an item's block for the first chunk that overlaps the signal. Item numbers wrap around, so that
// an SPE can prefetch past the last item as it would in a longer run.
func (o *offload) firstBlock(item int) block {
	segment := (item % o.items()) / o.repeats // counted through all the filters
	b := block{item: item, filter: segment / o.segments, output: (segment % o.segments) * o.outputs}
	// Output n has a term for each tap from n-length+1 to n.
	firstTap := max(b.output-o.length+1, 0)
	lastTap := b.output + o.outputs - 1
	b.chunk = firstTap / o.taps
	b.last = min(lastTap/o.taps, o.chunks-1)
	return b
}

// after returns the block that comes n blocks after b.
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

// firstGetTag is the DMA tag of the first input buffer, for both samples and taps. The puts' tags follow the gets'.
const firstGetTag cellmodel.Tag = 0

// control is the program of each SPE. Each step adds one block from the input buffers to the current item's output
// buffer, while later blocks are being fetched. When an item's segment is complete, control starts to put it.
//
// It does not use [kit.Prefetch], which stops fetching at the last step. Here every timed step fetches a block, as in
// the middle of a long run.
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
	// send starts to put the segment of the SPE's nth item, to which b belongs.
	send := func(nth int, b block) {
		for plane, ring := range out {
			segment := ring.At(nth).Add(format.bytes(o.margin))
			segment.Put(o.sums.at(plane, b.filter, b.output), format.bytes(o.outputs))
		}
	}

	// In a long run the first blocks would arrive during the previous repeat, so they are fetched before timing
	// starts.
	firstItem, items := spe.Share(o.items())
	ahead := o.buffers - 1 // blocks
	for step := range ahead {
		fetch(step, o.after(o.firstBlock(firstItem), step))
		in.wait(step)
	}
	spe.Mark()

	step := 0
	for nth := range items {
		start := o.firstBlock(firstItem + nth)
		sums := out.at(nth, 0)
		out.wait(nth) // for the put that last used this buffer
		code.begin(sums)
		for b := start; b.chunk <= b.last; b.chunk++ {
			fetch(step+ahead, o.after(b, ahead))
			in.wait(step) // and for the taps, which share the tag
			code.add(sums, in.at(step, zerosBefore), taps.at(step, 0))
			step++
		}
		code.end(sums)
		send(nth, start)
	}
}
