package bic

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Progress function receives the number of a stage's steps that are done. A stage, such as "training", ends with
// done equal to total unless it fails. Calls are never concurrent.
type Progress func(stage string, done, total int)

type progressKey struct{}

// WithProgress returns a context that makes this package's functions report their progress to p.
func WithProgress(ctx context.Context, p Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, p)
}

// A stage counts the steps of a piece of work.
type stage struct {
	ctx         context.Context
	name        string
	mu          sync.Mutex // guards done, and keeps reports in order
	done, total int
}

func newStage(ctx context.Context, name string, total int) *stage {
	return &stage{ctx: ctx, name: name, total: total}
}

// advance reports more steps as done. It returns the context's error, so that a cancelled caller stops.
func (s *stage) advance(steps int) error {
	report, _ := s.ctx.Value(progressKey{}).(Progress)
	if report != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.done += steps
		report(s.name, s.done, s.total)
	}
	return s.ctx.Err()
}

// poll repeats the latest report, and returns the context's error. It is for slow work that completes no step.
func (s *stage) poll() error { return s.advance(0) }

// forEach calls do for 0 to n-1 on all cores, and reports its progress as a stage with the given name. It returns
// the error of the lowest index that failed, so that the message does not depend on timing.
func forEach(ctx context.Context, name string, n int, do func(i int) error) error {
	errs := make([]error, n)
	s := newStage(ctx, name, n)
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && running.Err() == nil; i++ {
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
