package sampling

import "math"

// cyclesPerRequest is about how long a request holds a port of the bus, or the memory. A port and the memory both
// move 25.6 GB/s, which at 3.2 GHz is 8 bytes per cycle, or a 128-byte line in 16 cycles.
const cyclesPerRequest = 16

// A summary combines the tallies of all the SPEs for one window. The package comment defines window, pattern,
// segment and epoch.
type summary struct {
	// all are the SPEs' prediction errors.
	all predictionErrors
	// familiar are their prediction errors on only the patterns that were already measured in this epoch.
	familiar predictionErrors

	duration     float64 // the window's length in cycles: the longest time for which any SPE was measured
	elapsed      float64 // the run's length so far in cycles: the least time for which any SPE has been timed
	newShare     float64 // the share of the time spent in patterns that the window before did not see
	waiting      float64 // the largest share of its time that any SPE waited in the window
	waitingSoFar float64 // the largest share of its time that any SPE has waited in the whole run
	load         float64 // roughly, the share of the time that the memory was busy
	burst        float64 // roughly, the cycles for which one segment of every SPE keeps the memory busy
}

// summarise adds up the streams' tallies of the open window, which must have measured some cycles.
func (s *Sampler) summarise(now int64) summary {
	w := summary{elapsed: math.Inf(1)}
	var newCycles float64
	for _, stream := range s.streams {
		t := stream.tallyOf(s.window)
		if t.cycles == 0 {
			continue
		}
		cycles := float64(t.cycles)
		busCycles := cyclesPerRequest * float64(t.requests)
		w.all.add(t.unpredicted / cycles)
		w.familiar.add(t.familiarUnpredicted / cycles)
		w.duration = max(w.duration, cycles)
		w.elapsed = min(w.elapsed, float64(now-stream.origin))
		w.waiting = max(w.waiting, float64(t.waited)/cycles)
		w.waitingSoFar = max(w.waitingSoFar, stream.waitingSoFar(now))
		w.load += busCycles / cycles
		w.burst += busCycles / float64(t.segments)
		newCycles += float64(t.newCycles)
	}
	w.newShare = newCycles / (w.duration * w.all.count)
	return w
}

// predictionErrors gathers one prediction error for each SPE.
type predictionErrors struct {
	sum     float64 // of the errors
	squares float64 // the sum of their squares
	count   float64 // the number of SPEs
}

// add takes one SPE's error, as a share of its time.
func (e *predictionErrors) add(share float64) {
	e.sum += share
	e.squares += share * share
	e.count++
}

// penalty returns how many times shorter than the run a fast-forward must be. The errors of separate
// fast-forwards add in quadrature, so twice the error allows a quarter of the length.
func (e *predictionErrors) penalty() float64 {
	// The penalty reaches 1 when either of these tolerances is reached.
	const (
		toleranceOfEach = 0.01  // for the errors' root mean square: the 1% to which fast mode is held
		toleranceOfAll  = 0.003 // for their mean: tighter, since an error that all SPEs share does not average out
	)
	mean := e.sum / e.count
	meanSquare := e.squares / e.count
	ofAll := math.Pow(mean/toleranceOfAll, 2)
	ofEach := meanSquare / (toleranceOfEach * toleranceOfEach)
	return max(ofAll, ofEach)
}
