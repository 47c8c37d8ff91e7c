package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/kit"
)

// rowRoutines are the routines that filter a level's rows.
type rowRoutines struct {
	cascade *asm.Routine           // set only if the variant is cascaded; the other fields are then nil
	lifts   [maxSteps]*asm.Routine // by lifting step
	scales  [2]*asm.Routine        // by parity; each multiplies a band by its gain
	split   *asm.Routine           // set only in the forward transform
	join    *asm.Routine           // set only in the inverse
}

// newRowRoutines returns the routines that the variant needs to filter rows with the given code.
func (t *transform) newRowRoutines(across code) rowRoutines {
	if t.cascaded {
		return rowRoutines{cascade: rowCascade(across)}
	}
	var r rowRoutines
	if t.inverse {
		r.join = joinRun(across.Style)
	} else {
		r.split = splitRun(across.Style)
	}
	for step := range across.steps() {
		r.lifts[step] = liftAlong(stepCode{code: across, step: step})
	}
	for parity := range r.scales {
		r.scales[parity] = scaleRun(bandCode{code: across, band: parity})
	}
	return r
}

// analyse does the forward transform of the current strip of row y. It takes samples from the input buffer, which it
// overwrites, and leaves the two bands in the output buffer.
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
		finishesBand := step >= p.across.steps()-2
		to := current
		if finishesBand {
			to = bands
		}
		current = p.liftBand(step, current, to)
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
	columnsPerTrip := 2 * p.across.Lanes() // a register from each band
	trips := kit.Pieces(p.strip.len(), columnsPerTrip)
	p.Call(p.routines.join, samples.at(x), bands.at(x), bands.at(x+1), trips)
}

// mirrorEnds extends each end of the row by reflection, with a column for each lifting step. The lifting loops then
// need no special cases. It writes only the columns that lie within maxSteps of the strip.
func (p *rowPass) mirrorEnds(row localRow) {
	var space [asm.MaxArgs]int // keeps the arguments off the heap
	args := space[:0]
	near := p.strip.widened(maxSteps)
	for i := range p.across.steps() {
		left, right := p.columns.lo-1-i, p.columns.hi+i
		for _, x := range [...]int{left, right} {
			if near.has(x) {
				args = append(args, row.at(x), row.at(p.columns.mirror(x)))
			}
		}
	}
	words := len(args) / 2 // each has a destination and a source
	if words > 0 {
		p.Call(copyWords(words), args...)
	}
}

// cascadeRow calls rowCascade, whose output lags its input by a column for each lifting step.
func (p *rowPass) cascadeRow(samples, bands localRow) {
	const (
		warmUpTrips = 1 // before the strip, only to fill the filter's state
		// After the strip, the forward transform has a trip to take in the columns beyond the strip, and a trip to
		// store the results that are still in registers.
		drainTrips = 2
	)
	x := p.strip.lo - warmUpTrips*tripColumns // the first trip's first sample
	lag := p.across.steps()
	trips := warmUpTrips + kit.Pieces(p.strip.len(), tripColumns)
	if p.inverse {
		// The bands are the input, so they are ahead of the samples. Each even column pairs with the odd one after it.
		low, high := bands.at(x+lag), bands.at(x+lag+1)
		p.Call(p.routines.cascade, samples.at(x), low, high, trips)
		return
	}
	// The bands are the output, so they are behind the samples. Each even column pairs with the odd one before it.
	low, high := bands.at(x-lag), bands.at(x-lag-1)
	p.Call(p.routines.cascade, samples.at(x), low, high, trips+drainTrips)
}

// cover returns the first column and the number of trips for a loop over one band. The loop covers the strip, and
// maxSteps columns on either side. Each trip takes unit bytes, at an address that is a multiple of unit.
func (p *rowPass) cover(bands localRow, parity, unit int) (x, trips int) {
	// The strip's start and maxSteps are even, so first and last are columns of the band.
	first := p.strip.lo - maxSteps + parity
	evenEnd := round.AlignDown(p.strip.hi, 2)
	last := evenEnd + maxSteps + parity
	bytesPastAlignment := bands.at(first) % unit
	wordsPastAlignment := bytesPastAlignment / word
	x = first - 2*wordsPastAlignment // a band's words are two columns apart
	bytes := bands.at(last) + word - bands.at(x)
	return x, kit.Pieces(bytes, unit)
}

// splitInPlace turns samples into bands within one buffer. It gathers the odd samples in p.aside, packs the even
// samples together, and copies the odd samples back after them.
func (p *rowPass) splitInPlace(samples, bands localRow) {
	firstOdd, quadwords := p.cover(bands, odd, quadword)
	toAside := p.aside - bands.at(firstOdd) // from an odd sample's place in bands to its place in p.aside

	x, trips := p.cover(bands, odd, p.across.Bytes())
	p.Call(p.routines.split, bands.at(x)+toAside, samples.at(x), trips)
	x, trips = p.cover(bands, even, p.across.Bytes())
	p.Call(p.routines.split, bands.at(x), samples.at(x), trips)
	p.Call(copyQuadwords(), bands.at(firstOdd), p.aside, quadwords)
}

// liftBand does one lifting step, and returns where the bands lie afterwards. The band that it updates moves from its
// source place to its destination place.
func (p *rowPass) liftBand(step int, from, to localRow) localRow {
	parity := p.across.parity(step)
	x, trips := p.cover(from, parity, p.across.Bytes())
	leftNeighbour := from.at(x - 1)
	p.Call(p.routines.lifts[step], to.at(x), from.at(x), leftNeighbour, trips)
	after := from
	after.origin[parity] = to.origin[parity]
	return after
}

// scaleBands multiplies both bands by their gains, and leaves them at the given places.
func (p *rowPass) scaleBands(from, to localRow) {
	for parity, scale := range p.routines.scales {
		moves := from.origin[parity] != to.origin[parity]
		if moves || p.across.scales(parity) {
			x, trips := p.cover(from, parity, p.across.Bytes())
			p.Call(scale, to.at(x), from.at(x), trips)
		}
	}
}
