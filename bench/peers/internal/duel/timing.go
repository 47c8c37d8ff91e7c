package duel

import (
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A timing says how to time the sides of one case.
type timing struct {
	rounds    int
	turn      time.Duration
	linger    time.Duration // to wait before each of our turns
	oneThread bool          // so time that the process spends off its core can be left out
}

// measure returns each side's samples in nanoseconds per call, fastest first.
func (t timing) measure(p Pair) (ours, theirs []float64, err error) {
	if p.Close != nil {
		defer p.Close()
	}
	if p.Reset != nil {
		p.Reset()
	}
	p.Ours(1)
	p.Theirs(1)
	if err := p.Check(); err != nil {
		return nil, nil, err
	}
	runtime.GC()
	for range t.rounds {
		time.Sleep(t.linger)
		ours = append(ours, t.takeTurn(p.Ours, p.Reset)...)
		theirs = append(theirs, t.takeTurn(p.Theirs, p.Reset)...)
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	return ours, theirs, nil
}

// takeTurn samples one side. Short calls are timed in batches, unless each needs a reset.
func (t timing) takeTurn(call func(calls int), reset func()) (samples []float64) {
	const shortestBatch = 100 * time.Microsecond
	calls := 1
	took := t.turn // of the latest batch; until there is one, expect it to be long
	begin := time.Now()
	for len(samples) < 2 || time.Since(begin) < t.turn {
		if reset != nil {
			reset()
		}
		// Short batches are seldom interrupted, and a system call would disturb them.
		if t.oneThread && took > 4*shortestBatch {
			before := processorTime()
			took = elapsed(call, calls)
			took = min(took, processorTime()-before)
		} else {
			took = elapsed(call, calls)
		}
		if took < shortestBatch && reset == nil {
			calls *= 2
		} else {
			samples = append(samples, float64(took)/float64(calls))
		}
	}
	return samples
}

func elapsed(call func(calls int), calls int) time.Duration {
	start := time.Now()
	call(calls)
	return time.Since(start)
}

// processorTime is how long the process's threads have run, in all.
func processorTime() time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t); err != nil {
		panic(err)
	}
	return time.Duration(t.Nano())
}

// Fastest tries each of a peer's ways to do a job, and returns the quickest.
func Fastest(ways ...func(calls int)) func(calls int) {
	trial := timing{turn: 30 * time.Millisecond}
	times := make([]float64, len(ways))
	for i, way := range ways {
		times[i] = slices.Min(trial.takeTurn(way, nil))
	}
	return ways[slices.Index(times, slices.Min(times))]
}
