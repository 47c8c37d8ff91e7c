package dwtcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A stepwise filters a column group as the slides' naive scheme does. The split, each lifting step and each band's
// scaling read and write main memory separately.
type stepwise struct {
	*columnPass
	updates []bandUpdate // in order
}

// liftOperands is the number of rows that a lifting step reads: the row that it updates, and the two neighbours.
const liftOperands = 3

// A bandUpdate is a [stream] that lifts or scales each row of one band.
type bandUpdate struct {
	*columnPass
	routine *asm.Routine
	parity  int
	lifts   bool // whether the update is a lifting step, which needs a row's neighbours, or a scaling
}

// newStepwise lists the updates: the lifting steps and then the scalings, or in the inverse the scalings first.
func (p *columnPass) newStepwise() *stepwise {
	var lifts, scalings []bandUpdate
	for step := range p.down.steps() {
		lift := liftBetween(stepCode{code: p.down, step: step})
		lifts = append(lifts, bandUpdate{columnPass: p, routine: lift, parity: p.down.parity(step), lifts: true})
	}
	for parity := range 2 {
		if p.down.scales(parity) {
			scale := scaleRun(bandCode{code: p.down, band: parity})
			scalings = append(scalings, bandUpdate{columnPass: p, routine: scale, parity: parity})
		}
	}
	if p.inverse {
		return &stepwise{columnPass: p, updates: slices.Concat(scalings, lifts)}
	}
	return &stepwise{columnPass: p, updates: slices.Concat(lifts, scalings)}
}

// run filters the current group, and returns once it is stored.
func (s *stepwise) run() {
	if !s.inverse {
		s.rearrange(natural, split)
	}
	for i := range s.updates {
		update := &s.updates[i]
		runStream(update, s.rows.band(update.parity).len(), s.in.Ring, s.out.Ring)
	}
	if s.inverse {
		s.rearrange(split, natural)
	}
}

// rearrange splits or joins the group. It parks one band, moves the other band in place, and then copies the parked
// band to its new rows. The band that is not parked only moves upwards, so it overwrites no row that is still unread.
func (s *stepwise) rearrange(from, to arrangement) {
	other := 1 - s.parkedParity
	s.copyBand(s.parkedParity, from, parked)
	s.copyBand(other, from, to)
	s.copyBand(s.parkedParity, parked, to)
}

// row returns the coordinate of an item's row.
func (u *bandUpdate) row(item int) int { return u.rows.nthInBand(u.parity, item) }

// fetch starts to get an item's row and, for a lifting step, both its neighbours. As in the authors' source, the
// neighbour that the previous item also used is fetched again.
func (u *bandUpdate) fetch(item int) {
	y := u.row(item)
	first := liftOperands * item // the index in the ring of the item's first row
	u.get(u.in, first, split, y)
	if u.lifts {
		u.get(u.in, first+1, split, u.rows.mirror(y-1))
		u.get(u.in, first+2, split, u.rows.mirror(y+1))
	}
}

func (u *bandUpdate) work(item int) {
	own, out := u.in.At(item).LS, u.out.At(item).LS
	trips := u.width / u.down.Bytes()
	if u.lifts {
		above := own + u.groupBufferBytes()
		below := above + u.groupBufferBytes()
		u.Call(u.routine, out, own, above, below, trips)
	} else {
		u.Call(u.routine, out, own, trips)
	}
}

func (u *bandUpdate) store(item int) {
	u.put(u.out, item, split, u.row(item))
}
