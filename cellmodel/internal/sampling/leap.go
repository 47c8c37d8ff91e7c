package sampling

import "math"

// A Forecast says that an SPE is in a loop whose rounds are alike, so that it
// could leave some out. It rests on the loop's two latest laps of rounds.
type Forecast struct {
	// Until is when the SPE will start the first of the rounds that must be run.
	Until int64
	// Pace is the cycles per round, and Streak the rounds that have been alike.
	Pace   float64
	Streak int
	// Miss is how much slower the later lap was than the earlier, as a share.
	Miss float64
	// Waiting is the share of the time that the SPE waits for DMA.
	Waiting float64
}

// Foresee replaces the SPE's forecast. The zero value is none.
func (s *Stream) Foresee(f Forecast) { s.forecast = f }

// Epoch counts the calls of Disturb. A lap that spans one is no basis for a forecast.
func (s *Sampler) Epoch() int { return s.epoch }

// Windows counts the complete windows. A lap needs one.
func (s *Sampler) Windows() int { return s.complete }

// LeapEnd is the end of the latest leap. A lap cannot start before it.
func (s *Sampler) LeapEnd() int64 { return s.leap }

// Leap returns the time up to which an SPE may leave out whole rounds, and starts
// such a leap if it can. No window opens during one, since it would miss that SPE's
// traffic. So every running SPE needs a forecast, and the caller must see that no
// other thread can interfere.
func (s *Sampler) Leap(now int64) int64 {
	const (
		growth      = 16   // times the streak
		exposure    = 0.15 // the most that its waits may be of the run
		leastRounds = 2
	)
	if now < s.leap || !s.mayFastForward() {
		return s.leap
	}
	until := int64(math.MaxInt64)
	streak := math.Inf(1) // in cycles
	var origin int64
	var waiting, pace float64
	var m misses
	for _, stream := range s.streams {
		if !stream.running {
			continue
		}
		f := &stream.forecast
		if f.Until <= now {
			return s.leap
		}
		until = min(until, f.Until)
		streak = min(streak, float64(f.Streak)*f.Pace)
		origin = max(origin, stream.origin)
		waiting = max(waiting, f.Waiting)
		pace = max(pace, f.Pace)
		m.add(f.Miss)
	}
	run := float64(until - origin)
	byMisses := run / m.excess()
	byExposure := run * exposure / waiting
	length := min(float64(until-now), byMisses, byExposure, growth*streak)
	if length < leastRounds*pace {
		return s.leap
	}
	s.leap = now + int64(length)
	s.horizon = max(s.horizon, s.leap)
	s.openWindow()
	for _, stream := range s.streams {
		stream.forecast = Forecast{} // another leap needs another lap
	}
	return s.leap
}

// Shift moves the SPE's segment on by rounds that were left out: some cycles, of
// which it waited for some.
func (s *Stream) Shift(cycles, waited int64) {
	s.segment.began += cycles
	s.segment.waitedBefore += waited
	s.segment.busy += cycles - waited
}

// Owe adds cycles to the SPE's coming estimates, or takes them off.
func (s *Stream) Owe(cycles float64) { s.owed += cycles }
