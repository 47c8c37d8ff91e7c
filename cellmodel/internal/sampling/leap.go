package sampling

import "math"

// A Forecast says that an SPE is in a loop whose rounds are alike, so that it
// could leave some out. It rests on the loop's two latest laps of rounds.
type Forecast struct {
	// Until is when the SPE will start the first of the rounds that must be run.
	Until int64
	// Pace is the cycles per round.
	Pace float64
	// Streak counts the rounds that have been alike.
	Streak int
	// Drift is how much slower the later lap was than the earlier, as a share.
	Drift float64
	// Waiting is the share of the time that the SPE waits for DMA.
	Waiting float64
}

// SetForecast replaces the SPE's forecast. The zero value is none.
func (s *Stream) SetForecast(f Forecast) { s.forecast = f }

// Epoch counts the disturbances. A forecast must rest on laps that lie within one epoch.
func (s *Sampler) Epoch() int { return s.epoch }

// Windows counts the complete windows. One must end during each lap that a forecast rests on.
func (s *Sampler) Windows() int { return s.completeWindows }

// LeapEnd is the end of the latest leap. A lap that a forecast rests on must not start before it.
func (s *Sampler) LeapEnd() int64 { return s.leapEnd }

// Leap returns the time up to which an SPE may leave out whole rounds, and starts
// such a leap if it can. No window opens during one, since it would miss that SPE's
// traffic. So every running SPE needs a forecast, and the caller must see that no
// other thread can interfere.
func (s *Sampler) Leap(now int64) int64 {
	const (
		growth         = 16   // the most that a leap may be, in lengths of the shortest streak
		estimatedShare = 0.15 // the most that its waits may be of the run
		leastRounds    = 2    // of the slowest SPE
	)
	if now < s.leapEnd || !s.mayFastForward() {
		return s.leapEnd
	}
	// Each of these takes the most cautious value among the running SPEs.
	until := int64(math.MaxInt64)
	streak := math.Inf(1) // in cycles
	var origin int64
	var waiting, pace float64

	var drifts predictionErrors
	for _, stream := range s.streams {
		if !stream.running {
			continue
		}
		f := &stream.forecast
		if f.Until <= now {
			return s.leapEnd
		}
		until = min(until, f.Until)
		streak = min(streak, float64(f.Streak)*f.Pace)
		origin = max(origin, stream.origin)
		waiting = max(waiting, f.Waiting)
		pace = max(pace, f.Pace)
		drifts.add(f.Drift)
	}
	run := float64(until - origin)
	byErrors := run / drifts.penalty()
	byWaiting := run * estimatedShare / waiting
	length := min(float64(until-now), byErrors, byWaiting, growth*streak)
	if length < leastRounds*pace {
		return s.leapEnd
	}
	s.leapEnd = now + int64(length)
	s.forwardEnd = max(s.forwardEnd, s.leapEnd)
	s.openWindow()
	for _, stream := range s.streams {
		stream.forecast = Forecast{} // another leap needs another lap
	}
	return s.leapEnd
}

// Shift keeps rounds that were left out from counting as part of the SPE's segment.
// They were charged some cycles, of which waited were waits for DMA.
func (s *Stream) Shift(cycles, waited int64) {
	s.segment.began += cycles
	s.segment.waitedBefore += waited
	s.segment.busy += cycles - waited
}

// Owe adds cycles to the SPE's coming estimates, or takes them off if they are negative.
func (s *Stream) Owe(cycles float64) { s.owed += cycles }
