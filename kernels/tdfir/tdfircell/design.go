package tdfircell

import (
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The fitted code shapes, as values of the key "without". The slides show
// neither their assembly nor the code around their loops, and each of these is a
// shape that costs what they measured.
const (
	twoIndices = "two-indices" // the assembly has an index for its loads and another for its stores
	conversion = "conversion"  // the SPE splits interleaved samples, and joins them again
)

// A design is all that is chosen about the code.
type design struct {
	variant string // one of the Kernel's
	without string // the fitted shape to leave out, if any
	buffers int    // for the inputs, and as many for the outputs
	unroll  int    // the taps that one pass over the samples applies
}

// passTaps has each variant's usual taps in a pass, and the number that fills one of its registers.
var passTaps = map[string]struct{ usual, step int }{
	"reference": {usual: 1, step: 1},
	"simd":      {usual: 4, step: 4},
	"unrolled":  {usual: 4, step: 4},
	"tuned":     {usual: 16, step: 2},
}

func newDesign(e kernels.Experiment) (design, error) {
	taps := passTaps[e.Variant()]
	d := design{
		variant: e.Variant(),
		without: e.Value("without"),
		buffers: e.Int("buffers"),
		unroll:  cmp.Or(e.Int("unroll"), taps.usual),
	}
	if d.unroll%taps.step != 0 {
		return d, fmt.Errorf("variant=%s takes its taps %d at a time; make unroll a multiple of %[2]d",
			d.variant, taps.step)
	}
	return d, nil
}

// converts reports whether the routines need another format than memory has.
func (d design) converts() bool { return d.variant != "tuned" && d.without != conversion }

// format is that of the data in main memory.
func (d design) format() format {
	if d.variant == "tuned" || d.converts() {
		return interleaved
	}
	return split
}

// longestSpan is the most that a block's samples and taps may add up to, in a
// local store with a number of usable bytes.
func (d design) longestSpan(store int) int {
	const (
		codeRoom = 20 << 10            // bytes for the routines
		setWaste = 12 * cellmodel.Line // the most that one set loses to zeros and alignment
	)
	// A set of buffers is a block's samples and taps, and its outputs, which are as many.
	sets := d.buffers
	if d.converts() {
		sets++ // for the split copies
	}
	setBytes := (store-codeRoom)/sets - setWaste
	span := setBytes / (2 * sampleBytes)
	return span - span%perLine
}

// A blocking cuts each convolution into pieces that fit the local store. A
// segment of the output is the sum of some blocks, each the full convolution of
// a run of samples with a chunk of taps.
type blocking struct {
	samples, taps int // of every block
	segments      int // of each output
	chunks        int // of each filter
	outputs       int // in a segment
	// margin is how many of a block's first outputs belong to an earlier
	// segment, and are dropped. Its samples start that much earlier too.
	margin int
}

// newBlocking makes segments of at most block outputs. If block is 0, they are as
// long as is useful. Span is the design's longestSpan.
func newBlocking(samples, taps, block, span int) blocking {
	const (
		mostTaps  = 512 // of a filter that is left whole
		mostChunk = 256 // taps
		// Longer blocks than these save under 1%, and share the work less evenly.
		usefulOutputs = 4352
		usefulMargins = 128 // a block's length, in margins
	)
	length := samples + taps - 1
	whole := blocking{
		samples:  cellmodel.RoundUp(samples, lanes),
		taps:     cellmodel.RoundUp(taps, lanes),
		segments: 1,
		chunks:   1,
		outputs:  cellmodel.RoundUp(length, perLine),
	}
	outputs := cmp.Or(block, max(usefulOutputs, usefulMargins*min(taps, mostChunk)))
	if taps <= mostTaps && whole.samples+whole.taps <= span && length <= outputs {
		return whole
	}

	// The margin is work done twice, so a chunk stays a small part of the span.
	const chunksPerSpan = 16
	chunkLines := max(span/chunksPerSpan/perLine, 1)
	chunk := min(chunkLines*perLine, mostChunk)
	b := blocking{chunks: kit.Pieces(taps, chunk), taps: whole.taps}
	if b.chunks > 1 {
		b.taps = cellmodel.RoundUp(kit.Pieces(taps, b.chunks), perLine)
	}
	b.margin = cellmodel.RoundUp(b.taps, perLine)
	if block == 0 {
		outputs = min(outputs, max(span-2*b.margin, perLine))
	}
	b.segments = kit.Pieces(length, outputs)
	b.outputs = cellmodel.RoundUp(kit.Pieces(length, b.segments), perLine)
	b.samples = b.margin + b.outputs
	return b
}

// written is the number of outputs that a block's routines may write. The extra line is for a loop's last trip.
func (b blocking) written() int { return cellmodel.RoundUp(b.samples+b.taps, perLine) + perLine }

// cut returns the blocking of an experiment's convolutions, or says what does not fit.
func (d design) cut(e kernels.Experiment, samples, taps int) (blocking, error) {
	span := d.longestSpan(cellmodel.UsableStore(&e.Machine))
	b := newBlocking(samples, taps, e.Int("block"), span)
	if b.samples+b.taps > span {
		what := fmt.Sprintf("%d buffers for blocks of %d outputs", d.buffers, b.outputs)
		return b, kit.Overfull(what, &e.Machine, "a smaller block, or fewer buffers")
	}
	return b, nil
}
