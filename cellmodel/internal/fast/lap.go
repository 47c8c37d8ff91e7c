package fast

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/sampling"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A lap is some consecutive rounds that are run and timed together.
type lap struct {
	rounds         int   // counts the rounds so far
	start          int64 // the thread's time at the start of the lap
	windows, epoch int   // the sampler's Windows and Epoch at the start of the lap
	// cycles is the length of a complete lap. In a loop of offloads, it is updated after each round.
	cycles int64
	// spread holds the mean and variance of the rounds' lengths. It is used only in a loop of offloads.
	spread spread
	// While the lap is under way, tallies is a copy of the thread's tallies at its start. Once the lap is complete,
	// tallies holds the amounts by which they grew during the lap.
	tallies []trace.Stats
}

// pace returns the cycles per round of a complete lap.
func (l *lap) pace() float64 { return float64(l.cycles) / float64(l.rounds) }

// forgetLaps discards both laps, withdraws any forecast that was computed from them, and starts a new lap.
func (l *Loop) forgetLaps() {
	if l.onSPE() && l.latest.rounds > 0 {
		l.thread.stream.SetForecast(sampling.Forecast{})
	}
	l.latest.rounds = 0
	l.drift = math.NaN()
	l.startLap()
}

// startLap replaces the current lap by an empty lap that starts now.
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

// sampleOffloads adds the offload that has just ended to the current lap. Each offload starts on an idle chip, so the
// pace has no trend. But the offloads' times vary by several percent with the order in which transfers contend for the
// bus, so the lap goes on until their mean is known.
func (l *Loop) sampleOffloads() {
	current := &l.current
	elapsed := l.thread.Now - current.start
	latestRound := elapsed - current.cycles
	current.spread.add(latestRound)
	current.cycles = elapsed
	if current.rounds >= l.leastRounds() && current.spread.isPrecise() && l.thread.sampler.WorthSkipping() {
		l.endLap()
		l.drift = 0 // with no trend, a second lap is not needed to confirm the pace
	}
}

// checkLapOnBus reports whether the current lap of an SPE has seen enough of the other SPEs' traffic to end. If a
// disturbance or a leap has spoilt the lap, a new lap is started.
func (l *Loop) checkLapOnBus() bool {
	sampler := l.thread.sampler
	switch {
	case l.work.commands < longRound: // such rounds are never left out, so their lap need not end
		return false
	case l.current.epoch != sampler.Epoch():
		l.forgetLaps()
		return false
	case l.current.start < sampler.LeapEnd(): // the lap's waits were only estimated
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
		change.Add(&done.tallies[i], -1) // subtracts the counts at the lap's start
		done.tallies[i] = change
	}
	if l.latest.rounds > 0 {
		l.drift = done.pace()/l.latest.pace() - 1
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
