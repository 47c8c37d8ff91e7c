package sampling

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// A Stream follows the segments of one SPE. The SPE tells it of each command
// with [Stream.AddCommand], and ends a segment with [Stream.End]. It then either takes
// the wait from [Stream.Estimate], or simulates it and calls [Stream.Record].
//
// In the methods' arguments, now is the SPE's time, waited is the total cycles that it has waited for
// DMA in its timed region, and tags is a bit mask of the DMA tags that it waits for.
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
	nextSync      int64 // when a skipping SPE must next let the other SPEs catch up
	forecast      Forecast

	segment     segment
	outstanding outstanding
	patterns    patterns
	tally       tally

	// cold counts the segments that are still to be left out of the window,
	// while the MFC's queue recovers from a fast-forward.
	cold int
	// warming says that no segment of this SPE has been measured since the latest fast-forward.
	warming bool
	// owed is the wait still to be charged: fractions of a cycle, and corrections.
	owed float64
	// oldMeanBudget is the cycles of DMA that may yet be estimated from windows before the latest.
	oldMeanBudget float64
}

// coldSegments is how many segments are left out of a window after a fast-forward or a pause.
const coldSegments = 3

// A tally is what one SPE did in one window.
type tally struct {
	window    int        // the window's number
	patterns  []*pattern // the distinct patterns of the SPE's segments
	segments  int        // counts the segments that were measured
	requests  int64      // counts their bus requests
	cycles    int64      // their total length
	newCycles int64      // the part of cycles in patterns that the previous window did not see
	waited    int64      // the part of cycles spent waiting for DMA
	// unpredicted is how many more cycles the SPE waited than the means predicted.
	unpredicted float64
	// familiarUnpredicted is the part of unpredicted on patterns that were already measured in this epoch.
	familiarUnpredicted float64
}

// NewStream returns the stream of an SPE that is not running.
func (s *Sampler) NewStream() *Stream {
	stream := &Stream{sampler: s, patterns: newPatterns()}
	s.streams = append(s.streams, stream)
	return stream
}

// Start records that the SPE starts a program, with its total of waited cycles at zero.
func (s *Stream) Start(now int64) {
	s.owed = 0
	s.waitedEarlier += s.segment.waitedBefore
	s.segment.restart(now)
	s.SetRunning(now, true)
}

// Mark restarts the timed region of a running SPE, and forgets the time and the waits so far.
func (s *Stream) Mark(now int64) {
	s.SetRunning(now, false)
	s.ran = 0
	s.Start(now)
	s.waitedEarlier = 0 // after Start, which adds to it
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
	s.segment.next(now, waited)
	s.segment.busy = now - waited
	s.cold = coldSegments
	s.sampler.warm()
}

// AddCommand adds a command to the segment. Its bus requests go to the bus unit numbered target.
func (s *Stream) AddCommand(c *mfc.Command, waited, requests int64, target int) {
	s.segment.work(c.Issued - waited)
	s.segment.command(c, requests, target)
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
func (s *Stream) SegmentIsFull() bool { return s.segment.commands >= keptCommands }

// Awaits reports whether any of the tags has a command that was not waited for.
func (s *Stream) Awaits(tags uint32) bool { return s.outstanding.tags&tags != 0 }

// End records that the SPE starts to wait for the tags, and finds the pattern of the finished segment.
func (s *Stream) End(now, waited int64, tags uint32) {
	s.clock = now
	s.segment.work(now - waited)
	// A wait depends on how long ago its commands were issued, so their ages are part of the pattern.
	for rest := tags & s.outstanding.tags; rest != 0; rest &= rest - 1 {
		tag := bits.TrailingZeros32(rest)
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
	if p.meanWindow != sampler.latestWindow && !s.tryOldMean(now) {
		sampler.cutShort(now, p.known)
		return 0, false
	}
	p.charged++
	s.owed += p.mean
	wait = max(int64(s.owed), 0)
	s.owed -= float64(wait)
	s.nextSegment(now+wait, waited+wait, tags)
	return wait, true
}

// tryOldMean reports whether the segment may be charged a mean from a window before the latest. That is always allowed
// during a leap. Otherwise the segment's DMA time is taken from oldMeanBudget, which is enough only for rare segments,
// such as the last of an image's row.
func (s *Stream) tryOldMean(now int64) bool {
	p := s.patterns.latest
	if now < s.sampler.leapEnd {
		return p.known
	}
	s.oldMeanBudget -= p.mean + float64(cyclesPerRequest*s.segment.requests)
	return p.known && s.oldMeanBudget >= 0
}

// IsAhead reports whether a skipping SPE should let the others catch up. If so, the caller must do that now.
func (s *Stream) IsAhead(now int64) bool {
	if now < s.nextSync {
		return false
	}
	s.nextSync = now + s.sampler.quantum()
	return true
}

// Resume ends the SPE's fast-forward. It calls issue with each skipped command that
// has not been waited for, oldest first. Only the latest keptCommands commands count; older ones are taken as complete.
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
	// After the cold segments, the rest of a warm-up counts as refilling only if the mean is from this epoch.
	refilling := s.cold > 0 || (s.warming && p.meanEpoch == sampler.epoch)
	isAtypical := refilling || !sampler.allResumed(now)
	switch {
	case s.cold == 0 && sampler.measuring(now):
		s.warming = false
		s.measure(now, wait)
	case isAtypical && p.known && p.meanWindow == sampler.latestWindow:
		// The wait is not typical, as the queues were refilling or other SPEs were still skipping. It is
		// corrected to the mean.
		s.owed += p.mean - float64(wait)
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

// measure adds the finished segment to the open window, and closes the window if it is complete.
func (s *Stream) measure(now, wait int64) {
	p, sampler := s.patterns.latest, s.sampler
	cycles := now - s.segment.began
	unpredicted := float64(wait) - p.mean

	t := s.tallyOf(sampler.window)
	t.segments++
	t.requests += s.segment.requests
	t.cycles += cycles
	t.waited += wait
	t.unpredicted += unpredicted
	if p.meanEpoch == sampler.epoch {
		t.familiarUnpredicted += unpredicted
	}
	if p.meanWindow != sampler.latestWindow {
		t.newCycles += cycles
	}

	if p.countWindow != sampler.window {
		p.countWindow = sampler.window
		p.waited = 0
		p.count = 0
		t.patterns = append(t.patterns, p)
	}
	p.waited += wait
	p.count++

	sampler.measured += s.segment.requests
	if sampler.windowIsComplete(now) {
		sampler.closeWindow(now)
	}
}

// tallyOf returns the SPE's tally of the open window, given its number. A new number empties the tally.
func (s *Stream) tallyOf(window int) *tally {
	if s.tally.window != window {
		s.tally = tally{window: window, patterns: s.tally.patterns[:0]}
	}
	return &s.tally
}

// adoptMeans updates the mean of each pattern that the open window has measured.
func (s *Stream) adoptMeans() {
	sampler := s.sampler
	for _, p := range s.tallyOf(sampler.window).patterns {
		continues := sampler.settled && p.meanWindow == sampler.latestWindow
		s.owed += p.adopt(sampler.epoch, continues)
	}
}

// nextSegment starts a segment, after a wait for the tags has ended.
func (s *Stream) nextSegment(now, waited int64, tags uint32) {
	s.oldMeanBudget += s.sampler.oldMeanShare() * float64(now-s.segment.began)
	s.outstanding.release(tags)
	s.segment.next(now, waited)
}
