package codec

// A bitWriter is a position in an output. It is passed by value, which keeps it in registers.
type bitWriter struct {
	bytes int    // that have been written
	held  uint32 // the bits after them, the first lowest
	count uint32 // of those bits; below 16
}

// put adds up to 16 bits. It stores two bytes whether or not they are complete, which is cheaper than a branch.
func (w bitWriter) put(out []byte, value, bits int) bitWriter {
	held := w.held | (uint32(value) << (w.count & 15)) // the mask only spares a check of the shift
	count := w.count + uint32(bits)
	out[w.bytes] = byte(held)
	out[w.bytes+1] = byte(held >> 8)
	complete := count & 16 // bits: both bytes, or neither
	return bitWriter{bytes: w.bytes + int(complete/8), held: held >> complete, count: count & 15}
}

func (w bitWriter) putSymbol(out []byte, c *code, symbol int) bitWriter {
	return w.put(out, int(c.words[symbol]), int(c.lengths[symbol]))
}

// putExtra adds the extra bits that pick a value from its symbol's span.
func (w bitWriter) putExtra(out []byte, value int, s span) bitWriter {
	return w.put(out, value-s.base, s.extra)
}

func (w bitWriter) putType(out []byte, blockType int, final bool) bitWriter {
	const headerBits = 3 // whether the block is final, and then its type
	value := blockType << 1
	if final {
		value |= 1
	}
	return w.put(out, value, headerBits)
}

// aligned writes out the held bits, with zeros up to a whole byte.
func (w bitWriter) aligned(out []byte) bitWriter {
	w.put(out, 0, 0) // adds nothing, but stores what is held
	return bitWriter{bytes: w.bytes + int(w.count+7)/8}
}
