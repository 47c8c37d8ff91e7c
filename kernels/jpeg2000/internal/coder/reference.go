package coder

// encodingLoops and decodingLoops are the hot loops, of which each variant has its own. They are a type parameter, so
// that the SPU's code for a variant calls its own directly.
type encodingLoops interface {
	// start prepares for a block's first pass, once the MQ coder has started.
	start(e *Encoder)
	// model lists the symbols of the block's n'th pass, and returns their number and the pass's gain.
	model(e *Encoder, n int) (symbols int, gain int32)
	// code gives symbols to the MQ coder.
	code(m *mqEncoder, symbols []symbol)
}

type decodingLoops interface {
	// startDecoding prepares for a block's first pass, once the MQ coder has started.
	startDecoding(d *Decoder)
	// decide returns the next bit, which has a given context.
	decide(m *mqDecoder, context uint32) uint32
}

// reference is plain Go, which works a coefficient at a time.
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

func (reference) startDecoding(*Decoder) {}

func (reference) decide(m *mqDecoder, context uint32) uint32 {
	s := m.states[context&31]
	offset, width, bit := narrow(m.offset, m.width, s)
	n := doublings(width)
	next := successors[s.index()][bit]
	if n == 0 {
		next = s
	}
	m.states[context&31] = next
	m.double(offset, width, n)
	return bit
}
