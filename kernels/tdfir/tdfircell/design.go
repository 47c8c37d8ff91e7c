package tdfircell

import (
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// These values of the key "without" name the fitted code shapes. The slides show neither their assembly nor the code
// around their loops, so these details are guesses, chosen to match the times that the slides report.
const (
	twoIndices = "two-indices" // the assembly has an index for its loads and another for its stores
	conversion = "conversion"  // the SPE splits interleaved samples, and joins them again
)

// A design is the choices that determine the SPEs' code and buffers.
type design struct {
	variant string // one of Kernel.Variants
	without string // the fitted shape to leave out, if any
	buffers int    // the number of input buffers, and also of output buffers
	unroll  int    // the taps that one pass over the samples applies
}

// passTaps gives, for each variant, the default number of taps in a pass, and the step of which that number must be a
// multiple. The step is the number of taps that the variant loads in one register.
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

// converts reports whether the SPE must convert the interleaved data in main memory to split data for its routines.
func (d design) converts() bool { return d.variant != "tuned" && d.without != conversion }

// format returns the format of the data in main memory.
func (d design) format() format {
	if d.variant == "tuned" || d.converts() {
		return interleaved
	}
	return split
}

// longestSpan returns the most that a block's samples and taps may add up to, in a local store with store usable
// bytes.
func (d design) longestSpan(store int) int {
	const (
		codeRoom = 20 << 10            // bytes for the routines
		setWaste = 12 * cellmodel.Line // the most that one set loses to zeros and alignment
	)
	// A set of buffers holds a block's samples and taps, and its outputs, which are as many as those two together.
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
	samples, taps int // the samples and the taps in every block
	segments      int // the segments in each filter's output
	chunks        int // the chunks in each filter
	outputs       int // the outputs in a segment
	// margin is how many of a block's first outputs belong to an earlier segment, and are dropped. The block's
	// samples start that much earlier too.
	margin int
}

// newBlocking returns a blocking whose segments have at most block outputs. If block is 0, the segments are as long
// as is useful and fits. span is the design's longestSpan. A convolution that is small enough stays whole, as a
// single block with no margin.
func newBlocking(samples, taps, block, span int) blocking {
	const (
		mostTaps  = 512 // the most taps in a filter that stays whole
		mostChunk = 256 // the most taps in a chunk
		// Blocks longer than both of these limits save under 1%, and share the work less evenly.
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

	// The margin is as long as a chunk and is computed twice, so a chunk is kept to a small part of the span.
	const chunksPerSpan = 16
	chunkLines := max(span/chunksPerSpan/perLine, 1)
	chunk := min(chunkLines*perLine, mostChunk)
	b := blocking{chunks: kit.Pieces(taps, chunk), taps: whole.taps}
	if b.chunks > 1 {
		b.taps = cellmodel.RoundUp(kit.Pieces(taps, b.chunks), perLine)
	}
	b.margin = cellmodel.RoundUp(b.taps, perLine)
	if block == 0 {
		// Beside the outputs, the span must hold the margin's samples, and the taps, which are no more than those.
		outputs = min(outputs, max(span-2*b.margin, perLine))
	}
	b.segments = kit.Pieces(length, outputs)
	b.outputs = cellmodel.RoundUp(kit.Pieces(length, b.segments), perLine)
	b.samples = b.margin + b.outputs
	return b
}

// written returns the number of outputs that a block's routines may write. It includes an extra line, because a
// loop's last trip may overrun.
func (b blocking) written() int { return cellmodel.RoundUp(b.samples+b.taps, perLine) + perLine }

// cut returns the blocking of an experiment's convolutions. It fails if the blocks do not fit the local store.
func (d design) cut(e kernels.Experiment, samples, taps int) (blocking, error) {
	span := d.longestSpan(cellmodel.UsableStore(&e.Machine))
	b := newBlocking(samples, taps, e.Int("block"), span)
	if b.samples+b.taps > span {
		what := fmt.Sprintf("%d buffers for blocks of %d outputs", d.buffers, b.outputs)
		return b, kit.Overfull(what, &e.Machine, "a smaller block, or fewer buffers")
	}
	return b, nil
}
