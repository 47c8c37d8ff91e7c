package codec

// reference implements [loops] in plain Go, a sample at a time.
type reference struct{}

func (reference) predict(p *prediction, fetched *Fetched, tiles *Tiles) {
	left, right := int(p.left), int(p.right)
	down := int(p.down)
	shift, across := int(p.shift), int(p.across)
	var upper, lower [2 * QuadBytes]uint8
	var made samples
	for row := 0; row < int(p.height); row += int(p.step) {
		join(&upper, &fetched[left+row], &fetched[right+row])
		// The four samples that are averaged are a, b to its right, and c and d below those.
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

// mean sets to[i] to the mean of a[i] and b[i], rounded up. The destination may be a or b.
func mean(to, a, b *samples) {
	for i := range to {
		to[i] = uint8((int(a[i]) + int(b[i]) + 1) >> 1)
	}
}

// meanOfFour is like mean, for four sources. It rounds to the nearest, with a half going up.
func meanOfFour(to, a, b, c, d *samples) {
	for i := range to {
		sum := int(a[i]) + int(b[i]) + int(c[i]) + int(d[i])
		to[i] = uint8((sum + 2) >> 2)
	}
}

// halfQuadBytes says which bytes of a quad each half-quad has: eight of them, a step apart.
var halfQuadBytes = [halfQuads]struct{ first, step int }{
	leftLuma:  {first: 0, step: 1},
	rightLuma: {first: 8, step: 1},
	cb:        {first: 0, step: 2},
	cr:        {first: 1, step: 2},
}

func (reference) add(block *Block, at *place, tiles *Tiles) {
	const (
		blockSide = len(Block{})
		maxSample = 255
	)
	transform(block)
	halfQuad := halfQuadBytes[at.halfQuad]
	kept := 0xff // the bits of the prediction to keep; an intra block has no prediction, so it keeps none
	if at.intra {
		kept = 0
	}
	for y := range blockSide {
		row := &tiles[int(at.to)+y*int(at.step)]
		for x := range blockSide {
			sample := &row[halfQuad.first+x*halfQuad.step]
			sum := (int(*sample) & kept) + int(block[y][x])
			*sample = uint8(min(max(sum, 0), maxSample))
		}
	}
}
