package coder

import "github.com/cellbench/cellbench/cellmodel/spu"

// unrolled is the simd variant with an MQ coder that is tuned for the SPU. Each decision depends on the one before, so
// the speed is set by the latency from one state to the next. Each state therefore has a whole quadword (16 bytes), the
// only size that the SPU loads or stores in one instruction. The decoder loads both successors of a state before the
// bit is known, and the encoder loads each symbol one iteration early.
//
// No loop is in fact unrolled. The variant shares its name with the variant of dwt that it uses by default.
type unrolled struct{ simd }

// A wideState has a [state] in its first word.
type wideState = spu.Uint4

// These take the place of successors, and of a coder's states. wideStates can be global because each SPE has its own
// copy. On the host, threads would share it, so only tests may run the variant there.
var (
	wideSuccessors [len(successors)][2]wideState
	wideStates     [len(states{})]wideState
)

// widen puts a state in a quadword.
func widen(s state) wideState { return spu.Promote[wideState](uint32(s), 0) }

// stateIn is the inverse of widen.
func stateIn(w *wideState) state { return state(w[0]) }

// makeWideTables fills wideSuccessors.
func makeWideTables() {
	for i, next := range successors {
		wideSuccessors[i] = [2]wideState{widen(next[0]), widen(next[1])}
	}
}

// widenStates copies the contexts' states to wideStates. As in [states], only the even elements are used.
func widenStates(s *states) {
	for context := range contextCount {
		wideStates[2*context] = widen(s[2*context])
	}
}

func (u unrolled) start(e *Encoder) {
	u.simd.start(e)
	widenStates(&e.mq.states)
}

// code is [mqEncoder.code] with wide states. It reads one symbol past the end, so the slice needs spare capacity.
func (unrolled) code(m *mqEncoder, symbols []symbol) {
	v := m.interval
	first := symbols[:1] // if the slice is empty, this is the spare symbol, which is loaded but never coded
	sym := uint32(first[0])
	followers := symbols[1 : len(symbols)+1] // the last of them is the spare symbol
	for _, following := range followers {
		context := &wideStates[sym&contextBits]
		s := stateIn(context)
		both := &wideSuccessors[s.index()]
		bit := sym & 1
		next := stateIn(&both[bit])
		v = v.narrowed(s, sym)
		if v.width >= halfFull { // a state changes only with a renormalisation
			next = s
		}
		*context = widen(next)
		sym = uint32(following)
		n := doublings(v.width)
		for spu.Expect(n >= v.free, false) {
			n -= v.free
			v = m.putByte(v)
		}
		v = v.doubled(n)
	}
	m.interval = v
}

// decide is [mqDecoder.decide] with wide states. The argument zero is the symbol for a 0 in the bit's context.
//
//go:inline
func (unrolled) decide(m *mqDecoder, _ *states, zero uint32) uint32 {
	context := &wideStates[zero&contextBits]
	s := stateIn(context)
	both := &wideSuccessors[s.index()]
	next := stateIn(&both[0]) // after a 0
	afterOne := stateIn(&both[1])
	offset, width, bit := narrow(m.offset, m.width, s)
	if bit != 0 {
		next = afterOne
	}
	if width >= halfFull { // a state changes only with a renormalisation
		next = s
	}
	*context = widen(next)
	m.renormalise(offset, width)
	if spu.Expect(m.spare < 0, false) {
		m.refill()
	}
	return bit
}
