package coder

const (
	// maxColumnSymbols is the most symbols that one pass can have for a stripe's column. In run-length mode, three
	// symbols say that there is a 1 and in which row. Four signs and the other three rows' bits may follow.
	maxColumnSymbols = 10
	// spareSymbols is room for the stores and loads that run past a pass's last symbol. The longest is the store of 16
	// symbols in [Encoder.list]. It needs half of this room, and the rest is a margin.
	spareSymbols = 32
)

// A Pass describes one coding pass of a block. The block's code may be truncated at the end of any pass.
type Pass struct {
	Bytes int32 // the length of the code up to the end of this pass
	Gain  int32 // the squared error that the pass removes, in 256ths of the square of its bit plane's weight
}

// An Encoder codes one block after another. Its zero value is ready for [Quantise].
type Encoder struct {
	block
	bitPlanes int // the number of bits in the largest quantised magnitude
	mq        mqEncoder
	symbols   [maxColumnSymbols*maxStripes*Side + spareSymbols]symbol // the symbols of the current pass
	ends      [MaxPasses]progress                                     // the MQ coder's position after each pass
}

// Encode codes the block into out, which must have the block's [Room], and fills in an element of passes for each pass.
// It returns the block's number of bit planes and the length of the code.
func (e *Encoder) Encode(out []byte, passes *[MaxPasses]Pass) (bitPlanes, bytes int) {
	return encode[reference](e, out, passes)
}

// loops are the encoder's hot loops, which each variant implements differently. The variant is a type parameter, so
// that the SPU's code calls the loops directly.
type loops interface {
	// start prepares for a block's first pass, once the MQ coder has started.
	start(e *Encoder)
	// model lists the symbols of the block's n'th pass, and returns their number and the pass's gain.
	model(e *Encoder, n int) (symbols int, gain int32)
	// code gives symbols to the MQ coder.
	code(m *mqEncoder, symbols []symbol)
}

// encode is [Encoder.Encode], with the loops of one variant. Each pass has two steps: context modelling lists the
// pass's symbols, and the MQ coder then codes them. Once the code is complete, the shortest truncation is found for
// each pass.
func encode[L loops](e *Encoder, out []byte, passes *[MaxPasses]Pass) (bitPlanes, bytes int) {
	var variant L
	count := Passes(e.bitPlanes)
	if count == 0 {
		return 0, 0
	}
	e.mq.start(out)
	variant.start(e)
	for n := range count {
		symbols, gain := variant.model(e, n)
		variant.code(&e.mq, e.symbols[:symbols])
		passes[n].Gain = gain
		e.ends[n] = e.mq.progress
	}
	code := e.mq.flush()
	// Go backwards and keep a running minimum, so that no pass ends after a later one.
	end := len(code)
	for n := count - 1; n >= 0; n-- {
		end = min(end, e.ends[n].shortest(code))
		passes[n].Bytes = int32(end)
	}
	return e.bitPlanes, int(passes[count-1].Bytes)
}

const (
	wordBits    = 32 // the width of a coefficient
	leadingBits = 8  // the width of what [leading] returns
)

// leading returns the leadingBits bits of a coefficient that start with its bit in a plane.
func leading(coefficient uint32, plane int) uint32 {
	atTop := coefficient << (bitsAbove(plane) & 31)
	return atTop >> (wordBits - leadingBits)
}

// bitsAbove returns the number of a coefficient's bits that are higher than its bit in a plane.
func bitsAbove(plane int) int { return (wordBits - 1) - fractionBits - plane }

// planeBit returns the highest of a coefficient's [leading] bits, which is its bit in the plane.
func planeBit(top uint32) uint32 { return top >> (leadingBits - 1) }

// belowPlaneBit masks the rest of a coefficient's [leading] bits.
const belowPlaneBit = (1 << (leadingBits - 1)) - 1
