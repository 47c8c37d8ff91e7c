package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// This file turns a macroblock's motions into predictions, and lists the pieces that they need (7.6.4).

// predict adds the predictions of a motion's luma and chroma, or records a fault if its source leaves the frame.
func (p *Parser) predict(m motion) {
	// Find the source's top left corner in the reference frame, and the last sample that it needs. The vector is in
	// half samples, and an odd component needs one sample more.
	x := p.column*Side + (m.x >> 1)
	y := p.row*Side + m.rows(m.y>>1) + m.from
	lastX := x + Side - 1 + (m.x & 1)
	lastY := y + Side - m.step + m.rows(m.y&1)
	// The OR of the source's four margins is negative if any of them is, so one branch tests them all.
	margins := x | y                // left and top
	margins |= p.width - 1 - lastX  // right
	margins |= p.height - 1 - lastY // bottom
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

// predictPlane adds the prediction of one plane to the batch, and lists the pieces that it needs. The corner of its
// source is x bytes across the frame, and y quads down the strip.
//
//go:inline
func (p *Parser) predictPlane(m *motion, plane, x, y int) {
	// Chroma, whose plane is 1, has half as many rows as luma, and its samples are two bytes apart.
	height := Side >> plane
	across := (m.x & 1) << plane
	// A piece starts on a cache line, so it has some unwanted rows first. One more cache line is enough for those, and
	// for the row below that a vertical half sample needs.
	unwanted := y & (cacheLineQuads - 1)
	top := p.frames[m.direction] + y - unwanted
	quads := height + cacheLineQuads
	// These are the strips of a row's first and last byte. They are the same strip if the row is aligned with one.
	// x is not negative, and an unsigned division is only a shift.
	leftStrip := uint16(x) / QuadBytes
	rightStrip := uint16(x+QuadBytes-1+across) / QuadBytes
	recent := &p.pieces.recent[m.direction][plane] // the latest pieces from an even and an odd strip
	leftPiece := top + int(leftStrip)*int(p.strip)
	left := p.pieces.add(leftPiece, quads, &recent[leftStrip%2])
	rightPiece := top + int(rightStrip)*int(p.strip)
	right := p.pieces.add(rightPiece, quads, &recent[rightStrip%2])

	// Fill the entry in place. On the host, a composite literal would be built on the stack, and copying it would stall
	// the processor.
	to := p.tile + plane*Side + m.to // a tile's chroma follows its luma
	down := m.rows(m.y & 1)
	b := p.batch
	added := &b.predictions[b.predictionCount]
	added.left = uint16(left + unwanted)
	added.right = uint16(right + unwanted)
	added.to = uint16(to)
	added.height = uint16(height)
	added.step = uint16(m.step)
	added.shift = uint16(x) % QuadBytes
	added.across = uint16(across)
	added.down = uint8(down)
	added.second = m.second
	b.predictionCount++
}
