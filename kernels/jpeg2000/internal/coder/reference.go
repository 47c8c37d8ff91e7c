package coder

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

// reference implements [loops] in plain Go, a coefficient at a time.
type reference struct{}

func (reference) start(e *Encoder) { e.clearColumns() }

func (reference) model(e *Encoder, n int) (symbols int, gain int32) {
	plane, kind := nthPass(e.bitPlanes, n)
	switch kind {
	case propagation:
		return e.propagate(plane)
	case refinement:
		return e.refine(plane)
	}
	return e.cleanUp(plane)
}

func (reference) code(m *mqEncoder, symbols []symbol) { m.code(symbols) }
