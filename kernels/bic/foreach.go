package bic

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// forEach calls do for 0 to n-1 on all cores, and reports its progress as a stage with the given name. It starts the
// calls in order, and stops starting them once one fails or ctx is cancelled. It returns the error of the lowest index
// that failed, so that the message does not depend on timing.
func forEach(ctx context.Context, name string, n int, do func(i int) error) error {
	errs := make([]error, n)
	s := newStage(ctx, name, n)
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			errs[i] = do(i)
			if errs[i] != nil {
				return errs[i]
			}
			return s.advance(1)
		})
	}
	group.Wait() // ignore its error, which is the earliest in time and not the lowest in index
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
