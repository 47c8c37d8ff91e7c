package codec

// A Status says why an [Inflater] has stopped.
type Status int

const (
	running Status = iota // it has not stopped

	NeedsInput // it has used up its input
	Full       // it has output a whole chunk
	Finished   // it has output the rest of the final block
	Flushed    // it has output everything, and the input ends between two blocks

	// The rest are faults of the stream.
	Cut             // the input ends inside a block
	BadType         // a block has an unknown type
	BadStoredLength // a stored block's length differs from its inverted copy
	BadHeader       // a block's code lengths make no code
	BadCode         // a code stands for no symbol
	BadDistance     // a match starts before the stream's output does
)

// IsFault reports whether the stream is damaged or cut short.
func (s Status) IsFault() bool { return s >= Cut }

const (
	// margin exceeds the bytes of any block header or token (a literal or a match). Until the last input comes, neither
	// is begun within a margin of the input's end, so reading never has to stop in the middle of one. The longest is a
	// dynamic header, which is under 300 bytes: it spends at most 7 bits on each of 316 code lengths.
	margin = 1024
	// chunkEnd is the position in the window at which a chunk of output is complete.
	chunkEnd = farthestMatch + Chunk
)

// The parts of a stream.
const (
	betweenBlocks = iota
	inStored
	inTokens
	afterFinal
)

// An Inflater decompresses one stream at a time.
type Inflater struct {
	// input holds a part of the stream in its first filled bytes: at most a margin that was left unread, and then a
	// chunk. Once the stream has ended, a margin of zeros follows. The third margin is for loads that read ahead.
	input   [Chunk + 3*margin]byte
	filled  int  // the bytes of input that hold data
	dropped int  // bytes of the stream that came before input[0]; negative while input starts with skipped bytes
	last    bool // there is no more input to come
	// bit is the position in input of the next bit to read. No header or token may start beyond the bit stop.
	bit, stop int

	// window[oldest:at] is the recent output. The bytes from index farthestMatch on have not been returned to the
	// caller yet. The last match of a chunk may run past chunkEnd, and copying it by vectors may write one more
	// quadword. The other two quadwords are spare.
	window     [chunkEnd + longestMatch + 3*quadword]byte
	oldest, at int
	crc        uint32 // of the output that has been returned

	part   int  // the part of the stream that bit is in, such as inTokens
	final  bool // the block is the stream's last
	stored int  // bytes that are left of a stored block

	lengths           [fixedLiterals + fixedDistances]uint8 // the code lengths in a block's header
	literal, distance table                                 // the block's two codes
}

// Start begins a stream. The first skip bytes that are fed come before the stream, and are ignored.
func (f *Inflater) Start(skip int) {
	f.filled = 0
	f.dropped = -skip
	f.last = false
	f.bit = 8 * skip
	f.stop = -1 // below any bit, so the inflater starts by asking for input
	f.oldest = farthestMatch
	f.at = farthestMatch
	f.crc = 0
	f.part = betweenBlocks
}

// Feed adds input to an inflater that [NeedsInput]. The data must be at most a chunk. The argument last says that no
// more will come.
func (f *Inflater) Feed(data []byte, last bool) {
	used := min(f.bit/8, f.filled)
	kept := copy(f.input[:], f.input[used:f.filled])
	f.dropped += used
	f.bit -= 8 * used
	added := copy(f.input[kept:], data)
	f.filled = kept + added
	f.last = last
	f.stop = 8 * (f.filled - margin)
	if last {
		f.stop = 8 * f.filled
		clear(f.input[f.filled:][:margin])
	}
}

// Inflate decompresses until it has to stop, and returns how many bytes it has put in out, and why it stopped. The
// slice out must have room for a chunk.
func (f *Inflater) Inflate(out []byte) (int, Status) { return inflate[reference](f, out) }

// CRC returns the checksum of the output so far.
func (f *Inflater) CRC() uint32 { return f.crc }

// Used returns how many bytes of the stream have been read.
func (f *Inflater) Used() int { return f.dropped + (f.bit+7)/8 }

// inflate is [Inflater.Inflate], with the loops of one variant.
func inflate[L loops](f *Inflater, out []byte) (int, Status) {
	status := running
	for status == running {
		status = advance[L](f)
	}
	if status.IsFault() && f.last && f.bit > f.stop {
		return 0, Cut // the fault was in the zeros after the input
	}
	if status == NeedsInput || status.IsFault() {
		return 0, status
	}
	var hot L
	chunk := f.window[farthestMatch:min(f.at, chunkEnd)]
	f.crc = hot.checksum(f.crc, chunk)
	n := copy(out, chunk)
	if status == Full { // slide the window back by a chunk
		f.at = copy(f.window[:], f.window[Chunk:f.at])
		f.oldest = max(f.oldest-Chunk, 0)
	}
	return n, status
}

// advance reads a block's header, or as much of its body as the input and the window allow.
func advance[L loops](f *Inflater) Status {
	switch {
	case f.bit > f.stop && f.last:
		return Cut
	case f.bit > f.stop:
		return NeedsInput
	case f.at >= chunkEnd:
		return Full
	case f.part == afterFinal:
		return Finished
	case f.part == inTokens:
		return readTokens[L](f)
	case f.part == inStored:
		return f.readStored()
	case f.bit == f.stop && f.last:
		return Flushed
	}
	return f.openBlock()
}

// peek returns at least 25 bits of the input from the given bit on, with the first bit lowest.
func (f *Inflater) peek(bit int) uint32 {
	b := (*[4]byte)(f.input[bit>>3:])
	// This is binary.LittleEndian.Uint32, which code for the SPU cannot import.
	word := uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
	return word >> (bit & 7)
}

// take reads a number of up to 16 bits.
func (f *Inflater) take(bits int) int {
	value := lowBits(f.peek(f.bit), uint32(bits))
	f.bit += bits
	return int(value)
}

// openBlock reads a block's header, and prepares to read the body.
func (f *Inflater) openBlock() Status {
	f.final = f.take(finalBits) == 1
	f.part = inTokens
	blockType := f.take(typeBits)
	switch blockType {
	case storedBlock:
		f.part = inStored
		f.bit = (f.bit + 7) &^ 7 // to a whole byte
		f.stored = f.take(storedLengthBits)
		inverted := f.take(storedLengthBits)
		if inverted != f.stored^storedLengthMask {
			return BadStoredLength
		}
		return running
	case fixedBlock:
		fixedLengths(f.lengths[:fixedLiterals], f.lengths[fixedLiterals:])
		return f.buildTables(fixedLiterals, fixedDistances)
	case dynamicBlock:
		return f.readHeader()
	}
	return BadType
}

// closeBlock notes that a block's body has been read.
func (f *Inflater) closeBlock() {
	f.part = betweenBlocks
	if f.final {
		f.part = afterFinal
	}
}

// readStored copies as much of a stored block to the window as the input and the window allow.
func (f *Inflater) readStored() Status {
	next := f.bit / 8
	if f.stored > 0 && next == f.filled { // if more were to come, advance would have asked for it
		return Cut
	}
	end := min(next+f.stored, f.filled)
	n := copy(f.window[f.at:chunkEnd], f.input[next:end])
	f.bit += 8 * n
	f.at += n
	f.stored -= n
	if f.stored == 0 {
		f.closeBlock()
	}
	return running
}

// readHeader reads the header of a dynamic block, and builds the block's tables. The header has three counts, then the
// code of the header alphabet, and then the other two alphabets' code lengths, run-length encoded in that code.
func (f *Inflater) readHeader() Status {
	literals := firstLength + f.take(literalCountBits)
	distances := 1 + f.take(distanceCountBits)
	headerLengths := fewestHeaderLengths + f.take(headerCountBits)
	clear(f.lengths[:headerSymbols])
	for _, symbol := range headerOrder[:headerLengths] {
		f.lengths[symbol] = uint8(f.take(headerLengthBits))
	}
	header := &f.distance // the distance table is unused until the lengths have been read
	tooMany := literals > literalSymbols || distances > distanceSymbols
	valid := !tooMany && header.build(headerAlphabet, f.lengths[:headerSymbols])
	if !valid {
		return BadHeader
	}
	return f.readLengths(header, literals, distances)
}

// readLengths reads the given numbers of literal and distance code lengths, which are run-length encoded in the code
// of the header alphabet, and builds the block's tables.
func (f *Inflater) readLengths(header *table, literals, distances int) Status {
	lengths := f.lengths[:literals+distances]
	for at := 0; at < len(lengths); {
		word := f.peek(f.bit)
		e := header.quick[lowBits(word, longestHeaderCode)]
		f.bit += int(e.bits())
		value := e.value(word) // a length, or the size of a run
		switch {
		case e.kind() == isLiteral:
			lengths[at] = uint8(value)
			at++
			continue
		case e.kind() == isUnknown, // no symbol has this code
			at+value > len(lengths),         // the run is too long
			e.kind() == isRepeat && at == 0: // there is no length to repeat
			return BadHeader
		}
		repeated := uint8(0)
		if e.kind() == isRepeat {
			repeated = lengths[at-1]
		}
		for range value {
			lengths[at] = repeated
			at++
		}
	}
	return f.buildTables(literals, distances)
}

// buildTables builds the literal and distance tables from f.lengths, given how many lengths each alphabet has there.
func (f *Inflater) buildTables(literals, distances int) Status {
	valid := f.literal.build(literalAlphabet, f.lengths[:literals])
	valid = valid && f.distance.build(distanceAlphabet, f.lengths[literals:][:distances])
	if !valid {
		return BadHeader
	}
	return running
}

// readTokens reads literals and matches, until the block ends, the input runs out or the window is full.
func readTokens[L loops](f *Inflater) Status {
	var hot L
	bit, at := f.bit, f.at
	status := running
	for {
		bit, at = hot.readCommonTokens(f, bit, at)
		if bit > f.stop || at >= chunkEnd {
			break
		}
		first := f.read(&f.literal, bit) // a literal, the end of the block, or a match's length
		bit += first.bits
		if first.kind == isLiteral {
			f.window[at] = byte(first.value)
			at++
			continue
		}
		if first.kind == isEnd {
			f.closeBlock()
			break
		}
		second := f.read(&f.distance, bit) // the match's distance
		bit += second.bits
		if first.kind != isMatch || second.kind != isMatch {
			status = BadCode
			break
		}
		if second.value > at-f.oldest {
			status = BadDistance
			break
		}
		hot.repeat(f, at, second.value, first.value)
		at += first.value
	}
	f.bit, f.at = bit, at
	return status
}
