package cellmodel

import (
	"fmt"
	"iter"
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/sampling"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// Repeat counts from 0 to n-1, as a range over n does, and promises that the
// steps are alike: each round of period steps does the same work as the one
// before, but for the first and last few. No loop needs it to be timed rightly.
//
// It lets fast mode leave out rounds, once it has seen several that are the
// same, and multiply those. So the body must work from its index, and must not
// break or return. If a later round turns out to be different, the run fails.
func (t *thread) Repeat(n, period int) iter.Seq[int] {
	period = max(period, 1)
	return func(yield func(int) bool) {
		loop := repeat{thread: t}
		rounds := n / period
		for i := 0; i < n; i++ {
			if i%period == 0 && t.chip.sampler != nil && !t.chip.Timeline.Recording() {
				i += period * loop.nextRound(rounds-i/period)
			}
			if !yield(i) {
				t.Fail(fmt.Errorf("it leaves a Repeat at step %d of %d; use a plain loop, or the true count", i, n))
			}
		}
	}
}

// A repeat is the state of a Repeat in fast mode.
type repeat struct {
	*thread
	started bool
	before  workDone // at the start of the latest round
	leftOut int      // the rounds that were left out just before it

	// A streak is the latest rounds that each did the same work, including any
	// that were left out.
	work   workDone
	streak int

	// The rounds of a streak that are run are timed in laps: current is under
	// way, and latest is complete unless it has no rounds.
	current, latest lap
	between         int // the rounds that were left out between those two
	// miss is how much longer the rounds of the latest lap took than those of
	// the lap before, as a share. It is NaN if there was none.
	miss float64
}

// A lap is some consecutive rounds.
type lap struct {
	rounds int
	// start is the thread's time as it began, and windows and epoch the sampler's counts.
	start          int64
	windows, epoch int
	// cycles is its length, once it is complete. Until then, tallies are the
	// thread's as it began; afterwards, they are what it added to them.
	cycles  int64
	tallies []Stats
}

// pace is the cycles per round of a complete lap.
func (l *lap) pace() float64 { return float64(l.cycles) / float64(l.rounds) }

// workDone counts what a thread, and the SPEs that it has joined, have done. Waits
// are left out.
type workDone struct {
	busy, instructions, commands, requests, interactions int64
}

func (t *thread) workDone() workDone {
	w := workDone{interactions: t.interactions}
	for _, s := range t.tallies() {
		waits := s.Cycles[trace.DMAWait] + s.Cycles[trace.ChannelWait] + s.Cycles[trace.Idle]
		w.busy += s.Cycles.Total() - waits
		w.instructions += s.Instructions
		w.commands += s.Commands
		w.requests += s.Requests
	}
	return w
}

func (w workDone) since(before workDone) workDone {
	return workDone{
		busy:         w.busy - before.busy,
		instructions: w.instructions - before.instructions,
		commands:     w.commands - before.commands,
		requests:     w.requests - before.requests,
		interactions: w.interactions - before.interactions,
	}
}

// nextRound is called between rounds, and returns how many of those to come are left out.
func (l *repeat) nextRound(toCome int) int {
	l.checkTurn()
	round := l.workDone().since(l.before)
	switch {
	case !l.started:
		l.started = true
		l.restartStreak()
	case l.streak == 0 || round == l.work:
		l.work = round
		l.extendStreak(toCome)
	default:
		l.checkPromise(round)
		l.restartStreak()
	}
	l.leftOut = l.roundsToLeaveOut(toCome)
	if l.leftOut > 0 {
		l.leaveOut()
	}
	l.before = l.workDone()
	return l.leftOut
}

// checkPromise fails the run if a round that ends a streak casts doubt on rounds
// that were just left out. Alignment alone may change its bus requests.
func (l *repeat) checkPromise(round workDone) {
	if l.leftOut > 0 && (round.busy != l.work.busy || round.commands != l.work.commands) {
		l.Fail(fmt.Errorf("the rounds of this Repeat are not alike: one computes for %d cycles with %d DMA commands, "+
			"and a later one for %d with %d; use a plain loop", l.work.busy, l.work.commands, round.busy, round.commands))
	}
}

func (l *repeat) restartStreak() {
	l.streak = 0
	l.forgetLaps()
}

func (l *repeat) forgetLaps() {
	if l.spe != nil && l.latest.rounds > 0 {
		l.spe.stream.Foresee(sampling.Forecast{})
	}
	l.latest.rounds = 0
	l.miss = math.NaN()
	l.startLap()
}

func (l *repeat) startLap() {
	sampler := l.chip.sampler
	l.current = lap{start: l.now, tallies: l.current.tallies[:0], windows: sampler.Windows(), epoch: sampler.Epoch()}
	for _, s := range l.tallies() {
		l.current.tallies = append(l.current.tallies, s.clone())
	}
}

// longRound is the DMA commands in a round that fills and drains its queues many
// times over. An SPE never leaves out shorter ones: they are cheap to fast-forward
// through, and SPEs that keep in step over them would land out of step.
const longRound = 256

// sharesTheBus reports whether the pace of the rounds depends on other SPEs.
func (l *repeat) sharesTheBus() bool { return l.spe != nil && l.work.commands > 0 }

func (l *repeat) extendStreak(toCome int) {
	sampler := l.chip.sampler
	l.streak++
	l.current.rounds++
	if l.sharesTheBus() {
		if l.work.commands < longRound {
			return
		}
		if l.current.epoch != sampler.Epoch() {
			l.forgetLaps()
			return
		}
		if l.current.start < sampler.LeapEnd() { // its waits were only estimated
			l.startLap()
			return
		}
		if l.current.windows == sampler.Windows() || int64(l.current.rounds)*l.work.requests < sampling.ShortestLap {
			return
		}
	}
	if l.current.rounds < l.few() {
		return
	}
	l.endLap()
	if l.sharesTheBus() && !math.IsNaN(l.miss) {
		pace := l.latest.pace()
		l.spe.stream.Foresee(sampling.Forecast{
			Until:   l.now + int64(float64(toCome-1)*pace),
			Streak:  l.streak,
			Miss:    l.miss,
			Pace:    pace,
			Waiting: l.latest.tallies[0].Cycles.Share(trace.DMAWait),
		})
	}
}

func (l *repeat) endLap() {
	done := l.current
	done.cycles = l.now - done.start
	for i, total := range l.tallies() {
		change := total.clone()
		change.add(&done.tallies[i], -1)
		done.tallies[i] = change
	}
	if l.latest.rounds > 0 {
		l.miss = done.pace()/l.latest.pace() - 1
	}
	if l.latest.rounds > 0 && l.sharesTheBus() {
		// The rounds that were left out between the laps are given the mean of their paces.
		l.spe.stream.Owe(float64(l.between) * (done.pace() - l.latest.pace()) / 2)
	}
	l.between = 0
	l.current, l.latest = l.latest, done // the older lap's memory is used again
	l.startLap()
}

// few is the least number of rounds in a lap, and the number that is always run at
// the end of a loop.
func (l *repeat) few() int {
	if l.work.commands >= longRound {
		return 1
	}
	return 32
}

// roundsToLeaveOut weighs the streak.
func (l *repeat) roundsToLeaveOut(toCome int) int {
	const (
		growth    = 16    // of a streak of cheap rounds, before it is checked again
		agreement = 0.002 // of two laps of the PPE's offloads
	)
	spare := toCome - l.few()
	sampler := l.chip.sampler
	switch {
	case math.IsNaN(l.miss) || spare <= 0:
		return 0
	case l.spe != nil && l.work.interactions > 0:
		return 0
	case l.sharesTheBus():
		if l.latest.epoch != sampler.Epoch() || l.chip.ppeIsBusy() {
			return 0
		}
		cycles := float64(sampler.Leap(l.now) - l.now + 1)
		return min(spare, max(int(cycles/l.latest.pace()), 0))
	case l.current.rounds > 0 || math.Abs(l.miss) > agreement:
		return 0
	case l.spe == nil && len(l.chip.threads) > 1:
		return 0
	case l.work.commands == 0:
		return min(spare, growth*l.streak)
	case sampler.WorthSkipping():
		return spare - 1 // one more is run, to check the promise
	}
	return 0
}

// ppeIsBusy reports whether a PPE thread may yet act without hearing from an SPE.
func (c *Chip) ppeIsBusy() bool {
	for _, t := range c.threads {
		if t.spe == nil && c.events.IsSet(t.timer) {
			return true
		}
	}
	return false
}

// leaveOut adds rounds like those of the latest lap to the thread's time and tallies.
func (l *repeat) leaveOut() {
	scale := float64(l.leftOut) / float64(l.latest.rounds)
	cycles := int64(math.Round(scale * float64(l.latest.cycles)))
	waited := l.stats.Cycles[trace.DMAWait]
	for i, total := range l.tallies() {
		total.add(&l.latest.tallies[i], scale)
	}
	l.now += cycles
	l.streak += l.leftOut
	l.between += l.leftOut
	l.chip.instructions += int64(l.leftOut) * l.work.instructions
	if l.spe != nil {
		l.spe.stream.Shift(cycles, l.stats.Cycles[trace.DMAWait]-waited)
	}
	l.startLap()
}
