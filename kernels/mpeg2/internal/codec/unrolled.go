package codec

import "github.com/cellbench/cellbench/cellmodel/spu"

// unrolled does the sums of [simd] in long runs of code, with no branch on the data. It loads before it stores, so that
// the compiler may interleave the rows' work.
type unrolled struct{}

func (unrolled) predict(p *prediction, fetched *Fetched, tiles *Tiles) {
	const rowsPerTrip = 4
	here, across := shifted(p.shift), shifted(p.shift+p.across)
	left, right, to := int(p.left), int(p.right), int(p.to)
	step := int(p.step)
	pair := func(row int) pairMean {
		l, r := fetched[left+row], fetched[right+row]
		return meanOfPair(spu.Shuffle(l, r, here), spu.Shuffle(l, r, across))
	}
	down, second := p.down != 0, p.second
	upper := pair(0)
	for row := 0; row < int(p.rows)*step; row += rowsPerTrip * step {
		var samples [rowsPerTrip]Quad
		for i := range samples {
			lower := pair(row + (i+1)*step)
			samples[i] = upper.mean
			if down {
				samples[i] = meanOfPairs(upper, lower)
			}
			both := spu.Avg(samples[i], tiles[to+row+i*step])
			if second {
				samples[i] = both
			}
			upper = lower
		}
		for i := range samples {
			tiles[to+row+i*step] = samples[i]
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
	rows := transformLines(transposed(transformLines(*block, acrossShift)), downShift)
	for y := range quads {
		tiles[to+y*step] = addRow(quads[y], rows[y], widen, replace)
	}
}
