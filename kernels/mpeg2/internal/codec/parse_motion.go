package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// This file turns a macroblock's motion vectors into predictions, and into the pieces that they need (7.6).

// A vector is a motion vector, in half samples.
type vector struct{ x, y int }

// A motion is one vector of a macroblock, and what it applies to.
type motion struct {
	vector
	direction int
	second    bool // there is a forward vector too, and this is the backward one
	step      int  // from one row to the next: frameStep or fieldStep
	from, to  int  // the field that is read and the field that is predicted: 0 for the top, 1 for the bottom
}

func (p *Parser) resetVectors() { p.vectors = [2][2]vector{} }

// predictStill predicts a macroblock from the same place in the earlier frame, and resets the vectors' predictors.
func (p *Parser) predictStill() {
	p.resetVectors()
	p.predict(motion{direction: Forward, step: frameStep})
}

// repeatMotion predicts a whole macroblock with the previous macroblock's vectors, given that macroblock's type flags.
func (p *Parser) repeatMotion(flags int) {
	for direction := firstDirection(flags); direction <= lastDirection(flags); direction++ {
		second := direction > firstDirection(flags)
		p.predict(motion{vector: p.vectors[direction][0], direction: direction, second: second, step: frameStep})
	}
}

// readMotion reads a macroblock's vectors, and predicts by them.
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
			m.from = p.take(1)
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

func (p *Parser) readVector(direction int, predictor vector) vector {
	residualBits := &p.coding.ResidualBits[direction]
	x := p.readComponent(predictor.x, uint(residualBits[horizontal]&15))
	y := p.readComponent(predictor.y, uint(residualBits[vertical]&15))
	return vector{x, y}
}

// readComponent reads the difference of one component of a vector from its predictor, and returns their sum (7.6.3.1).
func (p *Parser) readComponent(predictor int, residualBits uint) int {
	word := peek(p.words, p.bit)
	s := motions[word>>(32-motionBits)]
	p.check(s != noSymbol, BadCode)
	rest := word << (s.length() & 31) // the sign, and then the residual
	const signBit = 1 << 31
	residual := int((rest &^ signBit) >> (31 - residualBits))
	delta := ((s.value() - 1) << residualBits) + residual + 1
	length := s.length() + 1 + int(residualBits)
	if rest>>31 == 1 {
		delta = -delta
	}
	if s.value() == 0 { // a motion_code of 0 has no sign and no residual
		delta = 0
		length = s.length()
	}
	p.bit += length
	// The sum wraps round, as a signed number that has the bits of a motion_code and of the residual.
	const motionCodeBits = 5
	spare := 32 - motionCodeBits - residualBits
	return int((int32(predictor+delta) << spare) >> spare)
}

// predict adds the predictions of a motion's luma and chroma, or records a fault if its source leaves the frame.
func (p *Parser) predict(m motion) {
	// Find the block's top left corner in the reference frame, and the last sample that it needs. A vector with a half
	// sample needs one sample more.
	x := p.column*Side + (m.x >> 1)
	y := p.row*Side + m.rows(m.y>>1) + m.from
	lastX := x + Side - 1 + (m.x & 1)
	lastY := y + Side - m.step + m.rows(m.y&1)
	margins := x | y | (p.width - 1 - lastX) | (p.height - 1 - lastY) // negative if the block leaves the frame
	if spu.Expect(margins < 0, false) {
		p.fail(BadVector)
		return
	}
	p.predictPlane(&m, luma, x, y)

	// Chroma moves half as far, rounded towards zero, so it stays within the frame too.
	m.vector = vector{m.x / 2, m.y / 2}
	x = p.column*Side + 2*(m.x>>1) // in bytes: a pair of Cb and Cr takes two
	y = p.row*ChromaSide + m.rows(m.y>>1) + m.from
	p.predictPlane(&m, chroma, x, p.height+y) // a strip's chroma follows its luma
}

// rows converts a distance in the motion's own rows, which may be a field's, to rows of the frame.
func (m *motion) rows(distance int) int {
	if m.step == fieldStep {
		return fieldStep * distance
	}
	return distance
}

// The planes. A plane's number is also the base-2 logarithm of the bytes from one of its samples to the next.
const (
	luma   = 0
	chroma = 1
)

// predictPlane adds the prediction of one plane to the batch, and lists the pieces that it needs. The corner of its
// source is x bytes across the frame, and y quads down the strip.
//
//go:inline
func (p *Parser) predictPlane(m *motion, plane, x, y int) {
	height := Side >> plane
	across := (m.x & 1) << plane
	// Wherever in a line the rows start, one more line holds the rest of them, and the row below.
	inLine := y & (lineQuads - 1)
	top := p.frames[m.direction] + y - inLine
	quads := height + lineQuads
	// These are the strips of a row's first and last byte. They are the same strip if the row is aligned with one.
	leftStrip := uint16(x) / QuadBytes
	rightStrip := uint16(x+QuadBytes-1+across) / QuadBytes
	recent := &p.pieces.recent[m.direction][plane]
	left := p.pieces.add(top+int(leftStrip)*int(p.strip), quads, &recent[leftStrip%2])
	right := p.pieces.add(top+int(rightStrip)*int(p.strip), quads, &recent[rightStrip%2])

	// Set the fields in place. On the host, a composite literal would be built on the stack, and copying it would stall
	// the processor.
	to := p.tile + plane*Side + m.to
	down := m.rows(m.y & 1)
	b := p.batch
	added := &b.predictions[b.predictionCount]
	added.left = uint16(left + inLine)
	added.right = uint16(right + inLine)
	added.to = uint16(to)
	added.height = uint16(height)
	added.step = uint16(m.step)
	added.shift = uint16(x) % QuadBytes
	added.across = uint16(across)
	added.down = uint8(down)
	added.second = m.second
	b.predictionCount++
}

// A fetchList collects a batch's pieces. Neighbouring macroblocks tend to move alike, and so to need the same pieces,
// which are then listed only once.
type fetchList struct {
	pieces       *Pieces
	count, quads int // the number of pieces so far, and their total size
	// recent has the latest piece of each direction and plane, from an even strip and from an odd one.
	recent [2][planes][2]listed
}

// A listed is a piece's offset in the frames, and its offset in Fetched.
type listed struct{ at, fetched int } // in quads

func (l *fetchList) reset(pieces *Pieces) {
	const nowhere = -1
	l.pieces = pieces
	l.count = 0
	l.quads = 0
	for direction := range l.recent {
		for plane := range l.recent[direction] {
			l.recent[direction][plane] = [2]listed{{at: nowhere}, {at: nowhere}}
		}
	}
}

// hasRoom reports whether the pieces of one more macroblock are sure to fit.
func (l *fetchList) hasRoom() bool { return l.quads <= FetchQuads-maxMacroblockFetch }

// add lists the piece that has the given offset and size, unless it is the same as *recent. It returns the piece's
// offset in Fetched. All three numbers are in quads.
func (l *fetchList) add(at, quads int, recent *listed) int {
	if recent.at != at {
		*recent = listed{at: at, fetched: l.quads}
		l.pieces[l.count] = Piece{Bytes: uint32(quads * QuadBytes), At: uint32(at * QuadBytes)}
		l.count++
		l.quads += quads
	}
	return recent.fetched
}
