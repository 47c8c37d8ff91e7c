package codec

// loops are the hot loops, which each variant implements differently. All give the same bytes. The variant is a type
// parameter, so that the SPU's code calls the loops directly.
type loops interface {
	// predict does one prediction.
	predict(p *prediction, fetched *Fetched, tiles *Tiles)
	// add transforms a block, which it may overwrite, and adds the samples to their place.
	add(block *Block, at *place, tiles *Tiles)
}

// reconstruct makes the tiles of a batch, with the loops of one variant.
func reconstruct[L loops](b *Batch, fetched *Fetched, tiles *Tiles) {
	var hot L
	for i := range b.predictions[:b.predictionCount] {
		hot.predict(&b.predictions[i], fetched, tiles)
	}
	for i := range b.blocks[:b.blockCount] {
		hot.add(&b.blocks[i], &b.places[i], tiles)
	}
}

// reference implements [loops] in plain Go, a sample at a time.
type reference struct{}

// samples are the 16 bytes of a quad, as an array that needs no alignment.
type samples = [QuadBytes]uint8

func (reference) predict(p *prediction, fetched *Fetched, tiles *Tiles) {
	left, right := int(p.left), int(p.right)
	down := int(p.down)
	shift, across := int(p.shift), int(p.across)
	var upper, lower [2 * QuadBytes]uint8
	var made samples
	for row := 0; row < int(p.height); row += int(p.step) {
		join(&upper, &fetched[left+row], &fetched[right+row])
		// Each sample is the mean of a, b to its right, and c and d below those.
		a, b := (*samples)(upper[shift:]), (*samples)(upper[shift+across:])
		switch {
		case down == 0 && across == 0:
			made = *a
		case down == 0:
			mean(&made, a, b)
		default:
			join(&lower, &fetched[left+row+down], &fetched[right+row+down])
			c, d := (*samples)(lower[shift:]), (*samples)(lower[shift+across:])
			if across == 0 {
				mean(&made, a, c)
			} else {
				meanOfFour(&made, a, b, c, d)
			}
		}
		to := (*samples)(&tiles[int(p.to)+row])
		if p.second {
			mean(to, to, &made)
		} else {
			*to = made
		}
	}
}

// join puts the rows of two neighbouring strips side by side.
func join(both *[2 * QuadBytes]uint8, left, right *Quad) {
	*(*samples)(both[:]) = *left
	*(*samples)(both[QuadBytes:]) = *right
}

// mean sets each sample of to, which may be a or b, to the mean of theirs, rounded up.
func mean(to, a, b *samples) {
	for i := range to {
		to[i] = uint8((int(a[i]) + int(b[i]) + 1) >> 1)
	}
}

// meanOfFour is like mean, but rounds to the nearest, with a half going up.
func meanOfFour(to, a, b, c, d *samples) {
	for i := range to {
		to[i] = uint8((int(a[i]) + int(b[i]) + int(c[i]) + int(d[i]) + 2) >> 2)
	}
}

// laneBytes says which bytes of a quad each lane has: eight of them, a step apart.
var laneBytes = [lanes]struct{ first, step int }{leftLuma: {0, 1}, rightLuma: {8, 1}, cb: {0, 2}, cr: {1, 2}}

func (reference) add(block *Block, at *place, tiles *Tiles) {
	transform(block)
	lane := laneBytes[at.lane]
	kept := 0xff // a mask of the prediction; an intra block has none to add to
	if at.intra {
		kept = 0
	}
	for y := range 8 {
		row := &tiles[int(at.to)+y*int(at.step)]
		for x := range 8 {
			sample := &row[lane.first+x*lane.step]
			sum := (int(*sample) & kept) + int(block[y][x])
			*sample = uint8(min(max(sum, 0), 255))
		}
	}
}

// The inverse DCT is done across and then down, in integers. Values have 16 bits between the passes, and 32 bits within
// a pass, so that the vector variants can do the same arithmetic. A value that overflows wraps round, but no real
// picture has one.
const (
	// These are cos(kπ/16), times √2 and 2¹⁴.
	cos1 = 22725
	cos2 = 21407
	cos3 = 19266
	cos4 = 16384
	cos5 = 12873
	cos6 = 8867
	cos7 = 4520

	// The passes divide by these powers of two.
	acrossShift, downShift = 11, 20
)

// transform replaces a block's coefficients by their inverse DCT.
func transform(block *Block) {
	var across Block // like the coefficients, column by column
	for v := range 8 {
		var row [8]int16
		for u := range row {
			row[u] = block[u][v]
		}
		transformLine(&across, v, row, acrossShift)
	}
	for x := range 8 {
		transformLine(block, x, across[x], downShift)
	}
}

// transformLine computes the inverse DCT of one line of eight coefficients, divided by 1<<shift. Result i goes to
// out[i][at].
func transformLine(out *Block, at int, in [8]int16, shift uint) {
	shift &= 31 // changes nothing, but saves the compiler a range check on each shift
	x0, x1 := int32(in[0]), int32(in[1])
	x2, x3 := int32(in[2]), int32(in[3])
	x4, x5 := int32(in[4]), int32(in[5])
	x6, x7 := int32(in[6]), int32(in[7])
	dc := cos4*x0 + ((1 << shift) >> 1) // the DC term, plus a half to round
	if x1|x2|x3|x4|x5|x6|x7 == 0 {      // most lines have only a DC term
		for i := range 8 {
			out[i][at] = int16(dc >> shift)
		}
		return
	}
	// The even coefficients make a line that is symmetric about its middle, and the odd ones one that changes sign.
	sum, difference := dc+cos4*x4, dc-cos4*x4
	outer, inner := cos2*x2+cos6*x6, cos6*x2-cos2*x6
	even := [4]int32{sum + outer, difference + inner, difference - inner, sum - outer}
	odd := [4]int32{
		cos1*x1 + cos3*x3 + cos5*x5 + cos7*x7,
		cos3*x1 - cos7*x3 - cos1*x5 - cos5*x7,
		cos5*x1 - cos1*x3 + cos7*x5 + cos3*x7,
		cos7*x1 - cos5*x3 + cos3*x5 - cos1*x7,
	}
	for i := range 4 {
		out[i][at] = int16((even[i] + odd[i]) >> shift)
		out[7-i][at] = int16((even[i] - odd[i]) >> shift)
	}
}
