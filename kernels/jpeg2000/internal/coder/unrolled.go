package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// unrolled has an MQ coder whose states are whole quadwords.
type unrolled struct{ simd }

type wideState = spu.Uint4

var wide struct {
	successors [128][2]wideState
	states     [32]wideState
}

func widen(s state) wideState { return spu.Splats[wideState](uint32(s)) }

func makeWideTables() {
	for i, next := range successors {
		wide.successors[i] = [2]wideState{widen(next[0]), widen(next[1])}
	}
}

func widenStates(s *states) {
	for context := range contextCount {
		wide.states[context] = widen(s[context])
	}
}

func (u unrolled) start(e *Encoder) {
	u.simd.start(e)
	widenStates(&e.mq.states)
}

func (unrolled) startDecoding(d *Decoder) { widenStates(&d.mq.states) }

func (unrolled) code(m *mqEncoder, symbols []symbol) {
	v := m.interval
	for _, sym := range symbols {
		context := &wide.states[sym>>1&31]
		s := *context
		next := wide.successors[state(s[0]).index()][sym&1]
		v = v.narrowed(state(s[0]), sym)
		n := doublings(v.width)
		if n == 0 {
			next = s
		}
		*context = next
		for spu.Expect(n >= v.free, false) {
			n -= v.free
			v = m.putByte(v)
		}
		v = v.doubled(n)
	}
	m.interval = v
}

func (unrolled) decide(m *mqDecoder, context uint32) uint32 {
	s := wide.states[context&31]
	offset, width, bit := narrow(m.offset, m.width, state(s[0]))
	n := doublings(width)
	next := wide.successors[state(s[0]).index()][bit]
	if n == 0 {
		next = s
	}
	wide.states[context&31] = next
	m.double(offset, width, n)
	return bit
}
