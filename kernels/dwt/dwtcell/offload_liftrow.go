package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A rowCode is the routines that filter a level's rows.
type rowCode struct {
	cascade *asm.Routine           // set only if the variant is cascaded; the other fields are then nil
	lifts   [maxSteps]*asm.Routine // by lifting step
	scales  [2]*asm.Routine        // by parity
	shuffle *asm.Routine           // splits a row, or in the inverse transform joins it
}

func (t *transform) newRowCode(across code) rowCode {
	if t.cascaded {
		return rowCode{cascade: rowCascade(across)}
	}
	r := rowCode{shuffle: splitRun(across.Style)}
	if t.inverse {
		r.shuffle = joinRun(across.Style)
	}
	for step := range across.steps() {
		r.lifts[step] = liftAlong(part{code: across, which: step})
	}
	for parity := range r.scales {
		r.scales[parity] = scaleRun(part{code: across, which: parity})
	}
	return r
}

// analyse does the forward transform of the current strip of row y. It takes samples from the buffer in, which it
// overwrites, and leaves the two bands in the buffer out.
func (p *rowPass) analyse(in, out cellmodel.LS, y int) {
	samples, bands := p.samplesAt(in), p.bandsAt(out, y)
	p.mirrorEnds(samples)
	if p.cascaded {
		p.cascadeRow(samples, bands)
		return
	}
	current := p.bandsAt(in, y)
	p.splitInPlace(samples, current)
	for step := range p.across.steps() {
		// Steps alternate between the bands, so the last two each finish a band, and move it to the output buffer.
		if step < p.across.steps()-2 {
			current = p.liftBand(step, current, current)
		} else {
			current = p.liftBand(step, current, bands)
		}
	}
	p.scaleBands(current, bands)
}

// synthesise is the inverse of analyse.
func (p *rowPass) synthesise(in, out cellmodel.LS, y int) {
	bands, samples := p.bandsAt(in, y), p.samplesAt(out)
	p.mirrorEnds(bands)
	if p.cascaded {
		p.cascadeRow(samples, bands)
		return
	}
	p.scaleBands(bands, bands)
	for step := range p.across.steps() {
		p.liftBand(step, bands, bands) // in place, so the bands stay where they are
	}
	x := p.strip.lo
	trips := kit.Pieces(p.strip.len()*word, 2*p.across.Bytes())
	p.Call(p.routines.shuffle, samples.at(x), bands.at(x), bands.at(x+1), trips)
}

// mirrorEnds writes the mirror images beyond each end of the row that is within reach of the strip, so that the
// lifting loops need no special cases.
func (p *rowPass) mirrorEnds(row localRow) {
	var space [asm.MaxArgs]int // keeps the arguments off the heap
	args := space[:0]
	reach := p.strip.widened(maxSteps)
	for i := range p.across.steps() {
		for _, x := range [...]int{p.columns.lo - 1 - i, p.columns.hi + i} {
			if reach.has(x) {
				args = append(args, row.at(x), row.at(p.columns.mirror(x)))
			}
		}
	}
	words := len(args) / 2 // each has a destination and a source
	if words > 0 {
		p.Call(copyWords(words), args...)
	}
}

// tripColumns is the number of columns that one trip of rowCascade takes.
const tripColumns = 8

// cascadeRow calls rowCascade, whose output lags by a column for each lifting
// step. The first trip only fills the filter's state.
func (p *rowPass) cascadeRow(samples, bands localRow) {
	x := p.strip.lo - tripColumns
	lag := p.across.steps()
	trips := 1 + kit.Pieces(p.strip.len(), tripColumns)
	if p.inverse {
		p.Call(p.routines.cascade, samples.at(x), bands.at(x+lag), bands.at(x+lag+1), trips)
		return
	}
	// The forward transform needs two more trips: one takes in the columns beyond the strip, and one stores the
	// results that are still in registers.
	p.Call(p.routines.cascade, samples.at(x), bands.at(x-lag), bands.at(x-lag-1), trips+2)
}

// cover returns the first column and the number of trips for a loop over one band. The loop covers the strip, and
// maxSteps columns on either side. Each trip takes unit bytes, at an address that is a multiple of unit.
func (p *rowPass) cover(bands localRow, parity, unit int) (x, trips int) {
	first := p.strip.lo - maxSteps + parity
	evenEnd := p.strip.hi - p.strip.hi%2
	last := evenEnd + maxSteps + parity
	wordsPastAlignment := bands.at(first) % unit / word
	x = first - 2*wordsPastAlignment
	bytes := bands.at(last) - bands.at(x)
	return x, bytes/unit + 1
}

// splitInPlace turns samples into bands within one buffer. It gathers the odd samples in p.aside, packs the even
// samples together, and copies the odd samples back after them.
func (p *rowPass) splitInPlace(samples, bands localRow) {
	const even, odd = 0, 1
	firstQuad, quads := p.cover(bands, odd, quadword)
	toAside := p.aside - bands.at(firstQuad) // from an odd sample's place in bands to its place in p.aside

	x, trips := p.cover(bands, odd, p.across.Bytes())
	p.Call(p.routines.shuffle, bands.at(x)+toAside, samples.at(x), trips)
	x, trips = p.cover(bands, even, p.across.Bytes())
	p.Call(p.routines.shuffle, bands.at(x), samples.at(x), trips)
	p.Call(copyQuadwords(), bands.at(firstQuad), p.aside, quads)
}

// liftBand does one lifting step, and returns where the bands lie afterwards.
// The band that it updates moves from its place in from to its place in to.
func (p *rowPass) liftBand(step int, from, to localRow) localRow {
	parity := p.across.parity(step)
	x, trips := p.cover(from, parity, p.across.Bytes())
	p.Call(p.routines.lifts[step], to.at(x), from.at(x), from.at(x-1), trips)
	from.origin[parity] = to.origin[parity]
	return from
}

// scaleBands multiplies both bands by their gains, and leaves them at their places in to.
func (p *rowPass) scaleBands(from, to localRow) {
	for parity, scale := range p.routines.scales {
		if p.across.gain(parity) != 1 || from.origin[parity] != to.origin[parity] {
			x, trips := p.cover(from, parity, p.across.Bytes())
			p.Call(scale, to.at(x), from.at(x), trips)
		}
	}
}
