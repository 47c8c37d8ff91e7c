package sampling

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

// measure adds the finished segment to the open window, and closes the window if it is complete.
func (s *Stream) measure(now, wait int64) {
	p, sampler := s.patterns.latest, s.sampler
	cycles := now - s.segment.began
	unpredicted := float64(wait) - p.mean // the whole wait, if the pattern is not yet known

	t := s.tallyOf(sampler.window)
	t.segments++
	t.requests += s.segment.requests
	t.cycles += cycles
	t.waited += wait
	t.unpredicted += unpredicted
	if sampler.isFamiliar(p) {
		t.familiarUnpredicted += unpredicted
	}
	if !sampler.isFresh(p) {
		t.newCycles += cycles
	}

	if p.countWindow != sampler.window { // this is the pattern's first segment in the window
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
		continues := sampler.settled && sampler.isFresh(p)
		s.owed += p.adopt(sampler.epoch, continues)
	}
}
