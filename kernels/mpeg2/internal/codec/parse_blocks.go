package codec

import "math/bits"

// This file reads a macroblock's coefficients (7.2), and undoes their quantisation (7.4).

// lumaBlocks is the number of a macroblock's blocks that come before those of Cb and Cr.
const lumaBlocks = 4

// An escape code is followed by a run, and a level in two's complement. These are the sizes of the parts, in bits.
const (
	escapeCodeBits   = 6
	escapedRunBits   = 6
	escapedLevelBits = 12
	escapedBits      = escapeCodeBits + escapedRunBits + escapedLevelBits
)

// resetDC sets the predictors of intra blocks' first coefficients to the middle of their range.
func (p *Parser) resetDC() {
	const middleOfByte = 128 // the middle at the lowest precision, of 8 bits
	middle := middleOfByte << (p.coding.DCPrecision & 3)
	p.dc = [3]int{middle, middle, middle}
}

// newBlock adds an empty block to the batch, and returns it. The number is the block's index in its macroblock, from 0
// to 5. The argument fields is dct_type: with 1, the first two blocks of luma hold the top field instead of the top
// half.
func (p *Parser) newBlock(number, fields int, intra bool) *Block {
	// The blocks of luma go row by row. So lower is 1 for the second two, and the lane is leftLuma or rightLuma.
	lower, lane := number>>1, number&1
	to, step := (Side/2)*lower, frameStep
	if fields == 1 {
		to, step = lower, fieldStep
	}
	if number >= lumaBlocks {
		to, step = Side, frameStep // chroma follows the luma, and is never split into fields
		lane += cb                 // gives cb or cr
	}
	b := p.batch
	b.places[b.blockCount] = place{to: uint16(p.tile + to), step: uint16(step), lane: uint16(lane), intra: intra}
	block := &b.blocks[b.blockCount]
	b.blockCount++
	*block = Block{}
	return block
}

// readIntraBlocks reads the six blocks of an intra macroblock. The argument fields is as in newBlock.
func (p *Parser) readIntraBlocks(fields int) {
	c := p.coding
	table := &tokenTables[c.IntraCodes]
	for number := range blocksPerMacroblock {
		block := p.newBlock(number, fields, true)
		component := max(number-lumaBlocks+1, 0) // Y, Cb or Cr
		plane := min(component, chroma)
		p.dc[component] += p.readDifference(plane)
		missingBits := 3 - (c.DCPrecision & 3) // the coefficient is scaled to the full 11 bits
		block[0][0] = saturate(p.dc[component] << missingBits)
		p.readCoefficients(block, table, &c.IntraWeights, true)
	}
}

// readDifference reads how far an intra block's first coefficient is from its predictor.
func (p *Parser) readDifference(plane int) int {
	size := p.decode(sizes[plane][:], sizeBits)
	difference := p.take(size)
	span := 1 << (size & 31)
	if 2*difference < span { // a first bit of 0 makes it negative
		difference += 1 - span
	}
	return difference
}

// readInterBlocks reads the blocks that have a bit set in coded_block_pattern. The first block has the highest bit.
func (p *Parser) readInterBlocks(pattern, fields int) {
	for pattern != 0 {
		highest := bits.Len32(uint32(pattern)) - 1
		pattern &^= 1 << (highest & 31)
		block := p.newBlock(blocksPerMacroblock-1-highest, fields, false)
		p.readCoefficients(block, &tokenTables[interFormat], &p.coding.InterWeights, false)
	}
}

// readCoefficients reads run and level codes up to the end of a block, and stores the dequantised coefficients. For an
// intra block, the caller has already stored the first coefficient.
func (p *Parser) readCoefficients(block *Block, table *tokenTable, weights *[64]uint8, intra bool) {
	words, bit := p.words, p.bit
	scan := &p.coding.Scan
	scale := p.scale
	word := peek(words, bit)
	t := table.find(word)
	at := 0   // the latest coefficient's position in the scan
	half := 0 // 1 in an inter block, where dequantisation adds a half to each level
	if !intra {
		at = -1
		half = 1
		if word>>31 == 1 { // no block starts with the end code, so a first level of 1 has a shorter code
			const length, run, level = 2, 0, 1
			t = newToken(length, run, level)
		}
	}
	sum := block[0][0] // of the coefficients; only its lowest bit matters, so it may overflow
	for {
		length, level := t.length(), t.level()
		negative := int32(word<<((length-1)&31)) < 0 // the token's last bit
		next := at + 1 + t.run()
		if next >= len(scan) {
			if t.run() != escape {
				break // at the block's end, or at a fault
			}
			const beforeLevel = escapeCodeBits + escapedRunBits
			signed := int((int32(word) << beforeLevel) >> (32 - escapedLevelBits))
			length = escapedBits
			level = max(signed, -signed) // the magnitude
			negative = signed < 0
			run := int(word>>(32-beforeLevel)) & ((1 << escapedRunBits) - 1)
			next = at + 1 + run
			if next >= len(scan) || level == 0 {
				break // a fault, which the check after the loop records
			}
		}
		at = next
		// Dequantise, as in 7.4.2.3. The factors have 16 bits, which the SPU multiplies in one instruction.
		step := uint16(weights[at]) * uint16(scale)
		halves := uint16(2*level + half)
		const unitShift = 5 // the standard divides by 32: by 2 for the halves, and by 16 for a neutral weight
		value := (int(halves) * int(step)) >> unitShift
		if negative {
			value = -value
		}
		coefficient := saturate(value)
		index := scan[at] // in the block, which has eight values to a column
		block[(index>>3)&7][index&7] = coefficient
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
	block[7][7] ^= ^sum & 1
}

// saturate clips a coefficient to 12 bits (7.4.3).
func saturate(coefficient int) int16 { return int16(min(max(coefficient, -2048), 2047)) }
