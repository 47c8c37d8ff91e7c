package mpeg2

// A bitReader reads the fields of a header, highest bit first. Past the header's end it reads zeros.
type bitReader struct {
	data []byte
	bit  int // the position of the next bit
}

// take reads an unsigned number of the given width.
func (r *bitReader) take(bits int) (value int) {
	for range bits {
		value <<= 1
		if r.bit/8 < len(r.data) {
			shift := 7 - r.bit%8 // the highest bit comes first
			value |= int(r.data[r.bit/8]>>shift) & 1
		}
		r.bit++
	}
	return value
}

func (r *bitReader) flag() bool    { return r.take(1) == 1 }
func (r *bitReader) skip(bits int) { r.bit += bits }
func (r *bitReader) overrun() bool { return r.bit > 8*len(r.data) }

// unlessCut returns the error from reading a header, or errCut if the reading went past the header's end.
func (r *bitReader) unlessCut(err error) error {
	if r.overrun() {
		return errCut
	}
	return err
}
