package mpeg2

// A bitReader reads the fields of a header, highest bit first. Past the header's end it reads zeros.
type bitReader struct {
	data []byte
	bit  int // the position of the next bit, in bits from the start of data
}

// take reads an unsigned number of the given width.
func (r *bitReader) take(bits int) (value int) {
	for range bits {
		value = value<<1 | r.peek()
		r.bit++
	}
	return value
}

// peek returns the next bit, without moving past it.
func (r *bitReader) peek() int {
	index := r.bit / 8
	if index >= len(r.data) {
		return 0
	}
	const highestBit = 7
	shift := highestBit - r.bit%8
	return int(r.data[index]>>shift) & 1
}

func (r *bitReader) flag() bool    { return r.take(1) == 1 }
func (r *bitReader) skip(bits int) { r.bit += bits }

// overrun reports whether any bit past the header's end has been read or skipped.
func (r *bitReader) overrun() bool { return r.bit > 8*len(r.data) }

// unlessCut returns err, which is the result of reading a header with r. If the reading went past the header's end,
// it returns errCut instead, since err may then be about the zeros that were read there.
func (r *bitReader) unlessCut(err error) error {
	if r.overrun() {
		return errCut
	}
	return err
}
