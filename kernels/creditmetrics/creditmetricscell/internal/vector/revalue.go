package vector

import "github.com/cellbench/cellbench/cellmodel/spu"

// Both Revalue functions do what creditmetrics.Revalue does, to the same bits. A draw is a random return on a
// borrower's assets. It makes two scenarios, one with the return and one with its negative. A band is the range of
// returns that gives one credit rating, and so one loss. Each vector has two doubles:
//
//   - a vector of losses has the losses in one draw's two scenarios;
//   - a vector of returns has the returns of two draws;
//   - a vector of bands has a band's floor and then its loss.

// RevalueSIMD adds one borrower's losses to the portfolio's, one draw at a time.
func RevalueSIMD(losses, returns, bands []spu.Double2) {
	for draw := 0; draw < 2*len(returns); draw++ {
		drawn := spu.Extract(returns[draw>>1], draw) // Extract takes the index modulo 2
		x := antithetic(spu.Splats[spu.Double2](drawn))
		loss := second(bands[0])
		for k := 1; k < len(bands); k++ {
			loss = lossAfter(loss, x, bands[k])
		}
		losses[draw] = spu.Add(losses[draw], loss)
	}
}

// RevalueUnrolled is RevalueSIMD for eight draws at a time. The number of draws must be a multiple of eight.
func RevalueUnrolled(losses, returns, bands []spu.Double2) {
	for len(returns) > 0 {
		in := (*[4]spu.Double2)(returns)
		a, b := start(in[0], bands[0]), start(in[1], bands[0])
		c, d := start(in[2], bands[0]), start(in[3], bands[0])
		for k := 1; k < len(bands); k++ {
			a, b = a.after(bands[k]), b.after(bands[k])
			c, d = c.after(bands[k]), d.after(bands[k])
		}
		out := (*[8]spu.Double2)(losses)
		a.addTo(&out[0], &out[1])
		b.addTo(&out[2], &out[3])
		c.addTo(&out[4], &out[5])
		d.addTo(&out[6], &out[7])
		losses = losses[8:]
		returns = returns[4:]
	}
}

// A twoDraws holds the four scenarios of one vector of returns, while the bands are searched from the lowest up.
type twoDraws struct {
	x, y         spu.Double2 // x is the first draw's {return, -return}, and y is the second draw's
	lossX, lossY spu.Double2 // the loss of the highest band that each scenario has reached so far
}

// start puts all four scenarios in the lowest band, in which the borrower defaults.
func start(returns, lowest spu.Double2) twoDraws {
	return twoDraws{
		x:     antithetic(first(returns)),
		y:     antithetic(second(returns)),
		lossX: second(lowest),
		lossY: second(lowest),
	}
}

// after returns t with the scenarios whose returns are above a band's floor moved into that band.
func (t twoDraws) after(band spu.Double2) twoDraws {
	t.lossX = lossAfter(t.lossX, t.x, band)
	t.lossY = lossAfter(t.lossY, t.y, band)
	return t
}

// addTo adds the first draw's losses to sumX, and the second draw's to sumY.
func (t twoDraws) addTo(sumX, sumY *spu.Double2) {
	newX := spu.Add(*sumX, t.lossX)
	newY := spu.Add(*sumY, t.lossY)
	*sumX = newX
	*sumY = newY
}

// lossAfter returns the band's loss in each element whose return is above the band's floor, and the given loss in any
// other. The original Cell cannot compare doubles, so the mask comes from the sign of their difference.
func lossAfter(loss, returns, band spu.Double2) spu.Double2 {
	difference := spu.Sub(first(band), returns)
	signs := spu.Rlmaska(spu.Cast[spu.Uint4](difference), -31) // fills each word with its top bit
	topByteOfEach := spu.Uchar16{0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8}
	above := spu.Shuffle(signs, signs, topByteOfEach)
	return spu.Sel(loss, second(band), above)
}

// antithetic negates the second element, and so turns {return, return} into a draw's two scenarios, {return, -return}.
func antithetic(x spu.Double2) spu.Double2 {
	return spu.Xor(x, spu.Cast[spu.Double2](spu.Uint4{0, 0, signBit, 0}))
}

// first returns a vector's first element in both places.
func first(x spu.Double2) spu.Double2 {
	return spu.Shuffle(x, x, spu.Uchar16{0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7})
}

// second returns a vector's second element in both places.
func second(x spu.Double2) spu.Double2 {
	return spu.Shuffle(x, x, spu.Uchar16{8, 9, 10, 11, 12, 13, 14, 15, 8, 9, 10, 11, 12, 13, 14, 15})
}
