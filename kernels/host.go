package kernels

import (
	"context"
	"slices"
	"time"
)

// How long a native computation is timed for.
const (
	timingBudget = 50 * time.Millisecond
	fewestRuns   = 3
	mostRuns     = 1000
	slowRun      = time.Second      // after a first run this long, one warm run is enough
	endlessRun   = 20 * time.Second // a first run this long is taken as it is, since warming up hardly shows in it
)

// measure takes the median of warm runs on the host.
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
	r.Mode = Host
	median := times[len(times)/2]
	r.Seconds = median.Seconds()
	r.HostSeconds = r.Seconds
	return nil
}

// warmTimes runs once to warm up, and returns the times of as many further runs
// as fit the budget. It may return none if ctx ends.
func (n Native) warmTimes(ctx context.Context) (times []time.Duration) {
	cold := n.time()
	if cold >= endlessRun {
		return []time.Duration{cold}
	}
	fewest := fewestRuns
	if cold > slowRun {
		fewest = 1
	}
	start := time.Now()
	for ctx.Err() == nil && len(times) < mostRuns {
		times = append(times, n.time())
		if len(times) >= fewest && time.Since(start) >= timingBudget {
			break
		}
	}
	return times
}

// time is that of one run, and never zero.
func (n Native) time() time.Duration {
	if n.Reset != nil {
		n.Reset()
	}
	start := time.Now()
	n.Run()
	return max(time.Since(start), time.Nanosecond)
}
