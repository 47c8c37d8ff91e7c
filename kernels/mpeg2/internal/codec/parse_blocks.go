package codec

import "math/bits"

// This file reads a macroblock's coefficients (7.2), and undoes their quantisation (7.4). Masks on values that are
// already in range save range checks; see parse_bits.go.

// lumaBlocks is the number of a macroblock's blocks that come before those of Cb and Cr.
const lumaBlocks = 4

// An escape code is followed by a run, and a level in two's complement. These are the sizes of the parts, in bits.
const (
	escapeCodeBits   = 6
	escapedRunBits   = 6
	escapedLevelBits = 12
	escapedBits      = escapeCodeBits + escapedRunBits + escapedLevelBits
)

// The values of dct_type, which says how a macroblock's luma is divided into blocks.
const (
	frameDCT = 0 // the first two blocks hold the top half
	fieldDCT = 1 // the first two blocks hold the top field
)

// The values of the parameter intra of newBlock and readCoefficients. An intra block has no prediction.
const intraBlock, interBlock = true, false

// maxDCPrecision is the greatest DCPrecision, which stands for 11 bits. It is also the mask for that field.
const maxDCPrecision = 3

// resetDC sets the predictors of intra blocks' first coefficients to the middle of their range.
func (p *Parser) resetDC() {
	const middleOfByte = 128 // the middle at the lowest precision, of 8 bits
	middle := middleOfByte << (p.coding.DCPrecision & maxDCPrecision)
	p.dc = [3]int{middle, middle, middle}
}

// newBlock adds an empty block to the batch, and returns it. The number is the block's index in its macroblock, from 0
// to 5.
func (p *Parser) newBlock(number, dctType int, intra bool) *Block {
	// The blocks of luma go row by row. So lower is 1 for the second two, and the half-quad is leftLuma or rightLuma.
	lower, halfQuad := number>>1, number&1
	to, step := (Side/2)*lower, frameStep
	if dctType == fieldDCT {
		to, step = lower, fieldStep
	}
	if number >= lumaBlocks {
		to, step = Side, frameStep // chroma follows the luma, and is never split into fields
		halfQuad += cb             // gives cb or cr
	}
	b := p.batch
	b.places[b.blockCount] = place{
		to:       uint16(p.tile + to),
		step:     uint16(step),
		halfQuad: uint16(halfQuad),
		intra:    intra,
	}
	block := &b.blocks[b.blockCount]
	b.blockCount++
	*block = Block{}
	return block
}

// readIntraBlocks reads the six blocks of an intra macroblock.
func (p *Parser) readIntraBlocks(dctType int) {
	c := p.coding
	table := &tokenTables[c.IntraCodes]
	for number := range blocksPerMacroblock {
		block := p.newBlock(number, dctType, intraBlock)
		component := max(number-lumaBlocks+1, 0) // 0 for Y, 1 for Cb and 2 for Cr
		plane := min(component, chroma)          // Y lies in the plane luma, and Cb and Cr share the plane chroma
		p.dc[component] += p.readDifference(plane)
		missingBits := maxDCPrecision - (c.DCPrecision & maxDCPrecision) // to scale the coefficient to 11 bits
		block[0][0] = saturate(p.dc[component] << missingBits)
		p.readCoefficients(block, table, &c.IntraWeights, intraBlock)
	}
}

// readDifference reads how far an intra block's first coefficient is from its predictor.
func (p *Parser) readDifference(plane int) int {
	size := p.decode(sizes[plane][:], sizeBits)
	difference := p.take(size)
	span := 1 << (size & lastBit)
	if 2*difference < span { // a first bit of 0 makes it negative
		difference += 1 - span
	}
	return difference
}

// readInterBlocks reads the blocks that have a bit set in coded_block_pattern. The first block has the highest bit.
func (p *Parser) readInterBlocks(pattern, dctType int) {
	for pattern != 0 {
		highest := bits.Len32(uint32(pattern)) - 1
		pattern &^= 1 << (highest & lastBit)
		number := blocksPerMacroblock - 1 - highest
		block := p.newBlock(number, dctType, interBlock)
		p.readCoefficients(block, &tokenTables[interFormat], &p.coding.InterWeights, interBlock)
	}
}

// readCoefficients reads run and level codes up to the end of a block, and stores the dequantised coefficients. For an
// intra block, the caller has already stored the first coefficient.
func (p *Parser) readCoefficients(block *Block, table *tokenTable, weights *[blockCoefficients]uint8, intra bool) {
	const (
		columnShift = 3                      // a block has eight columns of eight values
		last        = (1 << columnShift) - 1 // the index of the last row or column, and so also the mask for an index
	)
	words, bit := p.words, p.bit // local copies, which can stay in registers
	scan := &p.coding.Scan
	scale := p.scale
	word := peek(words, bit)
	t := table.find(word)
	at := 0   // the latest coefficient's position in the scan
	half := 0 // 1 in an inter block, where dequantisation adds a half to each level
	if !intra {
		at = -1
		half = 1
		if word>>(wordBits-1) == 1 { // the first bit
			t = firstLevelOne
		}
	}
	sum := block[0][0] // of the coefficients; only its lowest bit matters, so it may overflow
	for {
		length, level := t.length(), t.level()
		fromSign := word << ((length - 1) & lastBit) // the sign is the token's last bit
		negative := int32(fromSign) < 0
		next := at + 1 + t.run()
		if next >= len(scan) { // every special code comes here too: see [endOfBlock]
			if t.run() != escape {
				break // at the block's end, or at a fault
			}
			signed := escapedLevel(word)
			length = escapedBits
			level = max(signed, -signed) // the magnitude
			negative = signed < 0
			run := escapedRun(word)
			next = at + 1 + run
			if next >= len(scan) || level == 0 {
				break // a fault, which the check after the loop records
			}
		}
		at = next
		value := dequantise(level, half, weights[at], scale)
		if negative {
			value = -value
		}
		coefficient := saturate(value)
		index := scan[at] // in the block, column by column
		block[(index>>columnShift)&last][index&last] = coefficient
		sum += coefficient
		bit += length
		word = peek(words, bit)
		t = table.find(word)
	}
	p.bit = bit
	p.check(t.run() == endOfBlock, BadCode)
	p.bit += t.length()
	// Mismatch control (7.4.4) makes the sum odd, so that decoders' transforms round alike. If the sum is even, it
	// flips the lowest bit of the last coefficient.
	flip := ^sum & 1
	block[last][last] ^= flip
}

// escapedRun returns the run that follows the escape code at the start of a word.
func escapedRun(word uint32) int {
	const mask = (1 << escapedRunBits) - 1
	return int(word>>(wordBits-escapeCodeBits-escapedRunBits)) & mask
}

// escapedLevel returns the signed level that follows the escape code and its run.
func escapedLevel(word uint32) int {
	fromLevel := int32(word) << (escapeCodeBits + escapedRunBits)
	return int(fromLevel >> (wordBits - escapedLevelBits))
}

// dequantise returns the magnitude of a coefficient, given that of its level (7.4.2.3). The argument half is the number
// of halves to add to the level: 0 or 1.
func dequantise(level, half int, weight, scale uint8) int {
	// The factors have 16 bits, which the SPU multiplies in one instruction.
	stepSize := uint16(weight) * uint16(scale)
	halves := uint16(2*level + half)
	const unitShift = 5 // the standard divides by 32: by 2 for the halves, and by 16 for a neutral weight
	return (int(halves) * int(stepSize)) >> unitShift
}

// saturate clips a coefficient to 12 bits (7.4.3).
func saturate(coefficient int) int16 {
	const lowest, highest = -2048, 2047
	return int16(min(max(coefficient, lowest), highest))
}
