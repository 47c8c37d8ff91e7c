package cellmodel

import (
	"iter"
	"math"
)

// Repeat counts from 0 to n-1 through steps that are all alike, such as equal
// tiles or rows. A round is period steps: the pattern of buffers and tags must
// recur from one round to the next.
//
// In fast mode, once every running thread is in a Repeat and its rounds take a
// steady time, the count jumps ahead by whole rounds and the time that they
// would take is added. The first rounds and the last are always run. So the
// body must work from its index, not from state that each step advances.
// Repeats may be nested, on an SPE or around a PPE's offloads.
func (t *thread) Repeat(n, period int) iter.Seq[int] {
	return func(yield func(int) bool) {
		c, period, depth := t.chip, max(period, 1), t.outer+len(t.loops)
		l := &loop{thread: t, rounds: n / period}
		t.loops = append(t.loops, l)
		c.disturb(depth)
		defer func() {
			t.loops = t.loops[:len(t.loops)-1]
			c.disturb(depth)
		}()
		for i := 0; i < n; i++ {
			if i%period == 0 {
				t.Sync()
				if c.Mode == Fast && !c.Timeline.Recording() {
					i = c.nextRound(l, depth, i/period) * period
				}
			}
			if !yield(i) {
				return
			}
		}
	}
}

// A loop is one thread's Repeat.
type loop struct {
	*thread
	rounds int
	skip   int // rounds that are accounted for, to be left out at the next chance
	epoch  int // of the window that its marks belong to
	// The window's earlier half runs from first to middle, and its later
	// half from there to last.
	first, middle, last mark
}

// A mark is a thread's state at the start of a round.
type mark struct {
	round int
	time  int64
	stats []Stats
}

func (m *mark) set(round int, time int64, stats []*Stats) {
	m.round, m.time, m.stats = round, time, m.stats[:0]
	for _, s := range stats {
		m.stats = append(m.stats, s.clone())
	}
}

func (m *mark) copy(from *mark) {
	m.round, m.time, m.stats = from.round, from.time, append(m.stats[:0], from.stats...)
}

// pace is the cycles a round between two marks.
func pace(from, to *mark) float64 { return float64(to.time-from.time) / float64(to.round-from.round) }

// A window measures the Repeats at one depth, over a stretch in which nothing
// else happens.
type window struct {
	epoch  int
	scale  int  // of the least length of each half
	halved bool // the earlier half is complete
}

const (
	leastRounds = 2      // in half a window
	leastCycles = 10_000 // likewise
	// The halves must agree this well on the rate of all threads together,
	// and on that of each.
	steadyTotal, steadyEach = 0.003, 0.03
	// A thread skips whole rounds, which may differ this much from the time skipped.
	mismatch = 0.004
)

// disturb starts the windows from a depth on afresh.
func (c *Chip) disturb(depth int) {
	for len(c.windows) <= depth {
		c.windows = append(c.windows, window{epoch: 1, scale: 1})
	}
	for i := range c.windows[depth:] {
		w := &c.windows[depth+i]
		*w = window{epoch: w.epoch + 1, scale: 1}
	}
}

// nextRound is called as a round is about to start, and returns the one that should.
func (c *Chip) nextRound(l *loop, depth, round int) int {
	round, l.skip = round+l.skip, 0
	w := &c.windows[depth]
	l.last.set(round, l.Now(), l.tallies())
	switch {
	case l.epoch != w.epoch && l.epoch != -w.epoch:
		l.epoch = -w.epoch // a round to warm up
	case l.epoch != w.epoch:
		l.epoch = w.epoch
		l.middle.copy(&l.last)
	default:
		c.closeWindow(w, depth)
	}
	return round
}

// closeWindow extrapolates if the later half of the window is complete and
// agrees with the earlier. If they differ, it tries again with a longer half.
func (c *Chip) closeWindow(w *window, depth int) {
	var buffer [32]*loop
	loops := buffer[:0]
	for _, t := range c.threads {
		i := depth - t.outer
		if i < 0 || i >= len(t.loops) {
			if i < 0 || c.events.IsSet(t.timer) || t.waitsFor == "" {
				return // it is busy with something else
			}
			continue
		}
		l := t.loops[i]
		if l.epoch != w.epoch || l.last.round-l.middle.round < w.scale*leastRounds || l.last.time-l.middle.time < int64(w.scale)*leastCycles {
			return
		}
		loops = append(loops, l)
	}
	if w.halved {
		if steady(loops) && c.extrapolate(loops) {
			c.disturb(depth)
			return
		}
		w.scale *= 2
	}
	for _, l := range loops {
		l.first.copy(&l.middle)
		l.middle.copy(&l.last)
	}
	w.halved = true
}

func steady(loops []*loop) bool {
	var earlier, later float64
	for _, l := range loops {
		a, b := 1/pace(&l.first, &l.middle), 1/pace(&l.middle, &l.last)
		if math.Abs(a-b) > steadyEach*b {
			return false
		}
		earlier, later = earlier+a, later+b
	}
	return math.Abs(earlier-later) <= steadyTotal*later
}

// extrapolate skips the longest time that is a whole number of rounds for every
// thread, so that they go on contending as before. Threads that are in contact
// with each other skip the same number.
func (c *Chip) extrapolate(loops []*loop) bool {
	const kept = 2 // the round that is running, and the last
	paces, coupled, mean := make([]float64, len(loops)), false, 0.0
	for i, l := range loops {
		paces[i] = pace(&l.first, &l.last)
		coupled, mean = coupled || l.contact >= l.first.time, mean+paces[i]/float64(len(loops))
	}
	time, step := math.Inf(1), 0.0
	for i, l := range loops {
		if coupled {
			if math.Abs(paces[i]-mean) > steadyEach*mean {
				return false
			}
			paces[i] = mean
		}
		if left := float64(l.rounds-l.last.round-kept) * paces[i]; left < time {
			time, step = left, paces[i]
		}
	}
	fits := func() bool {
		for _, p := range paces {
			if math.Abs(math.Remainder(time, p)) > mismatch*time {
				return false
			}
		}
		return true
	}
	for time > step/2 && !fits() {
		time -= step
	}
	if time <= step/2 {
		return false
	}

	cycles := int64(math.Round(time))
	c.skipped += cycles
	for _, t := range c.threads {
		t.now -= cycles // one that is blocked has waited that much longer
	}
	for i, l := range loops {
		l.now += cycles
		l.skip = int(math.Round(time / paces[i]))
		for j, total := range l.tallies() {
			change := l.last.stats[j].clone()
			change.add(&l.first.stats[j], -1, -1)
			total.add(&change, float64(cycles)/float64(l.last.time-l.first.time), float64(l.skip)/float64(l.last.round-l.first.round))
		}
	}
	return true
}
