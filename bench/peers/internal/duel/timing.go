package duel

import (
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A timing says how to time the sides of one case.
type timing struct {
	rounds    int           // the number of turns for each side
	turn      time.Duration // the length of a turn
	linger    time.Duration // the wait before each of our turns; see Peer.Linger
	oneThread bool          // the case uses one thread, so processor time can replace elapsed time
}

// samples are one side's times, in nanoseconds per call. Each is the mean over one batch of calls.
type samples []float64

func (s samples) fastest() float64 { return slices.Min(s) }

// median returns the middle time, or the slower of the middle two.
func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return sorted[len(sorted)/2]
}

// measure checks that the two sides of p agree, and then times them.
func (t timing) measure(p Pair) (ours, theirs samples, err error) {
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
	return ours, theirs, nil
}

// takeTurn runs one side for a turn, and returns its samples. It doubles the number of calls in a batch until the
// batch is long enough to time. If reset is not nil, it runs before every call, and each batch is a single call.
func (t timing) takeTurn(call func(calls int), reset func()) (times samples) {
	const (
		fewestSamples = 2                      // the first may find the caches full of the other side's data
		shortestBatch = 100 * time.Microsecond // long enough to hide the cost of reading the clock and of calling C
		// Doubling stops at under twice shortestBatch, so a batch of several calls seldom takes longer than longBatch.
		longBatch = 4 * shortestBatch
	)
	calls := 1
	expectLong := true // the latest batch was long, or there has been none
	begin := time.Now()
	for len(times) < fewestSamples || time.Since(begin) < t.turn {
		if reset != nil {
			reset()
		}
		// A short batch is seldom interrupted, and the system calls that read the processor time would disturb it.
		var took time.Duration
		if t.oneThread && expectLong {
			took = elapsedOnCore(call, calls)
		} else {
			took = elapsed(call, calls)
		}
		expectLong = took > longBatch
		if took < shortestBatch && reset == nil {
			calls *= 2
		} else {
			times = append(times, float64(took)/float64(calls))
		}
	}
	return times
}

// elapsed returns the wall-clock time of one batch of calls.
func elapsed(call func(calls int), calls int) time.Duration {
	start := time.Now()
	call(calls)
	return time.Since(start)
}

// elapsedOnCore is like elapsed, but leaves out time lost to other processes. The calls must use only one thread.
func elapsedOnCore(call func(calls int), calls int) time.Duration {
	before := processorTime()
	wallTime := elapsed(call, calls)
	return min(wallTime, processorTime()-before) // the processor time is the greater if another thread ran too
}

// processorTime returns the total time that the process's threads have spent running.
func processorTime() time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t); err != nil {
		panic(err)
	}
	return time.Duration(t.Nano())
}

// Fastest briefly times each of ways, a peer's alternative methods for one job, and returns the fastest.
func Fastest(ways ...func(calls int)) func(calls int) {
	const trialTurn = 30 * time.Millisecond
	trial := timing{turn: trialTurn}
	times := make([]float64, len(ways))
	for i, way := range ways {
		times[i] = trial.takeTurn(way, nil).fastest()
	}
	best := slices.Index(times, slices.Min(times))
	return ways[best]
}
