package sampling

// The lengths, shares and factors in this file are choices, not properties of the Cell. They trade the host's time for
// accuracy, and `make verify` checks that together they keep fast mode within 1% of exact mode.

// These lengths are in bus requests of each running SPE. Longer ones measure the waits better, but leave less to skip.
const (
	// warmUp is the length of the DMA that is simulated but not measured, after a fast-forward, a disturbance or a
	// pause.
	warmUp = 768
	// shortestWindow is the least length of a window.
	shortestWindow = 2048
	// ShortestLap is the least length of a lap: a stretch of a loop's rounds that is timed for a [Forecast].
	ShortestLap = 4 * shortestWindow
)

// Once a run has simulated longRun requests, its warm-ups and shortest windows are longRunScale times as long.
const (
	longRun      = 10_000_000
	longRunScale = 8
)

// A Sampler decides when a chip's DMA is simulated. Its times are cycles.
type Sampler struct {
	streams []*Stream
	running int // counts the streams whose SPEs are at work
	epoch   int // counts the disturbances

	history
	// pausedUntil is the effort at which the latest pause ends.
	pausedUntil int64

	// forwardEnd is the end of the latest fast-forward, and may lie ahead. forwardStart is the start of the latest
	// fast-forward that a window began: a leap does not move it.
	forwardStart, forwardEnd int64
	// leapEnd is the end of the latest leap. A fast-forward cannot be cut short during a leap, so
	// leapEnd is never past forwardEnd.
	leapEnd int64
	// allowance is the longest fast-forward that the latest window allowed. It is 0
	// after a disturbance, or a fast-forward that was cut short.
	allowance float64
	// meanPenalty is a running mean of the windows' [predictionErrors.penalty].
	meanPenalty float64

	// window numbers the window that is open, and latestWindow the last complete one.
	// Numbers start at 1, and windows that are abandoned have numbers too.
	window, latestWindow int
	completeWindows      int   // counts the windows that were not abandoned
	windowCycles         int64 // the length of the latest complete window
	// settled says that nothing has been disturbed or cut short since the latest complete window.
	settled bool
	// warmAt is the value of history.requests at which the warm-up ends.
	warmAt int64
	// measured counts the requests of the open window.
	measured int64
	// scale is the length that the open window needs, as a multiple of shortestWindow. [Sampler.leastScale]
	// overrides it if that is larger.
	scale int64
}

// New returns the sampler of a chip on which nothing runs yet.
func New() *Sampler { return &Sampler{window: 1, scale: 1} }

// isLong reports whether the run can afford longer windows and warm-ups. They are worth having because a memory that
// is just saturated refills its queue slowly after a fast-forward. A window that opens too soon measures waits that
// are too short, and that bias would add up over many fast-forwards.
func (s *Sampler) isLong() bool { return s.requests >= longRun }

// oldMeanShare returns the share of an SPE's time that a fast-forward may spend on the DMA of patterns which the latest
// window did not see. The share is larger in a long run, where many earlier windows have measured such patterns.
func (s *Sampler) oldMeanShare() float64 {
	const (
		ofShortRun = 0.01
		ofLongRun  = 0.05
	)
	if s.isLong() {
		return ofLongRun
	}
	return ofShortRun
}

// isFresh reports whether a pattern's mean was measured in the latest complete window. Before there is such a window,
// it is true of every pattern.
func (s *Sampler) isFresh(p *pattern) bool { return p.meanWindow == s.latestWindow }

// isFamiliar reports whether a pattern's mean was measured in this epoch.
func (s *Sampler) isFamiliar(p *pattern) bool { return p.meanEpoch == s.epoch }

// Disturb records that the set of SPEs at work has changed, or that threads have communicated. It starts a new
// epoch, since the measurements so far may no longer hold. It ends any pause, and halves a window that was lengthened.
// It also ends any fast-forward, but a leap runs to its end.
func (s *Sampler) Disturb(now int64) {
	s.epoch++
	s.congestedRequests = 0
	s.pausedUntil = 0
	s.scale = max(s.scale/2, 1)
	s.stop(now)
}

// cutShort ends a fast-forward that has met a pattern which the latest window did not see. seenEarlier says that the
// pattern was simulated at another time. If such a pattern turns up soon after the fast-forward starts, windows are
// too short to see all the patterns, so cutShort makes them longer.
func (s *Sampler) cutShort(now int64, seenEarlier bool) {
	const (
		soon         = 4  // lengths of a window, from the start of the fast-forward
		largestScale = 16 // cutShort lengthens windows no further than this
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
func (s *Sampler) warm() {
	length := s.leastScale() * warmUp * int64(s.running)
	s.warmAt = s.requests + length
}

// leastScale returns the factor by which warm-ups and the shortest window are lengthened: 1, unless the run is long.
func (s *Sampler) leastScale() int64 {
	if s.isLong() {
		return longRunScale
	}
	return 1
}

// openWindow starts a new window. The streams drop their tallies of the old window when they next look at them.
func (s *Sampler) openWindow() {
	s.window++
	s.measured = 0
}

// quantum returns the cycles by which an SPE may get ahead of the others in a fast-forward.
func (s *Sampler) quantum() int64 {
	const quantaPerWindow = 4
	return s.windowCycles / quantaPerWindow
}

// allResumed reports whether every SPE has had the time to leave the fast-forward.
func (s *Sampler) allResumed(now int64) bool { return now >= s.forwardEnd+s.quantum() }

// measuring reports whether a segment that ends now belongs to the open window.
func (s *Sampler) measuring(now int64) bool { return s.requests >= s.warmAt && s.allResumed(now) }

// windowLength returns the number of requests that the open window must measure, of all the SPEs together.
func (s *Sampler) windowLength() int64 {
	return max(s.scale, s.leastScale()) * shortestWindow * int64(s.running)
}

// windowIsComplete reports whether the open window has seen enough of every SPE.
// An SPE whose clock is ahead of now is in a long computation, and the window does not wait for it.
func (s *Sampler) windowIsComplete(now int64) bool {
	const leastSegments = 2 // of each SPE
	if s.measured < s.windowLength() {
		return false
	}
	for _, stream := range s.streams {
		isAwaited := stream.running && stream.clock <= now
		if isAwaited && stream.tallyOf(s.window).segments < leastSegments {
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
	s.settled = true // only now, since adoptMeans and plan need the old value
	if s.mayFastForward() && s.allowanceIsWorthUsing(w) {
		s.forwardStart = now
		s.forwardEnd = now + int64(s.allowance)
	}
}

// allowanceIsWorthUsing reports whether a fast-forward after the window w would save enough, at a small enough cost.
func (s *Sampler) allowanceIsWorthUsing(w summary) bool {
	const (
		leastWindows = 2     // a fast-forward must be longer than this many windows
		refillShare  = 0.003 // refilling the queues may take at most this share of the run
	)
	savesEnough := s.allowance > leastWindows*w.duration
	refillsQuickly := w.burst < refillShare*w.elapsed
	return savesEnough && refillsQuickly
}

// plan sets the allowance, and the length of the next window.
func (s *Sampler) plan(w summary) {
	const (
		// One good prediction may be luck, so meanPenalty keeps this share of its old value.
		fading = 0.7
		// For the same reason, an allowance is at most growth times the sum of the previous allowance and the window.
		growth = 8
		// Penalties enter meanPenalty capped at this, so that one very bad window is soon forgotten.
		worstPenalty = 100
		// The waits may change unseen during a fast-forward. So the waits that one fast-forward estimates
		// are at most this share of the run so far.
		estimatedShare = 0.05
	)
	penalty := min(w.familiar.penalty(), worstPenalty)
	s.meanPenalty = fading*s.meanPenalty + (1-fading)*penalty
	// With no errors or no waiting, the division gives +Inf, which sets no limit.
	byErrors := w.elapsed / max(s.meanPenalty, w.all.penalty())
	shareOfRun := min(estimatedShare/w.waiting, 1) // a fast-forward is never longer than the run so far
	byWaiting := w.elapsed * shareOfRun
	byGrowth := growth * (s.allowance + w.duration)
	s.allowance = min(byErrors, byWaiting, byGrowth)
	s.rescale(byErrors/w.duration, w.newShare)
}

// rescale sets the length of the next window. The prediction errors allow a fast-forward as long as the given number
// of windows. If that number is small, a longer window may predict better. If it is large, a shorter window will do.
// The length stays as it is if the sampler is not settled. newShare is [summary.newShare].
func (s *Sampler) rescale(windows, newShare float64) {
	const (
		tooFew        = 4   // below this many windows, the window is doubled
		tooMany       = 32  // above this many, it is halved
		windowsPerRun = 16  // a window is doubled only if the run so far is this many times as long
		manyNew       = 0.1 // from this newShare upwards, the window is left as it is
	)
	if !s.settled || newShare >= manyNew { // new patterns say nothing about how well the means predict
		return
	}
	runAffordsLonger := s.windowLength()*windowsPerRun < s.requests
	switch {
	case windows < tooFew && runAffordsLonger:
		s.scale *= 2
	case windows > tooMany && s.scale > 1:
		s.scale /= 2
	}
}
