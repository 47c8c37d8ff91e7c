package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// simd implements [loops] with vectors. Its loops handle one row of samples in each iteration, and it keeps a block in
// memory between the steps of the inverse DCT.
type simd struct{}

// shifted returns the pattern of a shuffle that takes 16 bytes of two quads, starting at byte first.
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

// meanAcross returns the mean of the two runs of samples that the patterns here and across select from one row of two
// strips.
func meanAcross(left, right, here, across Quad) pairMean {
	return meanOfPair(spu.Shuffle(left, right, here), spu.Shuffle(left, right, across))
}

// meanOfPairs returns (a+b+c+d+2)/4, given the means of a and b and of c and d. The mean of the two means is 1 too high
// wherever both it and at least one of them were rounded up.
func meanOfPairs(upper, lower pairMean) Quad {
	both := meanOfPair(upper.mean, lower.mean)
	eitherRounded := spu.Or(upper.rounded, lower.rounded)
	excess := spu.And(spu.And(both.rounded, eitherRounded), spu.Splats[Quad](uint8(1)))
	return spu.SiSf(excess, both.mean) // both.mean - excess, in words, but no byte borrows from the next
}

func (simd) predict(p *prediction, fetched *Fetched, tiles *Tiles) {
	here, across := shifted(p.shift), shifted(p.shift+p.across)
	left, right := int(p.left), int(p.right)
	to := int(p.to)
	step, down := int(p.step), int(p.down)
	for row := 0; row < int(p.height); row += step {
		upper := meanAcross(fetched[left+row], fetched[right+row], here, across)
		samples := upper.mean
		if down != 0 {
			lower := meanAcross(fetched[left+row+down], fetched[right+row+down], here, across)
			samples = meanOfPairs(upper, lower)
		}
		if p.second {
			samples = spu.Avg(samples, tiles[to+row])
		}
		tiles[to+row] = samples
	}
}

// In a shuffle's pattern, z gives a byte of zero.
const z = 0x80

// laneShuffles has two shuffle patterns for each lane. The pattern widen takes the lane's bytes of a quad as 16-bit
// numbers. The pattern replace overwrites those bytes with the low bytes of a second operand's 16-bit numbers.
var laneShuffles = [lanes]struct{ widen, replace Quad }{
	leftLuma: {
		Quad{z, 0, z, 1, z, 2, z, 3, z, 4, z, 5, z, 6, z, 7},
		Quad{17, 19, 21, 23, 25, 27, 29, 31, 8, 9, 10, 11, 12, 13, 14, 15},
	},
	rightLuma: {
		Quad{z, 8, z, 9, z, 10, z, 11, z, 12, z, 13, z, 14, z, 15},
		Quad{0, 1, 2, 3, 4, 5, 6, 7, 17, 19, 21, 23, 25, 27, 29, 31},
	},
	cb: {
		Quad{z, 0, z, 2, z, 4, z, 6, z, 8, z, 10, z, 12, z, 14},
		Quad{17, 1, 19, 3, 21, 5, 23, 7, 25, 9, 27, 11, 29, 13, 31, 15},
	},
	cr: {
		Quad{z, 1, z, 3, z, 5, z, 7, z, 9, z, 11, z, 13, z, 15},
		Quad{0, 17, 2, 19, 4, 21, 6, 23, 8, 25, 10, 27, 12, 29, 14, 31},
	},
}

// shuffles returns the patterns of a place's lane. For an intra block, widen gives zeros, as there is no prediction to
// add to.
func (at *place) shuffles() (widen, replace Quad) {
	lane := &laneShuffles[at.lane]
	widen = lane.widen
	if at.intra {
		widen = spu.Splats[Quad](uint8(z))
	}
	return widen, lane.replace
}

// addRow returns a quad with a row of a block added to one lane, and the sums clipped to bytes.
func addRow(q Quad, row spu.Short8, widen, replace Quad) Quad {
	sum := spu.Add(spu.Cast[spu.Short8](spu.Shuffle(q, q, widen)), row)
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

// transformInPlace does one pass of the inverse DCT. It is not inlined, so that both passes share one copy of the code.
//
//go:noinline
func transformInPlace(block *Block, shift int) { *block = transformLines(*block, shift) }

// transformLines does [transformLine] for eight lines at once. Line i is element i of every vector.
//
//go:inline
func transformLines(in Block, shift int) (out Block) {
	// The SPU multiplies only the odd halfwords. So the even ones are moved right by two bytes, into those places.
	var moved Block
	for i := range in {
		moved[i] = spu.Rlmaskqwbyte(in[i], -2)
	}
	even, odd := transformOdd(moved, shift), transformOdd(in, shift)
	interleave := Quad{2, 3, 18, 19, 6, 7, 22, 23, 10, 11, 26, 27, 14, 15, 30, 31} // the words' low halves
	for i := range out {
		out[i] = spu.Cast[spu.Short8](spu.Shuffle(even[i], odd[i], interleave))
	}
	return out
}

// transformOdd transforms the four lines that are in the odd elements. It follows [transformLine] step by step. The
// intrinsic Rlmaska, with a negated count, is the SPU's arithmetic shift to the right.
//
//go:inline
func transformOdd(x Block, shift int) (out [8]spu.Int4) {
	half := spu.Splats[spu.Int4](int32(1) << (shift - 1)) // to round
	dc := plus(half, x[0], cos4)
	sum := plus(dc, x[4], cos4)
	difference := plus(dc, x[4], -cos4)
	outer := plus(times(x[2], cos2), x[6], cos6)
	inner := plus(times(x[2], cos6), x[6], -cos2)
	even := [4]spu.Int4{
		spu.Add(sum, outer),
		spu.Add(difference, inner),
		spu.Sub(difference, inner),
		spu.Sub(sum, outer),
	}
	odd := [4]spu.Int4{
		plus(plus(plus(times(x[1], cos1), x[3], cos3), x[5], cos5), x[7], cos7),
		plus(plus(plus(times(x[1], cos3), x[3], -cos7), x[5], -cos1), x[7], -cos5),
		plus(plus(plus(times(x[1], cos5), x[3], -cos1), x[5], cos7), x[7], cos3),
		plus(plus(plus(times(x[1], cos7), x[3], -cos5), x[5], cos3), x[7], -cos1),
	}
	for i := range 4 {
		out[i] = spu.Rlmaska(spu.Add(even[i], odd[i]), -shift)
		out[7-i] = spu.Rlmaska(spu.Sub(even[i], odd[i]), -shift)
	}
	return out
}

// times returns the odd elements of x, multiplied by a factor.
func times(x spu.Short8, factor int16) spu.Int4 { return spu.Mulo[spu.Int4](x, splat(factor)) }

// plus returns sum + times(x, factor), in one instruction.
func plus(sum spu.Int4, x spu.Short8, factor int16) spu.Int4 { return spu.Madd(x, splat(factor), sum) }

// transposed returns the transpose of a block, by interleaving three times.
//
//go:inline
func transposed(rows Block) Block { return interleaved(interleaved(interleaved(rows))) }

// interleaved interleaves the elements of the first four rows with those of the last four.
//
//go:inline
func interleaved(rows Block) (out Block) {
	firstHalves := Quad{0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23}
	secondHalves := Quad{8, 9, 24, 25, 10, 11, 26, 27, 12, 13, 28, 29, 14, 15, 30, 31}
	for i := range 4 {
		out[2*i] = spu.Shuffle(rows[i], rows[i+4], firstHalves)
		out[2*i+1] = spu.Shuffle(rows[i], rows[i+4], secondHalves)
	}
	return out
}
