package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// simd implements [loops] with vectors. Its loops handle one row of samples in each iteration, and it keeps a block in
// memory between the steps of the inverse DCT.
type simd struct{}

// shifted returns the pattern of a shuffle that takes 16 bytes of two quads, starting at byte first. Each byte of a
// pattern is the index of the byte to take: 0 to 15 in the shuffle's first operand, and 16 to 31 in its second.
func shifted(first uint16) Quad {
	counting := Quad{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	return spu.SiA(counting, spu.Splats[Quad](uint8(first))) // this adds words, but no byte carries into the next
}

// A pairMean is the mean of two rows of samples.
type pairMean struct {
	mean    Quad // rounded up
	rounded Quad // each byte's lowest bit says that its mean was not exact
}

func meanOfPair(a, b Quad) pairMean { return pairMean{mean: spu.Avg(a, b), rounded: spu.Xor(a, b)} }

// meanAcross interpolates horizontally. left and right are the same row of two neighbouring strips, which are columns
// of macroblocks. The last two arguments are shuffle patterns: the first takes 16 samples from left and right, and the
// second takes the sample that each is averaged with.
func meanAcross(left, right, here, across Quad) pairMean {
	return meanOfPair(spu.Shuffle(left, right, here), spu.Shuffle(left, right, across))
}

// meanOfPairs returns (a+b+c+d+2)/4, given the means of a and b and of c and d. The mean of the two means is 1 too high
// wherever both it and at least one of them were rounded up.
func meanOfPairs(upper, lower pairMean) Quad {
	both := meanOfPair(upper.mean, lower.mean)
	eitherRounded := spu.Or(upper.rounded, lower.rounded)
	roundedTwice := spu.And(both.rounded, eitherRounded)
	excess := spu.And(roundedTwice, spu.Splats[Quad](uint8(1)))
	return spu.SiSf(excess, both.mean) // both.mean - excess, in words, but no byte borrows from the next
}

func (simd) predict(p *prediction, fetched *Fetched, tiles *Tiles) {
	here, across := shifted(p.shift), shifted(p.shift+p.across)
	left, right := int(p.left), int(p.right)
	to := int(p.to)
	step, down := int(p.step), int(p.down)
	for row := 0; row < int(p.height); row += step {
		upper := meanAcross(fetched[left+row], fetched[right+row], here, across)
		predicted := upper.mean
		if down != 0 {
			lower := meanAcross(fetched[left+row+down], fetched[right+row+down], here, across)
			predicted = meanOfPairs(upper, lower)
		}
		if p.second {
			predicted = spu.Avg(predicted, tiles[to+row])
		}
		tiles[to+row] = predicted
	}
}

// In a shuffle's pattern, z gives a byte of zero.
const z = 0x80

// halfQuadShuffles has two shuffle patterns for each half-quad, the eight bytes of a quad that one row of a block
// covers. The pattern widen takes the half-quad's bytes as big-endian 16-bit numbers. The pattern replace overwrites
// those bytes with the low bytes of a second operand's 16-bit numbers, which have the odd indices from 17 to 31.
var halfQuadShuffles = [halfQuads]struct{ widen, replace Quad }{
	leftLuma: {
		widen:   Quad{z, 0, z, 1, z, 2, z, 3, z, 4, z, 5, z, 6, z, 7},
		replace: Quad{17, 19, 21, 23, 25, 27, 29, 31, 8, 9, 10, 11, 12, 13, 14, 15},
	},
	rightLuma: {
		widen:   Quad{z, 8, z, 9, z, 10, z, 11, z, 12, z, 13, z, 14, z, 15},
		replace: Quad{0, 1, 2, 3, 4, 5, 6, 7, 17, 19, 21, 23, 25, 27, 29, 31},
	},
	cb: {
		widen:   Quad{z, 0, z, 2, z, 4, z, 6, z, 8, z, 10, z, 12, z, 14},
		replace: Quad{17, 1, 19, 3, 21, 5, 23, 7, 25, 9, 27, 11, 29, 13, 31, 15},
	},
	cr: {
		widen:   Quad{z, 1, z, 3, z, 5, z, 7, z, 9, z, 11, z, 13, z, 15},
		replace: Quad{0, 17, 2, 19, 4, 21, 6, 23, 8, 25, 10, 27, 12, 29, 14, 31},
	},
}

// shuffles returns the patterns of a place's half-quad. For an intra block, widen gives zeros, as there is no
// prediction to add to.
func (at *place) shuffles() (widen, replace Quad) {
	halfQuad := &halfQuadShuffles[at.halfQuad]
	widen = halfQuad.widen
	if at.intra {
		widen = spu.Splats[Quad](uint8(z))
	}
	return widen, halfQuad.replace
}

// addRow returns a quad with a row of a block added to one half-quad, and the sums clipped to bytes.
func addRow(q Quad, row spu.Short8, widen, replace Quad) Quad {
	predicted := spu.Cast[spu.Short8](spu.Shuffle(q, q, widen))
	sum := spu.Add(predicted, row)
	positive := spu.And(sum, spu.Cmpgt(sum, splat(0)))      // max(sum, 0): a comparison gives all ones or all zeros
	clipped := spu.Or(positive, spu.Cmpgt(sum, splat(255))) // a sum over 255 becomes all ones, so its low byte is 255
	return spu.Shuffle(q, spu.Cast[Quad](clipped), replace)
}

func splat(x int16) spu.Short8 { return spu.Splats[spu.Short8](x) }

func (simd) add(block *Block, at *place, tiles *Tiles) {
	transformInPlace(block, acrossShift)
	*block = transposed(*block)
	transformInPlace(block, downShift)
	widen, replace := at.shuffles()
	to := int(at.to)
	for y := range block {
		tiles[to] = addRow(tiles[to], block[y], widen, replace)
		to += int(at.step)
	}
}
