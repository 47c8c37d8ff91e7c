package stream

import (
	"github.com/cellbench/cellbench/internal/boolean"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
)

// A bitWriter appends the bits of packet headers to a slice, filling each byte from its highest bit. The byte
// after a [coder.Stuffing] takes only seven bits.
type bitWriter struct {
	bytes []byte
	last  byte // the latest byte of this header, or 0 before its first
	free  int  // bits of last that are not yet written
}

func (w *bitWriter) writeBit(bit int) {
	if w.free == 0 {
		w.free = coder.BitsAfter(uint32(w.last))
		w.last = 0
		w.bytes = append(w.bytes, 0)
	}
	w.free--
	w.last |= byte(bit << w.free)
	w.bytes[len(w.bytes)-1] = w.last
}

// writeFlag writes a 1 for true, and a 0 for false.
func (w *bitWriter) writeFlag(flag bool) { w.writeBit(boolean.OneIf(flag)) }

// write writes the lowest bits of a value, the highest of them first.
func (w *bitWriter) write(value, bits int) {
	for i := bits - 1; i >= 0; i-- {
		w.writeBit((value >> i) & 1)
	}
}

// endHeader pads the header to a whole byte, and adds a zero byte if the header would end with the stuffing byte.
func (w *bitWriter) endHeader() {
	if w.last == coder.Stuffing {
		w.bytes = append(w.bytes, 0)
	}
	w.last, w.free = 0, 0
}

// A bitReader reads what a bitWriter wrote. Past the end of its bytes it reads zeros.
type bitReader struct {
	bytes   []byte // the bytes that have not been taken yet
	last    byte   // the latest byte of this header, or 0 before its first
	left    int    // bits of last that are not yet read
	overran bool   // it has read past the end
}

// nextByte moves the next byte into r.last.
func (r *bitReader) nextByte() {
	r.left = coder.BitsAfter(uint32(r.last))
	r.last = 0
	if len(r.bytes) == 0 {
		r.overran = true
		return
	}
	r.last = r.bytes[0]
	r.bytes = r.bytes[1:]
}

// read is the inverse of [bitWriter.write].
func (r *bitReader) read(bits int) (value int) {
	for range bits {
		if r.left == 0 {
			r.nextByte()
		}
		r.left--
		bit := (r.last >> r.left) & 1
		value = value<<1 | int(bit)
	}
	return value
}

// readFlag is the inverse of [bitWriter.writeFlag].
func (r *bitReader) readFlag() bool { return r.read(1) == 1 }

// endHeader skips the padding that [bitWriter.endHeader] wrote.
func (r *bitReader) endHeader() {
	if r.last == coder.Stuffing {
		r.nextByte()
	}
	r.last, r.left = 0, 0
}
