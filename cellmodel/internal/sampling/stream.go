package sampling

import "github.com/cellbench/cellbench/cellmodel/internal/mfc"

// A Stream follows the segments of one SPE. The SPE tells it of each command
// with [Stream.AddCommand], and ends a segment with [Stream.End]. It then either takes
// the wait from [Stream.Estimate], or simulates it and calls [Stream.Record].
// The package doc defines the terms, such as segment, window, fast-forward and pause.
//
// In the methods' arguments, now is the SPE's time, waited is the total cycles that it has waited for
// DMA since [Stream.Start] or [Stream.Mark], and tags is a bit mask of the DMA tags that it waits for.
type Stream struct {
	// Skipping says that the SPE is in a fast-forward: it gives the MFC no
	// commands, and must ask for the estimate of each wait.
	Skipping bool

	sampler *Sampler
	running bool // whether the SPE is at work, rather than idle or waiting for another thread
	// ran is the cycles for which the SPE had been timed when it last stopped running.
	ran int64
	// origin is set so that, while the SPE runs, now-origin is the total time for which it has been timed.
	origin        int64
	waitedEarlier int64 // the cycles that the SPE waited for DMA in its earlier timed programs
	clock         int64 // the SPE's time at the end of its latest segment's work
	quantumEnd    int64 // when a skipping SPE must next let the other SPEs catch up

	forecast Forecast // of the loop that the SPE is in; zero if there is none

	segment     segment
	outstanding outstanding
	patterns    patterns
	tally       tally

	// cold counts the segments that are still to be left out of the window,
	// while the MFC's queue recovers from a fast-forward or a pause.
	cold int
	// warming says that no segment of this SPE has been measured since the latest fast-forward.
	warming bool
	// owed is the wait still to be charged: fractions of a cycle, and corrections.
	owed float64
	// oldMeanBudget is the cycles of DMA that may yet be estimated from windows before the latest.
	oldMeanBudget float64
}

// coldSegments is how many segments are left out of a window after a fast-forward or a pause. Their waits
// are not typical, because the MFC's queue is recovering. The number is a choice: more would delay each window.
const coldSegments = 3

// NewStream returns the stream of an SPE that is not running.
func (s *Sampler) NewStream() *Stream {
	stream := &Stream{sampler: s, patterns: newPatterns()}
	s.streams = append(s.streams, stream)
	return stream
}

// Start records that the SPE starts a program, with its total of waited cycles at zero.
func (s *Stream) Start(now int64) {
	s.waitedEarlier += s.segment.waitedBefore
	s.begin(now)
}

// Mark restarts the timed region of a running SPE, and forgets the time and the waits so far.
func (s *Stream) Mark(now int64) {
	s.SetRunning(now, false)
	s.ran = 0
	s.waitedEarlier = 0
	s.begin(now)
}

// begin sets a stopped SPE running in a new segment, with no wait owed and its total of waited cycles at zero.
func (s *Stream) begin(now int64) {
	const waited = 0
	s.owed = 0
	s.segment.restart(now, waited)
	s.SetRunning(now, true)
}

// waitingSoFar returns the share of all its time that a running SPE has waited for DMA.
func (s *Stream) waitingSoFar(now int64) float64 {
	waited := s.waitedEarlier + s.segment.waitedBefore
	return float64(waited) / float64(max(now-s.origin, 1))
}

// SetRunning records that the SPE goes to work (true), or that it ends or waits for
// another thread (false). The calls must alternate between the two.
func (s *Stream) SetRunning(now int64, running bool) {
	if running {
		s.sampler.running++
		s.origin = now - s.ran
	} else {
		s.sampler.running--
		s.ran = now - s.origin
	}
	s.running = running
	s.forecast = Forecast{}
	s.sampler.Disturb(now)
}

// MayPause reports whether the SPE may be in a pause. It then simulates its DMA, and calls only [Stream.Count].
func (s *Stream) MayPause() bool { return s.sampler.effort() < s.sampler.pausedUntil && !s.Skipping }

// Count adds a command that is simulated to the sampler's effort.
func (s *Stream) Count(requests int64) {
	s.sampler.requests += requests
	s.sampler.commands++
}

// Unpause ends the SPE's pause. It starts a new segment, and a warm-up.
func (s *Stream) Unpause(now, waited int64) {
	s.segment.restart(now, waited)
	s.cold = coldSegments
	s.sampler.warm()
}

// AddCommand adds a command to the segment. Its bus requests go to the bus unit numbered target.
func (s *Stream) AddCommand(c *mfc.Command, waited, requests int64, target int) {
	s.segment.addWork(c.Issued - waited)
	s.segment.addCommand(c, requests, target)
	s.outstanding.add(c, s.Skipping)
	if s.Skipping {
		s.sampler.CountSkipped(1, requests)
	} else {
		s.Count(requests)
	}
}

// SegmentIsFull reports whether the SPE must end the segment, with no tags,
// before its next command. This gives segments to an SPE that never waits for a tag, but
// is held up by its full queue.
func (s *Stream) SegmentIsFull() bool { return s.segment.commands >= maxInFlight }

// Awaits reports whether any of the tags has a command that was not waited for.
func (s *Stream) Awaits(tags uint32) bool { return s.outstanding.tags&tags != 0 }

// End records that the SPE starts to wait for the tags, and finds the pattern of the finished segment.
func (s *Stream) End(now, waited int64, tags uint32) {
	s.clock = now
	s.segment.addWork(now - waited)
	// A wait depends on how long ago its commands were issued, so their ages are part of the pattern.
	for tag := range s.outstanding.among(tags) {
		s.segment.mix(s.outstanding.age(tag))
	}
	s.patterns.advance(s.segment.key())
}

// Estimate returns the cycles that the segment waits, and starts the next segment after that wait. If it returns false,
// the fast-forward is over for this SPE, which must Resume, simulate the wait and Record it.
func (s *Stream) Estimate(now, waited int64, tags uint32) (wait int64, ok bool) {
	p, sampler := s.patterns.latest, s.sampler
	if now >= sampler.forwardEnd {
		return 0, false
	}
	if !sampler.isFresh(p) {
		allowed := s.claimOldMean(now)
		if !allowed {
			sampler.cutShort(now, p.known)
			return 0, false
		}
	}
	p.charged++
	s.owed += p.mean
	wait = max(int64(s.owed), 0)
	s.owed -= float64(wait)
	s.nextSegment(now+wait, waited+wait, tags)
	return wait, true
}

// claimOldMean asks to charge the segment a mean that is not from the latest window, and reports whether that is
// allowed. The pattern must be known. Outside a leap, the segment's DMA time is also taken from oldMeanBudget, and the
// claim fails if that overdraws it. The budget is enough only for rare segments, such as the last of an image's row.
func (s *Stream) claimOldMean(now int64) bool {
	p := s.patterns.latest
	if now < s.sampler.leapEnd {
		return p.known
	}
	busCycles := float64(cyclesPerRequest * s.segment.requests)
	s.oldMeanBudget -= p.mean + busCycles
	return p.known && s.oldMeanBudget >= 0
}

// QuantumIsOver reports whether a skipping SPE has run as far ahead of the others as it may. It must then call
// [Stream.StartQuantum], and let them catch up.
func (s *Stream) QuantumIsOver(now int64) bool { return now >= s.quantumEnd }

// StartQuantum lets a skipping SPE run ahead of the others for a fraction of a window's length.
func (s *Stream) StartQuantum(now int64) { s.quantumEnd = now + s.sampler.quantum() }

// Resume ends the SPE's fast-forward. It calls issue with each skipped command that
// has not been waited for, oldest first. Only the latest maxInFlight commands count; older ones are taken as complete.
func (s *Stream) Resume(issue func(*mfc.Command)) {
	s.Skipping = false
	s.cold = coldSegments
	s.warming = true
	s.sampler.warm()
	s.outstanding.replay(issue)
}

// Record ends a segment whose wait was simulated. If a fast-forward is under way, the SPE joins it.
func (s *Stream) Record(now, waited int64, tags uint32) {
	p, sampler := s.patterns.latest, s.sampler
	wait := waited - s.segment.waitedBefore
	switch {
	case s.cold == 0 && sampler.measuring(now):
		s.warming = false
		s.measure(now, wait)
	case s.waitIsAtypical(now) && p.known && sampler.isFresh(p):
		s.owed += p.mean - float64(wait) // corrects the wait to the mean
	}
	if !p.known {
		p.mean = float64(wait)
		p.known = true
	}
	s.cold = max(s.cold-1, 0)
	s.nextSegment(now, waited, tags)

	if now < sampler.forwardEnd {
		s.Skipping = true
		// The budget may be overdrawn from the previous fast-forward. Each one starts with at least a quantum.
		s.oldMeanBudget = max(s.oldMeanBudget, float64(sampler.quantum()))
	}
}

// waitIsAtypical reports whether the wait that ends now was simulated while the queues were refilling, or while other
// SPEs may still have been skipping.
func (s *Stream) waitIsAtypical(now int64) bool {
	// After the cold segments, the rest of a warm-up counts as refilling only if the mean is from this epoch.
	refilling := s.cold > 0 || (s.warming && s.sampler.isFamiliar(s.patterns.latest))
	return refilling || !s.sampler.allResumed(now)
}

// nextSegment starts a segment, after a wait for the tags has ended. The finished segment earns oldMeanBudget a share
// of its length.
func (s *Stream) nextSegment(now, waited int64, tags uint32) {
	s.oldMeanBudget += s.sampler.oldMeanShare() * float64(now-s.segment.began)
	s.outstanding.release(tags)
	s.segment.next(now, waited)
}
