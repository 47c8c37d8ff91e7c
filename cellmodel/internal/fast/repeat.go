package fast

import (
	"errors"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// The thresholds in this file are choices. Each trades the host's time against fast mode's error, which `make verify`
// holds to 1%.

// A Loop is a loop whose rounds are promised to be alike, so that some can be left out. The package's
// documentation defines round, streak, lap, pace and drift, and says when rounds are left out.
type Loop struct {
	thread  *Thread
	isTimed bool     // there is a latest round, and it began outside any pause
	before  workDone // the thread's counts at the start of the latest round
	leftOut int      // the rounds that were left out just before that round

	work   workDone // the work that each round of the streak does
	streak int      // the streak's length in rounds, including any that were left out

	// The current lap is under way. The latest is complete, unless it has no rounds.
	current, latest lap
	between         int     // the rounds that were left out between the two laps
	drift           float64 // NaN until the laps give a pace; see knowsPace
}

// NewLoop returns the state for a loop that the thread is about to start.
func (t *Thread) NewLoop() *Loop { return &Loop{thread: t} }

// NextRound is called before each round that is run, with the number of rounds to come. It returns how many of those
// the caller must leave out, and has already charged the thread for them.
func (l *Loop) NextRound(toCome int) int {
	if l.thread.Chip.Timeline.Recording() { // a timeline shows every round
		return 0
	}
	l.thread.CheckTurn()
	hasIssued := l.thread.Stats.Commands > l.before.commands
	if l.thread.isPaused() && hasIssued { // the clock does not yet include the waits, so the round cannot be timed
		l.isTimed = false
		l.before.commands = l.thread.Stats.Commands
		return 0
	}
	l.thread.unpause()
	l.endRound(toCome)
	l.leftOut = l.roundsToLeaveOut(toCome)
	if l.leftOut > 0 {
		l.leaveOut()
	}
	if !l.thread.onSPE() {
		// The next round's time may later stand for rounds that are left out, which would multiply any error in it.
		mustRun := 2 * l.leastRounds() // one lap, and the loop's last rounds
		l.thread.sampler.Magnified = l.leftOut == 0 && toCome > mustRun
	}
	l.before = l.thread.workDone()
	l.isTimed = true
	return l.leftOut
}

// endRound adds the round that has just run to the streak, or else restarts the streak.
func (l *Loop) endRound(toCome int) {
	round := l.thread.workDone().since(l.before)
	switch {
	case !l.isTimed:
		l.restartStreak()
	case l.streak == 0 || round == l.work:
		l.work = round
		l.extendStreak(toCome)
	default:
		l.checkPromise(round)
		l.restartStreak()
	}
}

// checkPromise fails the run if a round that ends a streak differs in its busy cycles or its DMA commands from rounds
// that were just left out. Bus requests are not compared, since alignment alone may change their number.
func (l *Loop) checkPromise(round workDone) {
	differs := round.busy != l.work.busy || round.commands != l.work.commands
	if differs && l.leftOut > 0 {
		l.thread.Fail(fmt.Errorf("the rounds of this Repeat are not alike: "+
			"one computes for %d cycles with %d DMA commands, and a later one for %d with %d; use a plain loop",
			l.work.busy, l.work.commands, round.busy, round.commands))
	}
}

func (l *Loop) restartStreak() {
	l.streak = 0
	l.forgetLaps()
}

// longRound is the least number of DMA commands in a long round, which fills and drains the MFC's queue many times. An
// SPE never leaves out shorter rounds that have DMA. They are cheap to fast-forward through, and leaving them out would
// put SPEs out of step with each other.
const longRound = 256

// sharesTheBus reports whether the pace of the rounds depends on other SPEs.
func (l *Loop) sharesTheBus() bool { return l.thread.onSPE() && l.work.commands > 0 }

// repeatsOffloads reports whether the rounds are the PPE's, and have SPEs move data.
func (l *Loop) repeatsOffloads() bool { return !l.thread.onSPE() && l.work.commands > 0 }

// extendStreak counts one more round of the streak, and ends the current lap if that is now long enough.
func (l *Loop) extendStreak(toCome int) {
	l.streak++
	l.current.rounds++
	switch {
	case l.repeatsOffloads():
		l.sampleOffloads()
	case l.sharesTheBus():
		l.sampleOnBus(toCome)
	case l.current.rounds >= l.leastRounds():
		l.endLap()
	}
}

// leastRounds returns the least number of rounds in a lap, which is also the number that is always run at the end of a
// loop.
func (l *Loop) leastRounds() int {
	const (
		ofLongRounds  = 1
		ofShortRounds = 32 // includes rounds with no DMA
	)
	if l.work.commands >= longRound {
		return ofLongRounds
	}
	return ofShortRounds
}

// roundsToLeaveOut returns how many of the rounds to come can be timed by the latest lap, and need not run.
func (l *Loop) roundsToLeaveOut(toCome int) int {
	const (
		growth    = 16    // without DMA, the rounds left out at once are at most this many times the streak
		mostDrift = 0.002 // two laps agree if their paces differ by no more than this share
	)
	spare := toCome - l.leastRounds()
	switch {
	case !l.knowsPace() || spare <= 0:
		return 0
	case l.thread.onSPE() && l.work.interactions > 0: // other threads need the messages
		return 0
	case l.sharesTheBus():
		return min(spare, l.roundsInLeap())
	case l.current.rounds > 0 || math.Abs(l.drift) > mostDrift: // a lap must just have ended, at a steady pace
		return 0
	case !l.thread.onSPE() && len(l.thread.Chip.Threads()) > 1: // the PPE's rounds may depend on the other threads
		return 0
	case l.repeatsOffloads():
		return spare - 1 // a round that ends the loop cannot be checked against the promise, so one more is run
	}
	return min(spare, growth*l.streak)
}

// roundsInLeap asks the sampler for a leap, and returns how many whole rounds of an SPE fit in what is left of it.
func (l *Loop) roundsInLeap() int {
	sampler := l.thread.sampler
	if l.latest.epoch != sampler.Epoch() || ppeIsBusy(l.thread.Chip) {
		return 0
	}
	leapEnd := sampler.Leap(l.thread.Now)
	cyclesLeft := float64(leapEnd - l.thread.Now + 1) // includes leapEnd itself; negative if the leap is long over
	return max(int(cyclesLeft/l.latest.pace()), 0)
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

// checkLength fails the run if adding the given cycles could overflow its int64 counts.
func (l *Loop) checkLength(cycles float64) {
	// The limit is on the cycles of all the threads together. It is half of what an int64 holds, because the count of
	// instructions may grow by two in each cycle.
	const mostCycles = 1 << 62
	t := l.thread
	threads := max(len(t.Chip.Threads()), len(t.tallies)) // the PPE's tallies also cover the SPEs that have ended
	end := float64(t.Now) + cycles
	if end*float64(threads) > mostCycles {
		t.Fail(errors.New("the run would take more cycles than can be counted; use smaller sizes"))
	}
}

// leaveOut adds l.leftOut rounds like those of the latest lap to the thread's time and tallies.
func (l *Loop) leaveOut() {
	scale := float64(l.leftOut) / float64(l.latest.rounds)
	length := math.Round(scale * float64(l.latest.cycles))
	l.checkLength(length)
	cycles := int64(length)
	waitedBefore := l.thread.dmaWait()
	for i, total := range l.thread.tallies {
		total.Add(&l.latest.tallies[i], scale)
	}
	l.thread.Now += cycles
	l.streak += l.leftOut
	l.between += l.leftOut
	rounds := int64(l.leftOut)
	l.thread.Chip.Instructions += rounds * l.work.instructions
	l.thread.sampler.CountSkipped(rounds*l.work.commands, rounds*l.work.requests)
	if l.thread.onSPE() {
		l.thread.stream.Shift(cycles, l.thread.dmaWait()-waitedBefore)
	}
	l.startLap()
}
