package coder

type mqDecoder struct {
	offset uint32 // of the code from the interval's lower end: the standard's register C
	width  uint32 // A
	spare  int    // bits that have been read into the lower half of offset; negative if the upper half lacks some
	states states

	code []byte
	next int    // place in code
	last uint32 // the byte before it
}

func (m *mqDecoder) start(code []byte) {
	m.offset = 0
	m.width = halfFull
	m.spare = -15
	m.states.reset()
	m.code = code
	m.next = 0
	m.last = 0
	m.refill()
}

// refill reads as many bytes as the register has room for. After the end of the code, or a marker, all bits are ones.
func (m *mqDecoder) refill() {
	const lastBeforeMarkers = 0x8f
	for m.spare <= 8 {
		b, n := uint32(0xff), 8
		if m.next < len(m.code) && (m.last != stuffing || m.code[m.next] <= lastBeforeMarkers) {
			b = uint32(m.code[m.next])
			n = bitsAfter(m.last)
			m.last = b
			m.next++
		}
		m.spare += n
		m.offset += b << (16 - m.spare)
	}
}

// narrow returns the part of an interval that the code lies in, and the bit that this stands for in a state.
func narrow(offset, width uint32, s state) (newOffset, newWidth, bit uint32) {
	qe := s.qe()
	upper := width - qe
	inLower := below(offset, qe)
	isLPS := inLower ^ below(upper, qe)
	return offset - qe&^inLower, upper ^ (upper^qe)&inLower, (uint32(s) ^ isLPS) & 1
}

// double stores the interval after some doublings.
func (m *mqDecoder) double(offset, width uint32, n int) {
	m.offset = offset << n
	m.width = width << n
	m.spare -= n
	if m.spare < 0 {
		m.refill()
	}
}
