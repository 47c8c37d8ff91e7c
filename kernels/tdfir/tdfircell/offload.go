package tdfircell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// An offload deals the output segments of several passes over the bank to the
// SPEs. Each gets an equal run of them, in the order of the filters, so that a
// filter's data stay on one chip. Inputs and outputs are double-buffered.
type offload struct {
	blocking
	variant             string
	filters, length     int // of the bank, and of each signal
	spes, passes        int
	signals, bank, sums rows
}

func newOffload(chip *cellmodel.Chip, variant string, spes, filters, samples, taps int) *offload {
	o := &offload{blocking: newBlocking(samples, taps), variant: variant, filters: filters, length: samples, spes: spes}
	zeros := 0
	if o.margin > 0 {
		zeros = o.samples
	}
	o.signals, o.bank = newRows(chip, filters, samples, zeros), newRows(chip, filters, o.chunks*o.taps, 0)
	o.sums = newRows(chip, filters, o.segments*o.outputs, 0)

	// Take enough passes to share the segments evenly, and to make the last
	// put, which nothing hides, a small part of the time.
	const fewest, most, enough = 8, 48, 4 << 20 // segments an SPE, and multiply-adds
	each := min(max(enough/(o.samples*o.taps*o.chunks), fewest), most)
	for o.passes = sizes.Pieces(each*spes, filters*o.segments); sizes.Pieces(o.items(), spes)*spes > o.items()+o.items()/100; {
		o.passes++
	}
	for spe := range spes {
		for _, r := range []rows{o.signals, o.bank, o.sums} {
			first := r.at(0, spe*filters*r.pitch/spes)
			chip.Place(first, int(r.at(filters, 0)-first), spe)
		}
	}
	return o
}

func (o *offload) items() int { return o.filters * o.segments * o.passes }

// run returns the region of one pass.
func (o *offload) run(ppe *cellmodel.PPE) cellmodel.Region {
	return ppe.Offload(o.spes, o.filter).Per(o.passes)
}

// A block is one chunk's part of an item.
type block struct{ item, chunk int }

// locate returns an item's filter and first output, and the chunks of taps that
// meet any of the signal there.
func (o *offload) locate(item int) (filter, output, first, last int) {
	item = item % o.items() / o.passes
	filter, output = item/o.segments, item%o.segments*o.outputs
	last = min((output+o.outputs-1)/o.taps, o.chunks-1)
	return filter, output, min(max(output-o.length+1, 0)/o.taps, last), last
}

func (o *offload) filter(spe *cellmodel.SPE) {
	const putTag = 2 // and 3; the gets use 0 and 1
	var in, taps, out [2]int
	for i := range 2 {
		in[i], taps[i], out[i] = padded(spe, o.samples*sample), spe.Alloc(o.taps*sample), spe.Alloc(o.span()*sample)
	}
	code := newConvolver(spe, o.variant, o.blocking)
	turn := 0 // the input buffer to use next; any skipped items leave it as it is
	fetch := func(side int, b block) {
		filter, output, _, _ := o.locate(b.item)
		spe.GetAll(in[side], o.signals.at(filter, output-b.chunk*o.taps-o.margin), o.samples*sample, cellmodel.Tag(side))
		spe.GetAll(taps[side], o.bank.at(filter, b.chunk*o.taps), o.taps*sample, cellmodel.Tag(side))
	}
	start := func(item int) block {
		_, _, first, _ := o.locate(item)
		return block{item, first}
	}

	// In a long run, the first block has arrived during the pass before.
	mine, count := spe.Share(o.items())
	fetch(turn, start(mine))
	spe.Wait(0)
	spe.Mark()
	period := 2
	if o.chunks > 1 { // segments near the ends have fewer blocks
		period *= o.segments * o.passes
	}
	for i := range spe.Repeat(count, period) {
		filter, output, first, last := o.locate(mine + i)
		tag := cellmodel.Tag(putTag + i%2)
		spe.Wait(tag)
		code.begin(out[i%2])
		for c := range spe.Repeat(last+1-first, 2) {
			chunk := first + c
			next := block{mine + i, chunk + 1}
			if chunk == last {
				next = start(mine + i + 1)
			}
			fetch(1-turn, next)
			spe.Wait(cellmodel.Tag(turn))
			code.add(out[i%2], in[turn], taps[turn])
			turn = 1 - turn
		}
		code.end(out[i%2])
		spe.PutAll(out[i%2]+o.margin*sample, o.sums.at(filter, output), o.outputs*sample, tag)
	}
}

// span is the outputs that a block's routines may write.
func (b blocking) span() int { return cellmodel.RoundUp(b.samples+b.taps, perLine) + perLine }

// padded allocates a buffer with zeros on both sides, for the tapered ends of a
// convolution.
func padded(spe *cellmodel.SPE, bytes int) int {
	const before, after = cellmodel.Line, 2 * cellmodel.Line
	at := spe.Alloc(before+bytes+after) + before
	cellmodel.Store(spe, at-before, make([]uint8, before))
	cellmodel.Store(spe, at+bytes, make([]uint8, after))
	return at
}

// A convolver adds up a segment's blocks in a buffer of interleaved samples.
type convolver interface {
	begin(out int)
	add(out, in, taps int)
	end(out int)
}

func newConvolver(spe *cellmodel.SPE, variant string, b blocking) convolver {
	if variant == "tuned" {
		return interleaved{spe, b}
	}
	return newSplit(spe, variant, b)
}
