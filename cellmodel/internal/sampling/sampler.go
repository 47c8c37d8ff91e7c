package sampling

import "math"

// These lengths are in bus requests of each running SPE.
const (
	warmUp         = 768 // is simulated but not measured, after a fast-forward
	shortestWindow = 2048
	// ShortestLap is the least that a [Forecast] may rest on.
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
	// pausedUntil is the effort up to which no window is measured, and the streams need not follow their SPEs.
	pausedUntil int64

	// The latest fast-forward runs from began to horizon, which may lie ahead.
	began, horizon int64
	// leap is the time before which it cannot be cut short, and is never past horizon.
	leap int64
	// earned is the longest fast-forward that the latest window allowed, or 0
	// if one has since been cut short.
	earned float64
	// noise is a running mean of the windows' [misses.excess].
	noise float64

	// window numbers the window that is open, and latest the last complete one.
	// Windows that are abandoned have numbers too.
	window, latest int
	complete       int   // windows
	duration       int64 // of the latest
	// settled says that nothing has been cut short since the latest.
	settled bool
	// warmAt is the value of requests from which the open window may measure.
	warmAt int64
	// measured counts its requests. It may close once that reaches scale
	// times the shortest window.
	measured, scale int64
}

// New returns the sampler of a chip on which nothing runs yet.
func New() *Sampler { return &Sampler{window: 1, scale: 1} }

// isLong reports whether the run can afford longer windows and warm-ups. After a fast-forward, a memory that is just
// saturated takes long to build up its queue again, and over many fast-forwards that bias would add up.
func (s *Sampler) isLong() bool { return s.requests >= longRun }

// guessableShare is how much of an SPE's time may be DMA that the latest window did not see. In a long run, many
// earlier ones have seen it.
func (s *Sampler) guessableShare() float64 {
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
	s.waitedFor = 0
	s.pausedUntil = 0
	s.scale = max(s.scale/2, 1)
	s.stop(now)
}

// cutShort ends a fast-forward that has met patterns which the latest window did
// not see. If an earlier window did, and that was soon, windows are too short.
func (s *Sampler) cutShort(now int64, seenEarlier bool) {
	const (
		soon         = 4 // windows
		largestScale = 16
	)
	if seenEarlier && now-s.began < soon*s.duration && s.scale < largestScale {
		s.scale *= 2
	}
	s.stop(now)
}

func (s *Sampler) stop(now int64) {
	s.horizon = max(min(s.horizon, now), s.leap)
	s.earned = 0
	s.settled = false
	s.warm()
	s.openWindow()
}

// warm leaves the next requests unmeasured, while the queues fill.
func (s *Sampler) warm() { s.warmAt = s.requests + s.leastScale()*warmUp*int64(s.running) }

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

// quantum is how far an SPE may get ahead of the others in a fast-forward.
func (s *Sampler) quantum() int64 { return s.duration / 4 }

// allResumed reports whether every SPE has had the time to leave the fast-forward.
func (s *Sampler) allResumed(now int64) bool { return now >= s.horizon+s.quantum() }

// measuring reports whether a segment that ends now belongs to the open window.
func (s *Sampler) measuring(now int64) bool { return s.requests >= s.warmAt && s.allResumed(now) }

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
	s.latest = s.window
	s.complete++
	s.duration = int64(w.duration)
	s.classify(w)
	s.pausedUntil = s.nextLook()
	s.openWindow()

	s.earn(w)
	s.settled = true

	const (
		leastWindows = 2     // that a fast-forward must save
		edgeShare    = 0.003 // of the run, that refilling the queues may take
	)
	savesEnough := s.earned > leastWindows*w.duration
	refillsQuickly := w.burst < edgeShare*w.elapsed
	if s.mayFastForward() && savesEnough && refillsQuickly {
		s.began = now
		s.horizon = now + int64(s.earned)
	}
}

// earn sets the length of the next fast-forward, and of the next window.
func (s *Sampler) earn(w summary) {
	const (
		// One good prediction may be luck. So the misses of earlier windows fade
		// only by this factor, and a fast-forward is at most growth times as long
		// as the last one and its window together.
		fading      = 0.7
		growth      = 8
		worstExcess = 100 // that is remembered
		// The waits may drift where no window looks. So those of one fast-forward
		// are at most this share of the run so far.
		exposure = 0.05
	)
	latest := min(w.familiar.excess(), worstExcess)
	s.noise = fading*s.noise + (1-fading)*latest
	affordable := w.elapsed / max(s.noise, w.all.excess())
	byExposure := w.elapsed * min(exposure/w.waiting, 1)
	byGrowth := growth * (s.earned + w.duration)
	s.earned = min(affordable, byExposure, byGrowth)
	s.rescale(affordable/w.duration, w.newShare)
}

// rescale sets the length of the next window, given how many like the latest a fast-forward could afford to last.
// A longer window is less noisy, but stays a small part of what has been simulated.
func (s *Sampler) rescale(windows, newShare float64) {
	const (
		tooFew, tooMany = 4, 32 // windows
		windowsPerRun   = 16    // at least
		manyNew         = 0.1   // of the time
	)
	switch {
	case !s.settled || newShare >= manyNew: // new patterns say nothing about the noise
	case windows < tooFew && s.windowLength()*windowsPerRun < s.requests:
		s.scale *= 2
	case windows > tooMany && s.scale > 1:
		s.scale /= 2
	}
}

// A summary is what the SPEs did in a window.
type summary struct {
	// all are the misses of the earlier means, and familiar those on the
	// patterns that a window has measured since the last disturbance.
	all, familiar misses
	duration      float64 // is the cycles of the SPE that was measured for longest
	elapsed       float64 // is the least time that any of the SPEs has been timed for
	newShare      float64 // of the time, in patterns that the window before did not see
	waiting       float64 // is the largest share of its time that an SPE waited
	waitingSoFar  float64 // is the same over all the time for which it has been timed
	load          float64 // is about the share of the time that the memory was busy
	burst         float64 // is about the cycles that one segment of each SPE holds it
}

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
		w.all.add(t.miss / cycles)
		w.familiar.add(t.familiarMiss / cycles)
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

// misses gathers by what share of its time each SPE's prediction was off.
type misses struct{ sum, squares, count float64 }

func (m *misses) add(miss float64) {
	m.sum += miss
	m.squares += miss * miss
	m.count++
}

// excess is how many times shorter than the run a fast-forward must be. The errors
// of separate ones add in quadrature, so twice the miss allows a quarter of the length.
func (m *misses) excess() float64 {
	const toleranceOfAll, toleranceOfEach = 0.003, 0.01 // at which it is 1
	mean := m.sum / m.count
	meanSquare := m.squares / m.count
	ofAll := math.Pow(mean/toleranceOfAll, 2)
	ofEach := meanSquare / (toleranceOfEach * toleranceOfEach)
	return max(ofAll, ofEach)
}
