package tdfircell

import (
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// These values of the key "without" name the fitted code shapes; see [kit.Without]. Lincoln Laboratory's slides show
// neither their assembly nor the code around their loops, so these details are guesses, chosen to match the times that
// the slides report.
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

// maxUnroll is the most taps in a pass that the key unroll accepts. It is the tuned variant's default.
const maxUnroll = 16

// passTaps gives, for each variant, the default number of taps in a pass, and the step of which that number must be a
// multiple. The step is the number of taps that the variant loads in one register.
var passTaps = map[string]struct{ usual, step int }{
	"reference": {usual: 1, step: 1},
	"simd":      {usual: 4, step: 4},
	"unrolled":  {usual: 4, step: 4},
	"tuned":     {usual: maxUnroll, step: 2},
}

// newDesign returns the design that an experiment's keys ask for.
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

// isTuned reports whether the design is the tuned variant, whose routines work on interleaved data.
func (d design) isTuned() bool { return d.variant == "tuned" }

// converts reports whether the SPE must convert the interleaved data in main memory to split data for its routines.
func (d design) converts() bool { return !d.isTuned() && d.without != conversion }

// format returns the format of the data in main memory.
func (d design) format() format {
	if d.isTuned() || d.converts() {
		return interleaved
	}
	return split
}

// longestSpan returns the most that a block's samples and taps may add up to, in a local store with store usable
// bytes.
func (d design) longestSpan(store int) int {
	const (
		codeRoom = 20 * bytesize.KiB   // an allowance for the routines, in bytes
		setWaste = 12 * cellmodel.Line // an allowance for the zeros and the alignment of one set
	)
	// A set of buffers holds a block's samples and taps, and its outputs, which are as many as those two together.
	sets := d.buffers
	if d.converts() {
		sets++ // for the split copies
	}
	setBytes := (store-codeRoom)/sets - setWaste
	span := setBytes / (2 * sampleBytes) // one span of inputs, and one of outputs
	return round.AlignDown(span, perLine)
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

// mostChunk is the most taps in a chunk of a convolution that does not stay whole. It is a choice: longer chunks would
// make fewer blocks, but longer margins.
const mostChunk = 256

// newBlocking returns a blocking whose segments have at most limit outputs. limit is a multiple of perLine, or 0 to
// let usefulOutputs and the local store set the limit. span is the design's longestSpan. A convolution that is small
// enough stays whole, as a single block with no margin.
func newBlocking(samples, taps, limit, span int) blocking {
	// mostWholeTaps is the most taps in a convolution that stays whole. It is a choice, and can exceed mostChunk
	// because a whole convolution has no margin to compute twice.
	const mostWholeTaps = 512
	length := samples + taps - 1
	whole := blocking{
		samples:  cellmodel.RoundUp(samples, lanes),
		taps:     cellmodel.RoundUp(taps, lanes),
		segments: 1,
		chunks:   1,
		outputs:  cellmodel.RoundUp(length, perLine),
	}
	mostOutputs := cmp.Or(limit, usefulOutputs(taps))
	small := taps <= mostWholeTaps && length <= mostOutputs
	if small && whole.fits(span) {
		return whole
	}

	var b blocking
	b.chunks, b.taps = cutFilter(taps, span)
	b.margin = cellmodel.RoundUp(b.taps, perLine)
	if limit == 0 {
		// Beside the outputs, the span must hold the margin and the taps, and the taps are no longer than the margin.
		room := max(span-2*b.margin, perLine)
		mostOutputs = min(mostOutputs, room)
	}
	b.segments = kit.Pieces(length, mostOutputs)
	b.outputs = cellmodel.RoundUp(round.EqualSize(length, mostOutputs), perLine)
	b.samples = b.margin + b.outputs
	return b
}

// usefulOutputs returns the default limit on a segment's outputs. Longer segments would save little, and would share
// the work less evenly among the SPEs.
func usefulOutputs(taps int) int {
	const (
		// Each segment computes one margin again. A segment that is this many times as long as its margin spends
		// about 1% of its work on that.
		outputsPerMargin = 128
		// A signal as long as those of the benchmark's set 1 stays whole, with up to a chunk of taps.
		wholeSamples = 4096
	)
	margin := min(taps, mostChunk) // before rounding to whole lines
	return max(wholeSamples+mostChunk, outputsPerMargin*margin)
}

// cutFilter cuts a filter into equal chunks. It returns their number, and the taps in each, rounded up to whole
// registers for a single chunk and to whole lines for several.
func cutFilter(taps, span int) (chunks, chunkTaps int) {
	// The margin is as long as a chunk and is computed twice, so a chunk is kept to a small part of the span.
	// The fraction is a choice.
	const chunksPerSpan = 16
	mostLines := max(span/chunksPerSpan/perLine, 1)
	mostTaps := min(mostLines*perLine, mostChunk)
	chunks = kit.Pieces(taps, mostTaps)
	if chunks == 1 {
		return chunks, cellmodel.RoundUp(taps, lanes)
	}
	return chunks, cellmodel.RoundUp(round.EqualSize(taps, mostTaps), perLine)
}

// isWhole reports whether the convolutions stay whole, as newBlocking describes.
func (b blocking) isWhole() bool { return b.margin == 0 }

// fits reports whether a block fits the local store. span is the design's longestSpan.
func (b blocking) fits(span int) bool { return b.samples+b.taps <= span }

// written returns the number of outputs that a block's routines may write. It includes an extra line, because a
// loop's last trip may overrun.
func (b blocking) written() int { return cellmodel.RoundUp(b.samples+b.taps, perLine) + perLine }

// cut returns the blocking of an experiment's convolutions. It fails if the blocks do not fit the local store.
func (d design) cut(e kernels.Experiment, samples, taps int) (blocking, error) {
	span := d.longestSpan(cellmodel.UsableStore(&e.Machine))
	b := newBlocking(samples, taps, e.Int("block"), span)
	if !b.fits(span) {
		what := fmt.Sprintf("%d buffers for blocks of %d outputs", d.buffers, b.outputs)
		return b, kit.Overfull(what, &e.Machine, "a smaller block, or fewer buffers")
	}
	return b, nil
}
