package bic

import (
	"context"
	"sync"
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
	ctx   context.Context
	name  string
	mu    sync.Mutex // guards done, and keeps reports in order
	done  int        // counted only if ctx has a Progress function
	total int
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

// poll reports the steps done so far, and returns the context's error. It is for slow work that completes no step.
func (s *stage) poll() error { return s.advance(0) }
