package stream

// In a packet header, the byte after 0xff has only seven bits, so that the two are no marker.
func bitsAfter(b byte) int {
	if b == 0xff {
		return 7
	}
	return 8
}

// A bitWriter appends packet headers to some bytes, from the highest bit of each.
type bitWriter struct {
	bytes []byte
	last  byte // of this header
	free  int  // bits in it
}

func (w *bitWriter) writeBit(bit int) {
	if w.free == 0 {
		w.free = bitsAfter(w.last)
		w.last = 0
		w.bytes = append(w.bytes, 0)
	}
	w.free--
	w.last |= byte(bit << w.free)
	w.bytes[len(w.bytes)-1] = w.last
}

func (w *bitWriter) write(value, bits int) {
	for i := bits - 1; i >= 0; i-- {
		w.writeBit(value >> i & 1)
	}
}

func (w *bitWriter) endHeader() {
	if w.last == 0xff {
		w.bytes = append(w.bytes, 0)
	}
	w.last, w.free = 0, 0
}

// A bitReader is the inverse of a bitWriter. Past the end of its bytes it reads zeros.
type bitReader struct {
	bytes   []byte // that are left
	last    byte
	left    int // bits in it
	overran bool
}

func (r *bitReader) nextByte() {
	r.left = bitsAfter(r.last)
	r.last = 0
	if len(r.bytes) == 0 {
		r.overran = true
		return
	}
	r.last = r.bytes[0]
	r.bytes = r.bytes[1:]
}

func (r *bitReader) read(bits int) (value int) {
	for range bits {
		if r.left == 0 {
			r.nextByte()
		}
		r.left--
		value = value<<1 | int(r.last>>r.left&1)
	}
	return value
}

func (r *bitReader) endHeader() {
	if r.last == 0xff {
		r.nextByte()
	}
	r.last, r.left = 0, 0
}
