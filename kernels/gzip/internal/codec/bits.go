package codec

// A bitWriter is the state of writing bits to a byte slice, which each method takes as out. It is passed and returned
// by value, which keeps it in registers.
type bitWriter struct {
	bytes int    // the number of complete bytes in the output
	held  uint32 // the bits that follow those bytes, the first bit lowest
	count uint32 // the number of held bits; below flushBits
}

const (
	flushBits = 16            // a bitWriter moves on in its output by this many bits at a time: two bytes
	countMask = flushBits - 1 // takes a count of bits modulo flushBits
)

// put writes a value of up to flushBits bits. It stores two bytes whether or not they are complete, which is cheaper
// than a branch, so out must have room for them.
func (w bitWriter) put(out []byte, value, bits int) bitWriter {
	held := w.held | (uint32(value) << (w.count & countMask)) // the mask only saves the compiler a check of the shift
	count := w.count + uint32(bits)
	out[w.bytes] = byte(held)
	out[w.bytes+1] = byte(held >> 8)
	complete := count & flushBits // flushBits if both bytes are full, and otherwise 0
	return bitWriter{bytes: w.bytes + int(complete/8), held: held >> complete, count: count & countMask}
}

// putSymbol writes a symbol's code word.
func (w bitWriter) putSymbol(out []byte, c *code, symbol int) bitWriter {
	return w.put(out, int(c.words[symbol]), int(c.lengths[symbol]))
}

// putExtra writes the extra bits that pick a value from its symbol's span.
func (w bitWriter) putExtra(out []byte, value int, s span) bitWriter {
	return w.put(out, value-s.base, s.extra)
}

// putType writes the three bits that start a block.
func (w bitWriter) putType(out []byte, blockType int, final bool) bitWriter {
	value := blockType << finalBits
	if final {
		value |= 1
	}
	return w.put(out, value, finalBits+typeBits)
}

// aligned writes out the held bits, with zeros up to a whole byte.
func (w bitWriter) aligned(out []byte) bitWriter {
	w.put(out, 0, 0) // stores the held bits; it adds none, so the writer that it returns is still w
	return bitWriter{bytes: w.bytes + int(w.count+7)/8}
}
