package fast

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/sampling"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Loop is a loop whose rounds are promised to be alike, so that some can be left out.
type Loop struct {
	thread  *Thread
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

// NewLoop returns a loop of the thread, which has yet to start.
func (t *Thread) NewLoop() *Loop { return &Loop{thread: t} }

// A lap is some consecutive rounds.
type lap struct {
	rounds int
	// start is the thread's time as it began, and windows and epoch the sampler's counts.
	start          int64
	windows, epoch int
	// cycles is its length: once it is complete, or so far in a loop of offloads.
	cycles int64
	spread spread // of its rounds, in a loop of offloads
	// Until it is complete, tallies are the thread's as it began. Afterwards, they are what it added to them.
	tallies []trace.Stats
}

// pace is the cycles per round of a complete lap.
func (l *lap) pace() float64 { return float64(l.cycles) / float64(l.rounds) }

// workDone counts what a thread, and the SPEs that it has joined, have done. Waits
// are left out.
type workDone struct {
	busy, instructions, commands, requests, interactions int64
}

func (t *Thread) workDone() workDone {
	w := workDone{interactions: t.interactions}
	for _, s := range t.tallies {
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

// NextRound is called between rounds, and returns how many of those to come are left out.
func (l *Loop) NextRound(toCome int) int {
	if l.thread.Chip.Timeline.Recording() {
		return 0
	}
	l.thread.CheckTurn()
	hasIssued := l.thread.Stats.Commands > l.before.commands
	if l.thread.isPaused() && hasIssued { // the thread's clock lacks its waits, so the round cannot be timed
		l.started = false
		l.before.commands = l.thread.Stats.Commands
		return 0
	}
	l.thread.unpause()
	round := l.thread.workDone().since(l.before)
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
	if !l.onSPE() {
		hasRoundsToSpare := toCome > 2*l.leastRounds() // for a lap, and for the loop's end
		l.thread.sampler.Magnified = hasRoundsToSpare && l.leftOut == 0
	}
	l.before = l.thread.workDone()
	return l.leftOut
}

// checkPromise fails the run if a round that ends a streak differs from rounds
// that were just left out. Alignment alone may change its bus requests.
func (l *Loop) checkPromise(round workDone) {
	if l.leftOut > 0 && (round.busy != l.work.busy || round.commands != l.work.commands) {
		l.thread.Fail(fmt.Errorf("the rounds of this Repeat are not alike: "+
			"one computes for %d cycles with %d DMA commands, and a later one for %d with %d; use a plain loop",
			l.work.busy, l.work.commands, round.busy, round.commands))
	}
}

func (l *Loop) restartStreak() {
	l.streak = 0
	l.forgetLaps()
}

func (l *Loop) forgetLaps() {
	if l.onSPE() && l.latest.rounds > 0 {
		l.thread.stream.Foresee(sampling.Forecast{})
	}
	l.latest.rounds = 0
	l.miss = math.NaN()
	l.startLap()
}

func (l *Loop) startLap() {
	sampler := l.thread.sampler
	l.current = lap{
		start:   l.thread.Now,
		tallies: l.current.tallies[:0],
		windows: sampler.Windows(),
		epoch:   sampler.Epoch(),
	}
	for _, s := range l.thread.tallies {
		l.current.tallies = append(l.current.tallies, s.Clone())
	}
}

// longRound is the DMA commands in a round that fills and drains its queues many
// times over. An SPE never leaves out shorter ones: they are cheap to fast-forward
// through, and SPEs that keep in step over them would land out of step.
const longRound = 256

func (l *Loop) onSPE() bool { return l.thread.stream != nil }

// sharesTheBus reports whether the pace of the rounds depends on other SPEs.
func (l *Loop) sharesTheBus() bool { return l.onSPE() && l.work.commands > 0 }

// repeatsOffloads reports whether the rounds are the PPE's, and have SPEs move data.
func (l *Loop) repeatsOffloads() bool { return !l.onSPE() && l.work.commands > 0 }

// sampleOffloads times one more such round. Each starts on an idle chip, so their pace does not drift. But it can vary
// by several percent with how the transfers happen to fall, so the lap goes on until its mean is known.
func (l *Loop) sampleOffloads() {
	lap := &l.current
	elapsed := l.thread.Now - lap.start
	lap.spread.add(elapsed - lap.cycles)
	lap.cycles = elapsed
	if lap.rounds >= l.leastRounds() && lap.spread.isPrecise() && l.thread.sampler.WorthSkipping() {
		l.endLap()
		l.miss = 0 // it needs no other lap to agree with
	}
}

// extendStreak counts one more round of the streak. If that completes a lap, it gives the sampler a new forecast.
func (l *Loop) extendStreak(toCome int) {
	l.streak++
	l.current.rounds++
	if l.repeatsOffloads() {
		l.sampleOffloads()
		return
	}
	if l.sharesTheBus() && !l.checkLapOnBus() {
		return
	}
	if l.current.rounds < l.leastRounds() {
		return
	}
	l.endLap()
	if l.sharesTheBus() && !math.IsNaN(l.miss) {
		pace := l.latest.pace()
		l.thread.stream.Foresee(sampling.Forecast{
			Until:   l.thread.Now + int64(float64(toCome-1)*pace),
			Streak:  l.streak,
			Miss:    l.miss,
			Pace:    pace,
			Waiting: l.latest.tallies[0].Cycles.Share(trace.DMAWait),
		})
	}
}

// checkLapOnBus reports whether the current lap of an SPE has seen enough of the other SPEs' traffic to end. If it
// never can, it is started afresh.
func (l *Loop) checkLapOnBus() bool {
	sampler := l.thread.sampler
	switch {
	case l.work.commands < longRound:
		return false
	case l.current.epoch != sampler.Epoch():
		l.forgetLaps()
		return false
	case l.current.start < sampler.LeapEnd(): // its waits were only estimated
		l.startLap()
		return false
	}
	requests := int64(l.current.rounds) * l.work.requests
	spansWindow := l.current.windows != sampler.Windows()
	return spansWindow && requests >= sampling.ShortestLap
}

// endLap makes the current lap the latest, and starts another.
func (l *Loop) endLap() {
	done := l.current
	done.cycles = l.thread.Now - done.start
	for i, total := range l.thread.tallies {
		change := total.Clone()
		change.Add(&done.tallies[i], -1)
		done.tallies[i] = change
	}
	if l.latest.rounds > 0 {
		l.miss = done.pace()/l.latest.pace() - 1
	}
	if l.latest.rounds > 0 && l.sharesTheBus() {
		// The rounds that were left out between the laps are given the mean of their paces.
		owedPerRound := (done.pace() - l.latest.pace()) / 2
		l.thread.stream.Owe(float64(l.between) * owedPerRound)
	}
	l.between = 0
	l.current, l.latest = l.latest, done // the older lap's memory is used again
	l.startLap()
}

// leastRounds is the least number of rounds in a lap, and the number that is always run at
// the end of a loop.
func (l *Loop) leastRounds() int {
	const ofShortRounds = 32
	if l.work.commands >= longRound {
		return 1
	}
	return ofShortRounds
}

// roundsToLeaveOut returns how many of the rounds to come can be timed by the latest lap, and need not run.
func (l *Loop) roundsToLeaveOut(toCome int) int {
	const (
		growth    = 16    // of a streak of cheap rounds, before it is checked again
		agreement = 0.002 // of two laps
	)
	spare := toCome - l.leastRounds()
	sampler := l.thread.sampler
	switch {
	case math.IsNaN(l.miss) || spare <= 0:
		return 0
	case l.onSPE() && l.work.interactions > 0:
		return 0
	case l.sharesTheBus():
		if l.latest.epoch != sampler.Epoch() || ppeIsBusy(l.thread.Chip) {
			return 0
		}
		leapEnd := sampler.Leap(l.thread.Now)
		cycles := float64(leapEnd - l.thread.Now + 1)
		return min(spare, max(int(cycles/l.latest.pace()), 0))
	case l.current.rounds > 0 || math.Abs(l.miss) > agreement:
		return 0
	case !l.onSPE() && len(l.thread.Chip.Threads()) > 1:
		return 0
	case l.repeatsOffloads():
		return spare - 1 // one more is run, to check the promise
	}
	return min(spare, growth*l.streak)
}

// ppeIsBusy reports whether a PPE thread may yet act without hearing from an SPE.
func ppeIsBusy(c *hardware.Chip) bool {
	for _, t := range c.Threads() {
		if t.Kind == trace.PPE && t.IsScheduled() {
			return true
		}
	}
	return false
}

// leaveOut adds rounds like those of the latest lap to the thread's time and tallies.
func (l *Loop) leaveOut() {
	scale := float64(l.leftOut) / float64(l.latest.rounds)
	cycles := int64(math.Round(scale * float64(l.latest.cycles)))
	waited := l.thread.Stats.Cycles[trace.DMAWait]
	for i, total := range l.thread.tallies {
		total.Add(&l.latest.tallies[i], scale)
	}
	l.thread.Now += cycles
	l.streak += l.leftOut
	l.between += l.leftOut
	l.thread.Chip.Instructions += int64(l.leftOut) * l.work.instructions
	if l.onSPE() {
		l.thread.stream.Shift(cycles, l.thread.Stats.Cycles[trace.DMAWait]-waited)
	}
	l.startLap()
}
