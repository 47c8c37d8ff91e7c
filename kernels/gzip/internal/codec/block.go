package codec

// A block is a deflate block under construction: one chunk as tokens, each a literal or a match, and the Huffman codes
// for writing them.
type block struct {
	tokens int // the number of tokens so far
	// values and distances are indexed by token. A literal has distance 0 and its byte as value. A match's value is its
	// length less shortestMatch.
	values    [Chunk]uint8
	distances [Chunk]uint16

	literal, distance, header code   // the code of each of the three alphabets
	forest                    forest // scratch space for building those codes

	// lengths holds the code lengths of the literal alphabet and then of the distance alphabet. runs holds their
	// run-length encoding, which goes in a dynamic block's header.
	lengths [literalSymbols + distanceSymbols]uint8
	runs    [literalSymbols + distanceSymbols]run
}

// A run is a symbol of the header alphabet, and the value of its extra bits.
type run struct{ symbol, extra uint8 }

// reset empties the block, and counts the one symbol that will end it.
func (b *block) reset() {
	b.tokens = 0
	clear(b.literal.counts[:])
	clear(b.distance.counts[:])
	clear(b.header.counts[:])
	b.literal.counts[endOfBlock] = 1
}

func (b *block) addLiteral(value byte) {
	i := b.tokens
	b.tokens++
	b.values[i] = value
	b.distances[i] = 0
	b.literal.counts[value]++
}

func (b *block) addMatch(length, distance int) {
	i := b.tokens
	b.tokens++
	b.values[i] = uint8(length - shortestMatch)
	b.distances[i] = uint16(distance)
	b.literal.counts[lengthSymbol(length)]++
	b.distance.counts[distanceSymbol(distance)]++
}

// write writes the block as whichever of the three types is shortest: stored, fixed or dynamic. The chunk is the
// block's plain data, and final says that no block follows in the file.
func (b *block) write(w bitWriter, out, chunk []byte, final bool) bitWriter {
	b.literal.fit(&b.forest, literalSymbols, longestCode)
	b.distance.fit(&b.forest, distanceSymbols, longestCode)
	h := b.planHeader()
	// These sizes are in bits. Both dynamic and fixed leave out the extra bits, which are the same for the two.
	// The size of a stored block leaves out its padding to a whole byte.
	dynamic := h.bits + b.literal.bits(literalSymbols) + b.distance.bits(distanceSymbols)
	fixed, extra := b.fixedBits()
	stored := 2*storedLengthBits + 8*len(chunk) // the length, its complement, and the bytes
	coded := min(dynamic, fixed) + extra
	switch {
	case stored <= coded:
		return writeStored(w, out, chunk, final)
	case fixed <= dynamic:
		w = w.putType(out, fixedBlock, final)
		fixedLengths(b.literal.lengths[:], b.distance.lengths[:fixedDistances])
	default:
		w = w.putType(out, dynamicBlock, final)
		w = b.writeHeader(w, out, h)
	}
	// The fixed codes' alphabets serve for both types. In a dynamic code, the additional symbols have length 0.
	b.literal.assign(fixedLiterals)
	b.distance.assign(fixedDistances)
	return b.writeTokens(w, out)
}

// fixedBits returns the bits that the tokens' symbols take in the fixed codes, and the number of their extra bits.
func (b *block) fixedBits() (codes, extra int) {
	for symbol, count := range b.literal.counts[:literalSymbols] {
		codes += int(count) * fixedLiteralBits(symbol)
	}
	for symbol := firstLength; symbol < literalSymbols; symbol++ {
		extra += int(b.literal.counts[symbol]) * lengthSpan(symbol).extra
	}
	for symbol, count := range b.distance.counts[:distanceSymbols] {
		codes += int(count) * fixedDistanceBits
		extra += int(count) * distanceSpan(symbol).extra
	}
	return codes, extra
}

// headerSizes holds the sizes of the parts of a dynamic block's header.
type headerSizes struct {
	literals, distances, headerLengths int // how many code lengths it gives for each of the three alphabets
	runs                               int // how many of the block's runs it has
	bits                               int // its total size
}

// planHeader run-length encodes the literal and distance code lengths into b.runs, builds the header alphabet's code
// for the runs, and returns the header's sizes.
func (b *block) planHeader() headerSizes {
	h := headerSizes{literals: b.literal.listed(literalSymbols), distances: b.distance.listed(distanceSymbols)}
	copy(b.lengths[:], b.literal.lengths[:h.literals])
	copy(b.lengths[h.literals:], b.distance.lengths[:h.distances])
	lengths := b.lengths[:h.literals+h.distances]
	for at := 0; at < len(lengths); {
		next, covered := runAt(lengths, at)
		b.runs[h.runs] = next
		b.header.counts[next.symbol]++
		h.bits += headerSpan(int(next.symbol)).extra
		at += covered
		h.runs++
	}
	b.header.fit(&b.forest, headerSymbols, longestHeaderCode)
	// Leave out the zeros at the end. At least fewestHeaderLengths remain, since some symbol for a length other than 0
	// is used, and headerOrder has none of those among its first four.
	h.headerLengths = headerSymbols
	for b.header.lengths[headerOrder[h.headerLengths-1]] == 0 {
		h.headerLengths--
	}
	h.bits += countBits + headerLengthBits*h.headerLengths + b.header.bits(headerSymbols)
	return h
}

// runAt returns the run that starts at lengths[at], and how many lengths it covers.
func runAt(lengths []uint8, at int) (next run, covered int) {
	length := lengths[at]
	same := 1
	for at+same < len(lengths) && lengths[at+same] == length && same < longestRun {
		same++
	}
	switch {
	case length == 0 && same >= shortestMany:
		return run{symbol: manyZeros, extra: uint8(same - shortestMany)}, same
	case length == 0 && same >= shortestRun:
		return run{symbol: fewZeros, extra: uint8(same - shortestRun)}, same
	case same >= shortestRun && at > 0 && lengths[at-1] == length:
		same = min(same, longestRepeat)
		return run{symbol: repeatLast, extra: uint8(same - shortestRun)}, same
	}
	return run{symbol: length}, 1
}

// writeHeader writes the header that planHeader planned.
func (b *block) writeHeader(w bitWriter, out []byte, h headerSizes) bitWriter {
	// Each count is written less the least value that it can have.
	counts := h.literals - firstLength
	counts |= (h.distances - 1) << literalCountBits
	counts |= (h.headerLengths - fewestHeaderLengths) << (literalCountBits + distanceCountBits)
	w = w.put(out, counts, countBits)
	for _, symbol := range headerOrder[:h.headerLengths] {
		w = w.put(out, int(b.header.lengths[symbol]), headerLengthBits)
	}
	b.header.assign(headerSymbols)
	for _, r := range b.runs[:h.runs] {
		w = w.putSymbol(out, &b.header, int(r.symbol))
		extraBits := headerSpan(int(r.symbol)).extra
		w = w.put(out, int(r.extra), extraBits)
	}
	return w
}

// writeTokens writes the block's tokens, and then the symbol that ends the block.
func (b *block) writeTokens(w bitWriter, out []byte) bitWriter {
	for i, value := range b.values[:b.tokens] {
		distance := int(b.distances[i])
		if distance == 0 {
			w = w.putSymbol(out, &b.literal, int(value))
			continue
		}
		length := int(value) + shortestMatch
		symbol := lengthSymbol(length)
		w = w.putSymbol(out, &b.literal, symbol)
		w = w.putExtra(out, length, lengthSpan(symbol))
		symbol = distanceSymbol(distance)
		w = w.putSymbol(out, &b.distance, symbol)
		w = w.putExtra(out, distance, distanceSpan(symbol))
	}
	return w.putSymbol(out, &b.literal, endOfBlock)
}

// writeStored writes a chunk as a stored block: its length, the length's one's complement, and the plain bytes.
func writeStored(w bitWriter, out, chunk []byte, final bool) bitWriter {
	w = w.putType(out, storedBlock, final).aligned(out)
	w = w.put(out, len(chunk), storedLengthBits)
	w = w.put(out, len(chunk)^storedLengthMask, storedLengthBits)
	w.bytes += copy(out[w.bytes:], chunk)
	return w
}
