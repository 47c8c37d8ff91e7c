package kernels

import (
	"context"
	"slices"
	"time"
)

// A native computation is run once to warm the caches. It is then timed repeatedly until timingBudget has passed,
// but at least fewestRuns times and at most mostRuns times. A slow first run lowers the number of runs.
const (
	timingBudget = 50 * time.Millisecond
	fewestRuns   = 3
	mostRuns     = 1000
	slowRun      = time.Second      // if the first run takes longer than this, one warm run is enough
	verySlowRun  = 20 * time.Second // a first run this long is itself the result: warming up hardly changes it
)

// measure runs the problem on the host, and records in r the median time of its warm runs.
func (r *Result) measure(ctx context.Context, problem NativeProblem) error {
	native, err := problem.Native()
	if err != nil {
		return err
	}
	times := native.warmTimes(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	slices.Sort(times)
	median := times[len(times)/2] // of an even number of runs, the slower of the middle two
	r.Mode = Host
	r.Seconds = median.Seconds()
	r.HostSeconds = r.Seconds
	return nil
}

// warmTimes runs the computation once to warm up, and returns the times of the runs that follow. If the first run
// takes verySlowRun or longer, it returns only that run's time. It may return no times if ctx is cancelled.
func (n Native) warmTimes(ctx context.Context) (times []time.Duration) {
	cold := n.timeOneRun()
	if cold >= verySlowRun {
		return []time.Duration{cold}
	}
	fewest := fewestRuns
	if cold > slowRun {
		fewest = 1
	}
	start := time.Now()
	for ctx.Err() == nil && len(times) < mostRuns {
		times = append(times, n.timeOneRun())
		if len(times) >= fewest && time.Since(start) >= timingBudget {
			break
		}
	}
	return times
}

// timeOneRun runs the computation and returns its duration, rounded up to a nanosecond so that a rate is finite.
func (n Native) timeOneRun() time.Duration {
	if n.Reset != nil {
		n.Reset()
	}
	start := time.Now()
	n.Run()
	return max(time.Since(start), time.Nanosecond)
}
