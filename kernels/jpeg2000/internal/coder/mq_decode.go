package coder

// An mqDecoder reads a block's code. It is JPEG 2000's arithmetic decoder, the MQ decoder, whose terms mq.go defines.
// It leaves the contexts' states to its caller, and so is small enough for the SPU to keep in registers.
type mqDecoder struct {
	offset uint32 // the distance of the code from the interval's lower end: the standard's register C
	width  uint32 // the interval's width: register A
	spare  int    // bits that have been read ahead into the lower half of offset; negative if the upper half lacks some

	code []byte
	next int    // the index in code of the next byte to read
	last uint32 // the last byte that was read
}

// newMQDecoder is the standard's INITDEC, which fills all but the highest of the upper half's 16 bits.
//
//go:inline
func newMQDecoder(code []byte) mqDecoder {
	m := mqDecoder{width: halfFull, spare: 1 - halfBits, code: code}
	m.refill()
	return m
}

// refill reads as many bytes as the register has room for. After the end of the code, or a marker, all bits are ones.
//
//go:inline
func (m *mqDecoder) refill() {
	const (
		lastBeforeMarkers = 0x8f // a marker is the stuffing byte, followed by a byte above this
		eightOnes         = 0xff
	)
	for m.spare <= halfBits-8 { // the lower half has room for another byte
		b := uint32(eightOnes)
		if m.next < len(m.code) {
			b = uint32(m.code[m.next])
		}
		m.next++
		m.spare += 8
		if m.last == Stuffing {
			m.spare--                  // this byte has only seven bits of code
			if b > lastBeforeMarkers { // a marker ends the code, and eight ones take its place
				m.next = len(m.code)
				m.spare++
				b = eightOnes
			}
		}
		m.last = b
		// The byte goes just below the bits that have been read. The mask only saves a range check.
		m.offset += b << ((halfBits - m.spare) & 31)
	}
}

// decide decodes and returns the next bit, and updates its context's state. The last argument names the context: it is
// the [symbol] that codes a 0 there. The symbol that codes a 1 serves as well, since the lowest bit is ignored.
//
//go:inline
func (m *mqDecoder) decide(all *states, zero uint32) uint32 {
	context := &all[zero&contextBits]
	s := *context
	offset, width, bit := narrow(m.offset, m.width, s)
	next := successors[s.index()][bit]
	if width >= halfFull { // a state changes only with a renormalisation
		next = s
	}
	*context = next
	m.renormalise(offset, width)
	if m.spare < 0 {
		m.refill()
	}
	return bit
}

// narrow cuts an interval in two, at the Qe of state s. It returns the part that the code lies in, and the bit that
// this part stands for.
func narrow(offset, width uint32, s state) (newOffset, newWidth, bit uint32) {
	qe := s.qe()
	upper := width - qe
	isLPS := below(offset, qe) ^ below(upper, qe) // in the lower part, unless the parts are exchanged
	newOffset, newWidth = offset-qe, upper
	if offset < qe {
		newOffset, newWidth = offset, qe
	}
	bit = (uint32(s) ^ isLPS) & 1 // the state's lowest bit is the MPS
	return newOffset, newWidth, bit
}

// renormalise stores an interval in the decoder, doubled until it fills the register.
func (m *mqDecoder) renormalise(offset, width uint32) {
	n := doublings(width)
	m.offset = offset << n
	m.width = width << n
	m.spare -= n
}
