package codec

// This file reads a macroblock's motion vectors, or infers those that the stream leaves out (7.6.3).

// A vector is a motion vector, in half samples.
type vector struct{ x, y int }

// A motion is one vector of a macroblock, and what it applies to.
type motion struct {
	vector
	direction int  // Forward or Backward
	second    bool // there is a forward vector too, and this is the backward one
	step      int  // from one row to the next: frameStep or fieldStep
	from, to  int  // the field that is read and the field that is predicted: 0 for the top, 1 for the bottom
}

// resetVectors sets the vectors' predictors to zero (7.6.3.4).
func (p *Parser) resetVectors() { p.vectors = [2][2]vector{} }

// predictStill predicts a macroblock from the same place in the earlier frame, and resets the vectors' predictors.
func (p *Parser) predictStill() {
	p.resetVectors()
	p.predict(motion{direction: Forward, step: frameStep})
}

// repeatMotion predicts a whole macroblock in the directions of the previous one's type flags. The vectors are the
// predictors that it left: its own, or its top field's if it was predicted by fields.
func (p *Parser) repeatMotion(flags int) {
	for direction := firstDirection(flags); direction <= lastDirection(flags); direction++ {
		second := direction > firstDirection(flags)
		p.predict(motion{vector: p.vectors[direction][0], direction: direction, second: second, step: frameStep})
	}
}

// readMotion reads a macroblock's vectors, and predicts by them. Each direction in the type flags has one vector for
// the whole macroblock, or if byFields is set, one for each field.
func (p *Parser) readMotion(flags int, byFields bool) {
	for direction := firstDirection(flags); direction <= lastDirection(flags); direction++ {
		m := motion{direction: direction, second: direction > firstDirection(flags), step: frameStep}
		predictors := &p.vectors[direction]
		if !byFields {
			m.vector = p.readVector(direction, predictors[0])
			predictors[0] = m.vector
			predictors[1] = m.vector
			p.predict(m)
			continue
		}
		m.step = fieldStep
		for field := range predictors {
			m.to = field
			m.from = p.take(1) // motion_vertical_field_select
			// The predictors are in rows of the frame, but the vector is in rows of a field.
			predictor := vector{predictors[field].x, predictors[field].y >> 1}
			m.vector = p.readVector(direction, predictor)
			predictors[field] = vector{m.x, 2 * m.y}
			p.predict(m)
		}
	}
}

// firstDirection returns the first direction of prediction in a macroblock's type flags, which must have at least one.
func firstDirection(flags int) int {
	if flags&hasForward != 0 {
		return Forward
	}
	return Backward
}

// lastDirection is like firstDirection, but returns the last direction.
func lastDirection(flags int) int {
	if flags&hasBackward != 0 {
		return Backward
	}
	return Forward
}

// readVector reads a vector, which is coded as its difference from a predictor.
func (p *Parser) readVector(direction int, predictor vector) vector {
	residualBits := &p.coding.ResidualBits[direction]
	// The masks change nothing, since an f_code has four bits. They show the compiler that the shift counts are small.
	x := p.readComponent(predictor.x, uint(residualBits[horizontal]&15))
	y := p.readComponent(predictor.y, uint(residualBits[vertical]&15))
	return vector{x, y}
}

// readComponent reads the difference of one component of a vector from its predictor, and returns their sum (7.6.3.1).
func (p *Parser) readComponent(predictor int, residualBits uint) int {
	word := peek(p.words, p.bit)
	motionCode := motions[word>>(wordBits-motionBits)] // its value is the magnitude only
	p.check(motionCode != noSymbol, BadCode)
	rest := word << (motionCode.length() & lastBit) // the sign, and then the residual
	const signShift = wordBits - 1
	const signBit = 1 << signShift
	residual := int((rest &^ signBit) >> (signShift - residualBits))
	// The motion_code picks a range of 1<<residualBits magnitudes, and the residual one of them. The first range starts
	// at 1.
	delta := ((motionCode.value() - 1) << residualBits) + residual + 1
	length := motionCode.length() + 1 + int(residualBits)
	if rest>>signShift == 1 {
		delta = -delta
	}
	if motionCode.value() == 0 { // a motion_code of 0 has no sign and no residual
		delta = 0
		length = motionCode.length()
	}
	p.bit += length
	// The sum wraps round within [-16, 16) << residualBits, so sign-extend its low bits.
	const leastRangeBits = 5 // of a number in [-16, 16)
	highBits := wordBits - leastRangeBits - residualBits
	return int((int32(predictor+delta) << highBits) >> highBits)
}
