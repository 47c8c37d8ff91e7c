package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// tripColumns is how far one trip of rowCascade goes. The first trip only
// warms the cascade up.
const tripColumns = 8

// liftRow transforms the strip of one row in the local store, from samples to
// bands or back. It spoils its input.
func (p *rowPass) liftRow(samples, bands localRow) {
	if p.inverse {
		p.mirrorEnds(bands)
	} else {
		p.mirrorEnds(samples)
	}
	switch {
	case p.interleaved:
		p.callRow(rowCascade(p.across), p.across.steps(), samples, bands)
	case p.inverse:
		p.scaleBands(bands)
		p.liftBands(bands)
		p.shuffle(samples, bands)
	default:
		p.shuffle(samples, bands)
		p.liftBands(bands)
		p.scaleBands(bands)
	}
}

// mirrorEnds extends a row past those of its ends that the strip touches, so
// that the loops have no special cases.
func (p *rowPass) mirrorEnds(row localRow) {
	var buffer [asm.MaxArgs]int
	args := buffer[:0]
	for i := range p.across.steps() {
		for _, x := range [...]int{p.columns.lo - 1 - i, p.columns.hi + i} {
			if p.strip.lo-maxSteps <= x && x < p.strip.hi+maxSteps {
				args = append(args, row.at(x), row.at(p.columns.mirror(x)))
			}
		}
	}
	if len(args) > 0 {
		p.Call(copyWords(len(args)/2), args...)
	}
}

// callRow calls a routine like rowCascade, whose output lags by some columns.
func (p *rowPass) callRow(r *asm.Routine, lag int, samples, bands localRow) {
	x, trips := p.strip.lo-tripColumns, 1+sizes.Pieces(p.strip.len(), tripColumns)
	if p.inverse {
		p.Call(r, samples.at(x), bands.at(x+lag), bands.at(x+lag+1), trips)
	} else { // a trip for the columns beyond the strip, and one to store what is still carried
		p.Call(r, samples.at(x), bands.at(x-lag), bands.at(x-lag-1), trips+2)
	}
}

func (p *rowPass) shuffle(samples, bands localRow) {
	if x := p.strip.lo - maxSteps; p.style == scalar {
		p.Call(scalarShuffle(p.inverse), samples.at(x), bands.at(x), bands.at(x+1), (p.strip.len()+1)/2+maxSteps)
	} else {
		p.callRow(rowShuffle(p.inverse), 0, samples, bands)
	}
}

// run covers a band's part of the strip and its neighbours. It returns the
// first column, which starts a trip, and the number of trips.
func (p *rowPass) run(bands localRow, parity int) (x, trips int) {
	x = p.strip.lo - maxSteps + parity
	x -= bands.at(x) % p.unit() / word * 2
	return x, (bands.at(p.strip.hi&^1+maxSteps+parity)-bands.at(x))/p.unit() + 1
}

func (p *rowPass) liftBands(bands localRow) {
	for step := range p.across.steps() {
		x, trips := p.run(bands, p.across.parity(step))
		p.Call(liftAlong(part{p.across, step}), bands.at(x), bands.at(x-1), trips)
	}
}

func (p *rowPass) scaleBands(bands localRow) {
	for parity := range 2 {
		if p.across.gain(parity) != 1 {
			x, trips := p.run(bands, parity)
			p.Call(scaleRun(part{p.across, parity}), bands.at(x), trips)
		}
	}
}
