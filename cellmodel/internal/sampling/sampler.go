package sampling

// These lengths are in bus requests of each running SPE.
const (
	warmUp         = 768 // is simulated but not measured, after a fast-forward
	shortestWindow = 2048
	// ShortestLap is the length of the shortest lap that a [Forecast] may rest on.
	ShortestLap = 4 * shortestWindow
)

// Once a run has simulated longRun requests, its warm-ups and shortest windows are longRunScale times as long.
const (
	longRun      = 10_000_000
	longRunScale = 8
)

// cyclesPerRequest is about how long a request holds a ring or the memory.
const cyclesPerRequest = 16

// A Sampler decides when a chip's DMA is simulated. Its times are cycles.
type Sampler struct {
	streams []*Stream
	running int // of the streams
	epoch   int // counts the disturbances

	history
	// pausedUntil is the effort at which the latest pause ends.
	pausedUntil int64

	// forwardStart and forwardEnd bound the latest fast-forward. Its end may lie ahead.
	forwardStart, forwardEnd int64
	// leapEnd is the end of the latest leap. A fast-forward cannot be cut short before it, so
	// it is never past forwardEnd.
	leapEnd int64
	// allowance is the longest fast-forward that the latest window allowed. It is 0
	// after a disturbance, or a fast-forward that was cut short.
	allowance float64
	// meanPenalty is a running mean of the windows' [predictionErrors.penalty].
	meanPenalty float64

	// window numbers the window that is open, and latestWindow the last complete one.
	// Windows that are abandoned have numbers too.
	window, latestWindow int
	completeWindows      int   // a count
	windowCycles         int64 // the length of the latest complete window
	// settled says that nothing has been disturbed or cut short since that window.
	settled bool
	// warmAt is the value of requests at which the warm-up ends.
	warmAt int64
	// measured counts the requests of the open window.
	measured int64
	// scale is the length that the open window needs, as a multiple of shortestWindow.
	scale int64
}

// New returns the sampler of a chip on which nothing runs yet.
func New() *Sampler { return &Sampler{window: 1, scale: 1} }

// isLong reports whether the run can afford longer windows and warm-ups. After a fast-forward, a memory that is just
// saturated takes long to build up its queue again, and over many fast-forwards that bias would add up.
func (s *Sampler) isLong() bool { return s.requests >= longRun }

// oldMeanShare is the share of an SPE's time that may be DMA of patterns which the latest window did not see. It is
// larger in a long run, where many earlier windows have measured them.
func (s *Sampler) oldMeanShare() float64 {
	const ofShortRun, ofLongRun = 0.01, 0.05
	if s.isLong() {
		return ofLongRun
	}
	return ofShortRun
}

// Disturb says that the SPEs at work have changed, or that threads have dealt with
// each other. It ends any fast-forward, and what was measured no longer holds.
func (s *Sampler) Disturb(now int64) {
	s.epoch++
	s.congestedRequests = 0
	s.pausedUntil = 0
	s.scale = max(s.scale/2, 1)
	s.stop(now)
}

// cutShort ends a fast-forward that has met patterns which the latest window did
// not see. If it met one soon, and that pattern has been simulated before, then windows
// are too short to see all the patterns, so they are made longer.
func (s *Sampler) cutShort(now int64, seenEarlier bool) {
	const (
		soon         = 4 // lengths of a window, from the start of the fast-forward
		largestScale = 16
	)
	endedSoon := now-s.forwardStart < soon*s.windowCycles
	if seenEarlier && endedSoon && s.scale < largestScale {
		s.scale *= 2
	}
	s.stop(now)
}

// stop ends any fast-forward as soon as a leap allows, and abandons the open window for a new one.
func (s *Sampler) stop(now int64) {
	s.forwardEnd = max(min(s.forwardEnd, now), s.leapEnd)
	s.allowance = 0
	s.settled = false
	s.warm()
	s.openWindow()
}

// warm starts a warm-up.
func (s *Sampler) warm() { s.warmAt = s.requests + s.leastScale()*warmUp*int64(s.running) }

// leastScale is the factor on the lengths of warm-ups and of the shortest window.
func (s *Sampler) leastScale() int64 {
	if s.isLong() {
		return longRunScale
	}
	return 1
}

func (s *Sampler) openWindow() {
	s.window++
	s.measured = 0
}

// quantum is the cycles by which an SPE may get ahead of the others in a fast-forward.
func (s *Sampler) quantum() int64 {
	const quantaPerWindow = 4
	return s.windowCycles / quantaPerWindow
}

// allResumed reports whether every SPE has had the time to leave the fast-forward.
func (s *Sampler) allResumed(now int64) bool { return now >= s.forwardEnd+s.quantum() }

// measuring reports whether a segment that ends now belongs to the open window.
func (s *Sampler) measuring(now int64) bool { return s.requests >= s.warmAt && s.allResumed(now) }

// windowLength is the requests that the open window must measure, of all the SPEs together.
func (s *Sampler) windowLength() int64 {
	return max(s.scale, s.leastScale()) * shortestWindow * int64(s.running)
}

// windowIsComplete reports whether the open window has seen enough of every SPE.
// It does not wait for one that is in a long computation.
func (s *Sampler) windowIsComplete(now int64) bool {
	const leastSegments = 2
	if s.measured < s.windowLength() {
		return false
	}
	for _, stream := range s.streams {
		if stream.running && stream.clock <= now && stream.tallyOf(s.window).segments < leastSegments {
			return false
		}
	}
	return true
}

// closeWindow adopts the open window's means, and starts a fast-forward if the
// earlier means predicted this window well.
func (s *Sampler) closeWindow(now int64) {
	w := s.summarise(now)
	for _, stream := range s.streams {
		stream.adoptMeans()
	}
	s.latestWindow = s.window
	s.completeWindows++
	s.windowCycles = int64(w.duration)
	s.classify(w)
	s.pausedUntil = s.pauseEnd()
	s.openWindow()

	s.plan(w)
	s.settled = true

	const (
		leastWindows = 2     // a fast-forward must be longer than this many windows
		refillShare  = 0.003 // of the run, that refilling the queues may take
	)
	savesEnough := s.allowance > leastWindows*w.duration
	refillsQuickly := w.burst < refillShare*w.elapsed
	if s.mayFastForward() && savesEnough && refillsQuickly {
		s.forwardStart = now
		s.forwardEnd = now + int64(s.allowance)
	}
}

// plan sets the allowance, and the length of the next window.
func (s *Sampler) plan(w summary) {
	const (
		// One good prediction may be luck. So the penalties of earlier windows fade
		// only by this factor, and an allowance is at most growth times
		// the last one and its window together.
		fading       = 0.7
		growth       = 8
		worstPenalty = 100 // that is remembered
		// The waits may change unseen during a fast-forward. So those that it estimates
		// are at most this share of the run so far.
		estimatedShare = 0.05
	)
	penalty := min(w.familiar.penalty(), worstPenalty)
	s.meanPenalty = fading*s.meanPenalty + (1-fading)*penalty
	byErrors := w.elapsed / max(s.meanPenalty, w.all.penalty())
	byWaiting := w.elapsed * min(estimatedShare/w.waiting, 1)
	byGrowth := growth * (s.allowance + w.duration)
	s.allowance = min(byErrors, byWaiting, byGrowth)
	s.rescale(byErrors/w.duration, w.newShare)
}

// rescale sets the length of the next window. Windows is the fast-forward that the prediction errors allow, in lengths
// of the latest window. If that is short, a longer window may predict better, but it must stay a small part of the run.
func (s *Sampler) rescale(windows, newShare float64) {
	const (
		tooFew, tooMany = 4, 32 // windows
		windowsPerRun   = 16    // at least
		manyNew         = 0.1   // of the time
	)
	switch {
	case !s.settled || newShare >= manyNew: // new patterns say nothing about how well the means predict
	case windows < tooFew && s.windowLength()*windowsPerRun < s.requests:
		s.scale *= 2
	case windows > tooMany && s.scale > 1:
		s.scale /= 2
	}
}
