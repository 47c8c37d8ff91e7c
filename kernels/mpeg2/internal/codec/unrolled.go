package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// unrolled implements [loops] with the arithmetic of [simd], but in long runs of code with no branch on the data. It
// does all of a run's loads before any store, so that the compiler may interleave the rows' work.
type unrolled struct{}

func (unrolled) predict(p *prediction, fetched *Fetched, tiles *Tiles) {
	if spu.Expect(p.step == frameStep, true) {
		predictUnrolled(p, fetched, tiles, frameStep)
	} else {
		predictUnrolled(p, fetched, tiles, fieldStep)
	}
}

// predictUnrolled covers eight rows of the frame in each iteration, and predicts every one of them or, for a field,
// every other one. It is inlined with a constant step, so that the rows' offsets are constants.
//
//go:inline
func predictUnrolled(p *prediction, fetched *Fetched, tiles *Tiles, step int) {
	const span = ChromaSide // the height of the smaller plane, which divides the other's
	here, across := shifted(p.shift), shifted(p.shift+p.across)
	down := p.down != 0
	second := p.second
	for top := 0; top < int(p.height); top += span {
		// The sources include the row below the last one. The destination ends with the last row that is predicted.
		left := (*[span + 1]Quad)(fetched[int(p.left)+top:])
		right := (*[span + 1]Quad)(fetched[int(p.right)+top:])
		lastRow := span - step
		to := tiles[int(p.to)+top:][:lastRow+1]

		var results [span]Quad
		upper := meanAcross(left[0], right[0], here, across)
		for row := 0; row < span; row += step {
			lower := meanAcross(left[row+step], right[row+step], here, across)
			predicted := upper.mean
			// The next two means are computed whether or not they are wanted, so that choosing needs no branch.
			meanOfFour := meanOfPairs(upper, lower)
			if down {
				predicted = meanOfFour
			}
			bidirectional := spu.Avg(predicted, to[row])
			if second {
				predicted = bidirectional
			}
			results[row] = predicted
			upper = lower
		}
		for row := 0; row < span; row += step {
			to[row] = results[row]
		}
	}
}

func (unrolled) add(block *Block, at *place, tiles *Tiles) {
	widen, replace := at.shuffles()
	to, step := int(at.to), int(at.step)
	var quads [8]Quad
	for y := range quads {
		quads[y] = tiles[to+y*step]
	}
	columns := transformLines(*block, acrossShift)
	rows := transformLines(transposed(columns), downShift)
	for y := range quads {
		tiles[to+y*step] = addRow(quads[y], rows[y], widen, replace)
	}
}
