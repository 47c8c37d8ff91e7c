package sampling

import "math"

// A Forecast says that an SPE is in a loop whose rounds are alike, so that some
// rounds could be left out. It is computed from the loop's two latest laps, which are timed groups of rounds.
type Forecast struct {
	// Until is the cycle at which the SPE is expected to start the loop's last round, which is always run.
	Until int64
	// Pace is the cycles per round.
	Pace float64
	// Streak counts the consecutive rounds that have done the same work so far.
	Streak int
	// Drift is how much slower the later lap was than the earlier: 0.01 means 1% slower.
	Drift float64
	// Waiting is the share of the time that the SPE waits for DMA.
	Waiting float64
}

// SetForecast replaces the SPE's forecast. The zero Forecast withdraws it.
func (s *Stream) SetForecast(f Forecast) { s.forecast = f }

// Epoch returns the number of disturbances so far. The laps from which a forecast is computed must lie within one
// epoch.
func (s *Sampler) Epoch() int { return s.epoch }

// Windows returns the number of complete windows. A window must end during each lap from which a forecast is
// computed.
func (s *Sampler) Windows() int { return s.completeWindows }

// LeapEnd returns the cycle at which the latest leap ends. The laps from which a forecast is computed must not
// start earlier.
func (s *Sampler) LeapEnd() int64 { return s.leapEnd }

// Leap starts a leap if it can, and returns the cycle up to which an SPE may leave out whole rounds. That cycle is in
// the past if no leap is under way.
//
// Nothing is measured during a leap, since the traffic of the rounds that are left out is missing. So every running
// SPE needs a forecast. The caller must be one of those SPEs, and must make sure that no other thread can interfere.
func (s *Sampler) Leap(now int64) int64 {
	if now < s.leapEnd || !s.mayFastForward() {
		return s.leapEnd
	}
	length, ok := s.leapLength(now)
	if !ok {
		return s.leapEnd
	}
	s.leapEnd = now + length
	s.forwardEnd = max(s.forwardEnd, s.leapEnd)
	s.openWindow()
	for _, stream := range s.streams {
		stream.forecast = Forecast{} // another leap needs another lap
	}
	return s.leapEnd
}

// leapLength returns the cycles of the longest leap that the forecasts allow. It returns false if a running SPE has no
// forecast beyond now, or if the leap would be too short.
func (s *Sampler) leapLength(now int64) (cycles int64, ok bool) {
	// These limits are choices. Looser ones would leave out more rounds, and risk a larger error.
	const (
		growth         = 16   // a leap is at most this many times as long as the shortest streak
		estimatedShare = 0.15 // the waits in a leap are at most this share of the run
		leastRounds    = 2    // a leap must hold this many rounds of the slowest SPE
	)
	// Each of these variables takes the most cautious value among the running SPEs.
	until := int64(math.MaxInt64)
	streakCycles := math.Inf(1)
	var origin int64 // the cycle from which the run is timed
	var waiting, pace float64

	var drifts predictionErrors // a drift is the error of predicting the later lap from the earlier
	for _, stream := range s.streams {
		if !stream.running {
			continue
		}
		f := &stream.forecast
		if f.Until <= now {
			return 0, false
		}
		until = min(until, f.Until)
		streakCycles = min(streakCycles, float64(f.Streak)*f.Pace)
		origin = max(origin, stream.origin)
		waiting = max(waiting, f.Waiting)
		pace = max(pace, f.Pace)
		drifts.add(f.Drift)
	}

	run := float64(until - origin) // the run's expected length, in cycles
	// With no drift or no waiting, the division gives +Inf, which sets no limit.
	byErrors := run / drifts.penalty()
	byWaiting := run * estimatedShare / waiting
	byGrowth := growth * streakCycles
	length := min(float64(until-now), byErrors, byWaiting, byGrowth)
	if length < leastRounds*pace {
		return 0, false
	}
	return int64(length), true
}

// Shift moves the start of the SPE's segment forward, so that rounds which were left out do not count as part of it.
// The rounds were charged the given cycles, of which waited were waits for DMA.
func (s *Stream) Shift(cycles, waited int64) {
	s.segment.began += cycles
	s.segment.waitedBefore += waited
	s.segment.busy += cycles - waited
}

// Owe corrects earlier estimates: it adds cycles, which may be negative, to the SPE's next estimated waits.
func (s *Stream) Owe(cycles float64) { s.owed += cycles }
