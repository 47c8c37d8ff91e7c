package fast

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/sampling"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// The package's documentation defines round, streak, pace, drift and offload. That of package sampling defines window,
// epoch and leap.

// A lap is some consecutive rounds that are run and timed together.
type lap struct {
	rounds         int   // counts the rounds so far
	start          int64 // the thread's time at the start of the lap
	windows, epoch int   // the sampler's Windows and Epoch at the start of the lap
	// cycles is the length of a complete lap. In a loop of offloads, it is updated after each round.
	cycles int64
	// spread holds the mean and variance of the rounds' lengths. It is used only in a loop of offloads.
	spread spread

	talliesAtStart []trace.Stats // a copy of the thread's tallies; nil once the lap is complete
	tallies        []trace.Stats // how much the thread's tallies grew during the lap; nil until it is complete
}

// pace returns the cycles per round of a complete lap.
func (p *lap) pace() float64 { return float64(p.cycles) / float64(p.rounds) }

// hasLatestLap reports whether a lap has been completed since the laps were last forgotten.
func (l *Loop) hasLatestLap() bool { return l.latest.rounds > 0 }

// knowsPace reports whether the laps give a pace that can be used. No round is left out before they do.
func (l *Loop) knowsPace() bool { return !math.IsNaN(l.drift) }

// forgetLaps discards both laps, withdraws any forecast that was computed from them, and starts a new lap.
func (l *Loop) forgetLaps() {
	if l.thread.onSPE() && l.hasLatestLap() {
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
		start:          l.thread.Now,
		talliesAtStart: l.current.talliesAtStart[:0],
		windows:        sampler.Windows(),
		epoch:          sampler.Epoch(),
	}
	for _, s := range l.thread.tallies {
		l.current.talliesAtStart = append(l.current.talliesAtStart, s.Clone())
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
	knowsMean := current.rounds >= l.leastRounds() && current.spread.isPrecise()
	if knowsMean && l.thread.sampler.WorthSkipping() {
		l.endLap()
		l.drift = 0 // with no trend, a second lap is not needed to confirm the pace
	}
}

// sampleOnBus ends the current lap of an SPE that shares the bus, if the lap has seen enough of the other SPEs'
// traffic, and then gives the sampler a new forecast. If a disturbance or a leap has spoilt the lap, it starts another.
func (l *Loop) sampleOnBus(toCome int) {
	sampler := l.thread.sampler
	requests := int64(l.current.rounds) * l.work.requests
	spansWindow := l.current.windows != sampler.Windows()
	switch {
	case l.work.commands < longRound:
		// Such rounds are never left out, so their lap need not end.
	case l.current.epoch != sampler.Epoch():
		l.forgetLaps()
	case l.current.start < sampler.LeapEnd(): // the lap's waits were only estimated
		l.startLap()
	case spansWindow && requests >= sampling.ShortestLap:
		l.endLap()
		if l.knowsPace() {
			l.thread.stream.SetForecast(l.forecast(toCome))
		}
	}
}

// forecast returns what the laps predict for an SPE's rounds to come.
func (l *Loop) forecast(toCome int) sampling.Forecast {
	pace := l.latest.pace()
	untilLastRound := int64(float64(toCome-1) * pace)
	return sampling.Forecast{
		Until:   l.thread.Now + untilLastRound,
		Streak:  l.streak,
		Drift:   l.drift,
		Pace:    pace,
		Waiting: l.latest.tallies[ownTally].Cycles.Share(trace.DMAWait),
	}
}

// endLap makes the current lap the latest, and starts another.
func (l *Loop) endLap() {
	done := l.current
	done.cycles = l.thread.Now - done.start
	done.talliesAtStart = nil
	done.tallies = l.latest.tallies[:0] // reuses the memory of the lap that done replaces
	for i, total := range l.thread.tallies {
		growth := total.Clone()
		growth.Add(&l.current.talliesAtStart[i], -1) // subtracts
		done.tallies = append(done.tallies, growth)
	}
	if l.hasLatestLap() {
		l.drift = done.pace()/l.latest.pace() - 1
		if l.sharesTheBus() {
			// The rounds that were left out between the laps were charged the earlier pace. Correct that to the mean
			// of the two.
			owedPerRound := (done.pace() - l.latest.pace()) / 2
			l.thread.stream.Owe(float64(l.between) * owedPerRound)
		}
	}
	l.between = 0
	l.latest = done
	l.startLap()
}
