package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A sweep filters a column group with the slides' interleaved loop, which does
// all the lifting steps, the scaling and the split in one trip down the group.
//
// Each step takes in a pair of rows and finishes the pair that lies reach rows
// above it. The rows beyond the ends are fetched as mirror images, so the first
// reach steps finish nothing.
type sweep struct {
	*columnPass
	routine  *asm.Routine
	reach    int          // the number of lifting steps
	state    cellmodel.LS // of a cascade
	from, to arrangement
	firstRow int // the coordinate of the upper row that step 0 would finish
	steps    int
	// ahead is the steps from a get to its use. The rest of the input ring
	// holds the rows that are being lifted.
	ahead int
}

// minDepth is the shallowest ring whose gets are far enough ahead for [sweep.step].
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

// runForward leaves the high band in the buffer, and copies it back below the
// low band: afterwards or, if overlapped, as soon as those rows have been read.
func (s *sweep) runForward() {
	copyBack := s.newCopier(s.parkedParity, parked, split)
	s.prefetch()
	for i := range s.steps {
		if s.overlapped {
			// A row can be copied once it is in the buffer, and its new place has been read.
			// Step i-1 has waited for the puts of the step that is depth before it.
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

// runInverse copies the low band to the buffer, out of the way of the output:
// beforehand or, if overlapped, just ahead of the sweep.
func (s *sweep) runInverse() {
	copyOut := s.newCopier(s.parkedParity, split, parked)
	if !s.overlapped {
		copyOut.complete(copyOut.count)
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

// lowRowsNeeded is how much of the low band must be in the buffer before a step
// of the inverse: the rows that it overwrites, and those that have been fetched
// by its end, mirror images included.
func (s *sweep) lowRowsNeeded(step int) int {
	overwritten := s.output(step) + 2 - s.rows.lo
	fetched := s.reach + step + s.ahead + 1
	return max(overwritten, fetched)
}

// output is the coordinate of the upper row that a step finishes.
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
