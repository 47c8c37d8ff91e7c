package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A sweep filters a column group with the slides' interleaved loop, which does
// all the lifting steps, the scaling and the split in one pass down the group.
//
// Each step takes in a pair of rows and finishes the pair that lies reach rows
// above it. The rows beyond the ends are fetched as mirror images, so the first
// reach steps finish nothing.
type sweep struct {
	*columnPass
	routine  *asm.Routine
	reach    int          // the number of lifting steps
	state    cellmodel.LS // the address of the cascade's state, if the variant is cascaded
	from, to arrangement
	firstRow int // the coordinate of the upper row that step 0 would finish
	steps    int // the number of the sweep's steps, each of which takes a pair of rows
	// ahead is the number of steps between a row's get and its use. The rest of the input ring holds the rows that
	// are being lifted.
	ahead int
}

// minDepth is the fewest buffers in a ring for which ahead >= reach/2, as [sweep.step] requires.
const minDepth = maxSteps + 1

func (p *columnPass) newSweep() *sweep {
	s := &sweep{columnPass: p, reach: p.down.steps(), from: natural, to: parked}
	if p.inverse {
		s.from, s.to = parked, natural
	}
	top, pairs := p.rows.pairs(p.down.parity(0))
	s.firstRow = top - 2*s.reach
	s.steps = pairs + s.reach
	s.ahead = p.depth - 1 - s.reach/2
	if p.cascaded {
		s.routine = columnCascade(p.down)
		s.state = p.Alloc(maxSteps * p.groupBuffer())
	} else {
		s.routine = liftInterleaved(p.down)
	}
	return s
}

func (s *sweep) run() {
	if s.inverse {
		s.runInverse()
	} else {
		s.runForward()
	}
}

// runForward writes the low band in place and parks the high band. It copies the high band back below the low band
// after the sweep or, if the variant is overlapped, as soon as the rows there have been read.
func (s *sweep) runForward() {
	copyBack := s.newCopier(s.parkedParity, parked, split)
	s.prefetch()
	for i := range s.steps {
		if s.overlapped {
			// A row can be copied once it is in the half-height buffer, and its new place has been read.
			// Step i-1 has waited for the puts of step i-1-depth.
			inBuffer := s.rows.inBand(s.output(i - s.depth))
			highBandTop := s.rows.lo + s.rows.band(0).len()
			vacated := s.output(i-1) - highBandTop
			copyBack.beginStep(min(inBuffer, vacated))
		}
		s.step(i)
		if s.overlapped {
			copyBack.endStep()
		}
	}
	s.out.Wait()
	copyBack.complete(copyBack.count)
}

// runInverse parks the low band, which the output would overwrite. It does so before the sweep or, if the variant is
// overlapped, just ahead of the sweep.
func (s *sweep) runInverse() {
	copyOut := s.newCopier(s.parkedParity, split, parked)
	if !s.overlapped {
		copyOut.complete(copyOut.count) // the copier's later calls then do nothing
	}
	copyOut.complete(s.lowRowsNeeded(0))
	s.prefetch()
	for i := range s.steps {
		copyOut.complete(s.lowRowsNeeded(i))
		copyOut.beginStep(copyOut.count)
		s.step(i)
		copyOut.endStep()
	}
	s.out.Wait()
}

// lowRowsNeeded returns how many rows of the low band must be parked before a step of the inverse. They are the rows
// that the step overwrites, and the rows that have been fetched by the step's end, mirror images included.
func (s *sweep) lowRowsNeeded(step int) int {
	overwritten := s.output(step+1) - s.rows.lo
	// Each step's fetch takes one row of the low band. The mirror images for the top edge lie at most reach rows
	// further down the band.
	fetches := step + s.ahead + 1
	fetched := fetches + s.reach
	return max(overwritten, fetched)
}

// output returns the coordinate of the upper row that a step finishes.
func (s *sweep) output(step int) int { return s.firstRow + 2*step }

func (s *sweep) prefetch() {
	for i := range s.ahead {
		s.fetch(i)
	}
}

// fetch gets the rows that a step takes in, if any output depends on them.
func (s *sweep) fetch(step int) {
	needed := s.rows.widened(s.reach)
	for i := range 2 {
		y := s.output(step) + s.reach + i
		if needed.has(y) {
			s.get(s.in, 2*step+i, s.from, s.rows.mirror(y))
		}
	}
}

// step fetches the rows for a later step, waits for this step's buffers, lifts, and puts the finished rows.
func (s *sweep) step(step int) {
	s.fetch(step + s.ahead)
	s.out.At(step).Wait()
	stepsLeft := s.steps - 1 - step
	if stepsLeft == s.reach/2 {
		// From here on, a put may overwrite a row whose mirror image is still
		// on its way. All the gets have been issued, as ahead >= reach/2.
		s.in.Wait()
	} else {
		s.in.At(step).Wait()
	}
	s.lift(step)
	for i := range 2 {
		y := s.output(step) + i
		if s.rows.has(y) {
			s.put(s.out, 2*step+i, s.to, y)
		}
	}
}

// lift calls the sweep's routine for a step. A cascade takes only the two new rows and its state; liftInterleaved
// takes all the rows that are being lifted.
func (s *sweep) lift(step int) {
	upper, lower := 2*step, 2*step+1
	var space [asm.MaxArgs]int // keeps the arguments off the heap
	args := append(space[:0], s.out.row(upper).LS, s.out.row(lower).LS)
	if s.cascaded {
		args = append(args, s.in.row(upper).LS, s.in.row(lower).LS, s.state)
	} else {
		for row := upper - s.reach; row <= lower; row++ {
			args = append(args, s.in.row(row).LS)
		}
	}
	args = append(args, s.width/quadword)
	s.Call(s.routine, args...)
}
