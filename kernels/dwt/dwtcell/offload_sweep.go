package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A sweep filters a column group with the slides' interleaved loop, which does all the lifting steps, the scaling and
// the split in one pass down the group.
//
// Each iteration of that loop takes in a pair of rows and finishes the pair that lies lag rows above it. The rows
// beyond the ends are fetched as mirror images. The first lag iterations only take in rows, and finish none of the
// group's.
type sweep struct {
	*columnPass
	routine    *asm.Routine
	lag        int          // in rows: one for each lifting step
	state      cellmodel.LS // the address of the cascade's state, if the variant is cascaded
	from, to   arrangement  // how the rows lie when the sweep gets them, and when it puts them
	firstRow   int          // the coordinate of the upper row that iteration 0 would finish
	iterations int
	// ahead is the number of iterations between a row's get and its use. The rest of the input ring holds the rows
	// that are being lifted.
	ahead int
}

// minDepth is the fewest buffers in a ring for which ahead >= lagPairs, as [sweep.iterate] requires.
const minDepth = maxSteps + 1

// newSweep returns the sweep for the pass's level, and allocates its state.
func (p *columnPass) newSweep() *sweep {
	s := &sweep{columnPass: p, lag: p.down.steps(), from: natural, to: parked}
	if p.inverse {
		s.from, s.to = parked, natural
	}
	top, pairs := p.rows.pairs(p.down.firstParity())
	s.firstRow = top - pairRows*s.lag
	s.iterations = pairs + s.lag
	pairsInUse := 1 + s.lagPairs() // the new pair, and the unfinished pairs above it
	s.ahead = p.depth - pairsInUse
	if p.cascaded {
		s.routine = columnCascade(p.down)
		s.state = p.Alloc(maxSteps * p.groupBufferBytes())
	} else {
		s.routine = liftInterleaved(p.down)
	}
	return s
}

// lagPairs returns the lag in pairs of rows.
func (s *sweep) lagPairs() int { return s.lag / pairRows }

// run filters the current group, and returns once it is stored.
func (s *sweep) run() {
	if s.inverse {
		s.runInverse()
	} else {
		s.runForward()
	}
}

// runForward writes the low band in place and parks the high band, that is, holds it in the level's half-height
// buffer. It copies the high band back below the low band after the sweep or, if the variant is overlapped, as soon as
// the rows there have been read.
func (s *sweep) runForward() {
	copyBack := s.newCopier(s.parkedParity, parked, split)
	s.prefetch()
	for i := range s.iterations {
		if s.overlapped {
			copyBack.beginIteration(s.highRowsReady(i))
		}
		s.iterate(i)
		if s.overlapped {
			copyBack.endIteration()
		}
	}
	s.out.Wait()
	copyBack.finish()
}

// highRowsReady returns how many rows of the high band may be copied back at the start of an iteration of the
// forward transform. A row must have reached the half-height buffer, and its new place must have been read.
func (s *sweep) highRowsReady(iteration int) int {
	// Each iteration waits for the puts that last used its output buffer, which were issued depth iterations earlier.
	oldestPending := iteration - s.depth // the first iteration whose puts may be incomplete
	inBuffer := s.rows.inBand(s.output(oldestPending))
	readEnd := s.output(iteration - 1) // the rows above this one have been read
	highBandTop := s.rows.lo + s.rows.band(even).len()
	vacated := readEnd - highBandTop
	return min(inBuffer, vacated)
}

// runInverse parks the low band, which the output would overwrite. It does so before the sweep or, if the variant is
// overlapped, just ahead of the sweep.
func (s *sweep) runInverse() {
	copyOut := s.newCopier(s.parkedParity, split, parked)
	if !s.overlapped {
		copyOut.finish() // the copier's later calls then do nothing
	}
	copyOut.complete(s.lowRowsNeeded(0))
	s.prefetch()
	for i := range s.iterations {
		copyOut.complete(s.lowRowsNeeded(i))
		copyOut.beginIteration(copyOut.count)
		s.iterate(i)
		copyOut.endIteration()
	}
	s.out.Wait()
}

// lowRowsNeeded returns how many rows of the low band must be parked before an iteration of the inverse. They are
// the rows that it overwrites, and the rows that have been fetched by its end, mirror images included.
func (s *sweep) lowRowsNeeded(iteration int) int {
	overwritten := s.output(iteration+1) - s.rows.lo
	// Each iteration's fetch takes one row of the low band. The mirror images for the top edge lie at most lag rows
	// further down the band.
	fetches := iteration + s.ahead + 1
	fetched := fetches + s.lag
	return max(overwritten, fetched)
}

// output returns the coordinate of the upper row that an iteration finishes.
func (s *sweep) output(iteration int) int { return s.firstRow + pairRows*iteration }

// prefetch starts the gets of the first iterations, since no earlier iteration does so for them. A sweep cannot use
// kit.Prefetch, because in each iteration the copier's commands must come before the fetch.
func (s *sweep) prefetch() {
	for i := range s.ahead {
		s.fetch(i)
	}
}

// fetch starts to get the rows that an iteration takes in, if any output depends on them.
func (s *sweep) fetch(iteration int) {
	needed := s.rows.widened(s.lag)
	for i := range pairRows {
		y := s.output(iteration) + s.lag + i
		if needed.has(y) {
			s.get(s.in, pairRows*iteration+i, s.from, s.rows.mirror(y))
		}
	}
}

// iterate fetches the rows for a later iteration, waits for this one's buffers, lifts, and puts the finished rows.
func (s *sweep) iterate(iteration int) {
	s.fetch(iteration + s.ahead)
	s.out.At(iteration).Wait()
	remaining := s.iterations - 1 - iteration
	if remaining == s.lagPairs() {
		// From here on, a put may overwrite a row whose mirror image is still on its way. All the gets have been
		// issued, as ahead >= lagPairs.
		s.in.Wait()
	} else {
		s.in.At(iteration).Wait()
	}
	s.lift(iteration)
	for i := range pairRows {
		y := s.output(iteration) + i
		if s.rows.has(y) {
			s.put(s.out, pairRows*iteration+i, s.to, y)
		}
	}
}

// lift calls the sweep's routine for an iteration. A cascade takes only the two new rows and its state;
// liftInterleaved takes all the rows that are being lifted.
func (s *sweep) lift(iteration int) {
	upper := pairRows * iteration // an index into the rings' rows
	lower := upper + 1
	var space [asm.MaxArgs]int // keeps the arguments off the heap
	args := append(space[:0], s.out.row(upper).LS, s.out.row(lower).LS)
	if s.cascaded {
		args = append(args, s.in.row(upper).LS, s.in.row(lower).LS, s.state)
	} else {
		for row := upper - s.lag; row <= lower; row++ {
			args = append(args, s.in.row(row).LS)
		}
	}
	args = append(args, s.width/quadword)
	s.Call(s.routine, args...)
}
