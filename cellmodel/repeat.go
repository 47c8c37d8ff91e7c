package cellmodel

import (
	"fmt"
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
// body must work from its index, not from state that each step advances, and
// must not break or return.
// Repeats may be nested, on an SPE or around a PPE's offloads.
func (t *thread) Repeat(n, period int) iter.Seq[int] {
	return func(yield func(int) bool) {
		c, period, depth := t.chip, max(period, 1), t.outer+len(t.loops)
		l := &loop{thread: t, rounds: n / period, origin: t.marked}
		if len(t.loops) > 0 {
			l.origin = max(l.origin, t.loops[len(t.loops)-1].last.time)
		}
		t.loops = append(t.loops, l)
		c.disturb(depth)
		defer func() {
			t.loops = t.loops[:len(t.loops)-1]
			c.disturb(depth)
		}()
		for i := 0; i < n; i++ {
			if i%period == 0 {
				t.Sync()
				if c.Mode == Fast && !c.Timeline.Recording() && c.Profile == nil {
					i = c.nextRound(l, depth, i/period) * period
				}
			}
			if !yield(i) {
				t.Fail(fmt.Errorf("it leaves a Repeat at step %d of %d, which fast mode cannot foresee; use a plain loop, or the true count", i, n))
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
	// The loop's errors are weighed against the time from origin to its end.
	// That is its thread's timed region, or one round of the Repeat around it.
	origin int64
	excess float64 // rounds left out so far, less the share that the skipped time holds
	// The window's earlier half runs from first to middle, and its later
	// half from there to last.
	first, middle, last mark
}

// A mark is a thread's state at the start of a round.
type mark struct {
	round int
	time  int64
	stats []Stats
	// squares adds up the squares of the rounds' lengths, since the window began.
	squares float64
}

func (m *mark) set(round int, time int64, stats []*Stats) {
	m.squares += float64(time-m.time) * float64(time-m.time)
	m.round, m.time, m.stats = round, time, m.stats[:0]
	for _, s := range stats {
		m.stats = append(m.stats, s.clone())
	}
}

func (m *mark) copy(from *mark) {
	m.round, m.time, m.squares, m.stats = from.round, from.time, from.squares, append(m.stats[:0], from.stats...)
}

// pace is the cycles a round between two marks.
func pace(from, to *mark) float64 { return float64(to.time-from.time) / float64(to.round-from.round) }

// jitter is the standard deviation of the rounds' lengths between two marks.
func jitter(from, to *mark) float64 {
	mean := pace(from, to)
	return math.Sqrt(max((to.squares-from.squares)/float64(to.round-from.round)-mean*mean, 0))
}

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
	// and on that of each. The errors of separate skips add in quadrature, so
	// one that is a small part of the whole has some slack.
	steadyTotal, steadyEach, mostSlack = 0.003, 0.03, 10
	// A thread skips whole rounds, which may differ from the time skipped by
	// this much of the whole.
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
		l.epoch, l.last.squares = w.epoch, 0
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
		if c.extrapolate(loops) {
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

func steady(loops []*loop, slack float64) bool {
	var earlier, later float64
	for _, l := range loops {
		a, b := 1/pace(&l.first, &l.middle), 1/pace(&l.middle, &l.last)
		if math.Abs(a-b) > slack*steadyEach*b {
			return false
		}
		earlier, later = earlier+a, later+b
	}
	return math.Abs(earlier-later) <= slack*steadyTotal*later
}

// reach is the longest time that a window can speak for. Free threads whose
// rounds are uneven, or that keep the memory busy, fall in and out of step with
// each other, slowly and most of all soon after their start. So their pace is
// measured again in several places.
func (c *Chip) reach(loops []*loop, whole float64) float64 {
	const (
		samples               = 64 // each is one thread in one window
		perWindow, perElapsed = 16, 4
		busy                  = 0.7 // of one memory's peak
	)
	gbs := 0.0
	for _, l := range loops {
		gbs += float64(l.last.stats[0].MemoryBytes-l.first.stats[0].MemoryBytes) / float64(l.last.time-l.first.time) * c.Machine.ClockGHz
	}
	l := loops[0]
	if jitter(&l.first, &l.last) <= steadyTotal*pace(&l.first, &l.last) && gbs < busy*c.Machine.Memory.PeakGBs {
		return whole
	}
	return max(whole*float64(len(loops))/samples, float64(min(perWindow*(l.last.time-l.first.time), perElapsed*(l.last.time-l.origin))))
}

// extrapolate skips, if the rounds are steady, the longest time that is nearly a
// whole number of them for every thread, so that they go on contending as
// before. Threads that are in contact with each other skip the same number.
func (c *Chip) extrapolate(loops []*loop) bool {
	const kept = 2 // the round that is running, and the last
	paces, coupled, mean := make([]float64, len(loops)), false, 0.0
	for i, l := range loops {
		paces[i] = pace(&l.first, &l.last)
		coupled, mean = coupled || l.contact >= l.first.time, mean+paces[i]/float64(len(loops))
	}
	time, step, whole := math.Inf(1), 0.0, 0.0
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
		whole = max(whole, float64(l.last.time-l.origin)+float64(l.rounds-l.last.round)*paces[i])
	}
	if most := c.reach(loops, whole); !coupled && len(loops) > 1 && time > 1.5*most {
		time = math.Ceil(most/step) * step
	}
	if time <= step/2 || !steady(loops, min(math.Sqrt(whole/time), mostSlack)) {
		return false
	}
	due := func(i int) float64 { return time/paces[i] - loops[i].excess }
	rounds := func(i int) int { return max(min(int(math.Round(due(i))), loops[i].rounds-loops[i].last.round-kept), 0) }
	fits := func() bool {
		for i, p := range paces {
			if math.Abs(float64(rounds(i))-due(i))*p > mismatch*whole {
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
		l.skip = rounds(i)
		l.excess = float64(l.skip) - due(i)
		for j, total := range l.tallies() {
			change := l.last.stats[j].clone()
			change.add(&l.first.stats[j], -1, -1)
			total.add(&change, float64(cycles)/float64(l.last.time-l.first.time), float64(l.skip)/float64(l.last.round-l.first.round))
		}
	}
	return true
}
