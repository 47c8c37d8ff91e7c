package coder

// carryBit is the bit of the encoder's register that holds a carry into the last byte, at the moment when the next byte
// is due.
const carryBit = 27

// An interval is the range of codes that agree with the MQ encoder's decisions so far.
type interval struct {
	low   uint32 // the bits of the lower end that have not yet been output: the standard's register C
	width uint32 // register A
	free  int    // the doublings left until the next byte is due: counter CT
}

// A progress is the MQ encoder's position in the code.
type progress struct {
	interval
	bytes int    // the number of bytes so far
	last  uint32 // the latest byte, which a carry may yet change, and which is stored only when the next is due
}

// An mqEncoder writes a block's code.
type mqEncoder struct {
	progress
	states states
	out    []byte // holds all of the bytes so far but the last
}

// start begins a code, which goes to out. It is the standard's INITENC.
func (m *mqEncoder) start(out []byte) {
	const beforeFirstByte = 12 // doublings
	m.progress = progress{interval: interval{width: halfFull, free: beforeFirstByte}}
	m.states.reset()
	m.out = out
}

// narrowed cuts the interval in two, at the Qe of state s, and returns the part that stands for a symbol's bit.
func (v interval) narrowed(s state, sym uint32) interval {
	qe := s.qe()
	v.width -= qe
	isLPS := uint32(s) ^ sym // in the lowest bit
	exchanged := below(v.width, qe)
	takesLower := (isLPS^exchanged)&1 != 0
	if takesLower {
		v.width = qe
		qe = 0 // so that the addition below leaves the lower end where it is
	}
	v.low += qe >> halfBits // the upper part starts Qe higher; unlike a width, low counts from the word's lowest bit
	return v
}

// doubled returns the interval after n doublings. The count must not exceed v.free.
func (v interval) doubled(n int) interval {
	return interval{low: v.low << (n & 31), width: v.width << (n & 31), free: v.free - n}
}

// code encodes a pass's symbols, for the variants [reference] and [simd]. The variant [unrolled] has its own loop.
func (m *mqEncoder) code(symbols []symbol) {
	v := m.interval
	for _, sym := range symbols {
		context := &m.states[sym&contextBits]
		s := *context
		next := successors[s.index()][sym&1]
		v = v.narrowed(s, uint32(sym))
		n := doublings(v.width)
		if n == 0 { // a state changes only with a renormalisation
			next = s
		}
		*context = next
		for n >= v.free {
			n -= v.free
			v = m.putByte(v)
		}
		v = v.doubled(n)
	}
	m.interval = v
}

// putByte doubles the interval until a byte is due, moves that byte to the output, and returns what is left of the
// interval. It is the standard's BYTEOUT.
func (m *mqEncoder) putByte(v interval) interval {
	v = v.doubled(v.free)
	last := m.last
	if last != Stuffing {
		last += v.low >> carryBit
		v.low &= (1 << carryBit) - 1
	}
	m.out[max(m.bytes-1, 0)] = byte(last) // the first call has no byte to store, and the second overwrites this one
	m.bytes++
	v.free = BitsAfter(last)
	staying := carryBit - v.free // the number of the register's bits that are below the new byte
	m.last = v.low >> staying
	v.low &= (1 << staying) - 1
	return v
}

// flush ends the code with a number in the interval that has many trailing ones, and returns the code.
func (m *mqEncoder) flush() []byte {
	const (
		trailingOnes = lowerHalf
		leastWidth   = halfFull >> halfBits // on the scale of low
	)
	v := m.interval
	top := v.low + (v.width >> halfBits)
	v.low |= trailingOnes // the standard's SETBITS
	if v.low >= top {
		v.low -= leastWidth // one trailing 1 fewer; no interval is narrower, so the number stays inside
	}
	v = m.putByte(v)
	m.putByte(v) // two bytes are enough, so the rest of the interval is dropped
	m.out[m.bytes-1] = byte(m.last)
	return m.out[:m.bytes]
}

// shortest returns how many bytes of the finished code a decoder needs for the decisions up to position p. A decoder
// pads a truncated code with ones, and the padded number must lie in p's interval.
func (p *progress) shortest(code []byte) int {
	// Numbers here are scaled as the register was at p, with some extra bits below it for the later bytes.
	const (
		byteBits = 8
		extra    = 2 * byteBits
	)
	n := p.bytes
	place := carryBit - p.free + extra // the scaled position of the lowest bit of byte n-1
	low := int64(p.low) << extra       // the interval's lower end, less the first n bytes of the code
	width := int64(p.width>>halfBits) << extra
	var last uint32
	if n > 0 {
		last = uint32(code[n-1])
		carry := last - p.last // a carry that came after p
		low -= int64(carry) << place
	}
	// Take one more byte until the padded number lies in the interval, or the scale has no room for another byte.
	for ; n < len(code) && place >= byteBits; n++ {
		ones := int64(1) << place // what the ones after byte n-1 add up to
		if n > 0 && low < ones && ones <= low+width {
			break
		}
		place -= BitsAfter(last)
		last = uint32(code[n])
		low -= int64(last) << place
	}
	if last == Stuffing { // a code may not end with this byte, and the padding restores it
		n--
	}
	return n
}
