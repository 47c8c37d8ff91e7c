package cellmodel

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
)

// A Fault is something that would stop or hang a program on the hardware.
type Fault struct {
	Thread string // such as "SPE 3"
	Place  string // in Go control code, or in a routine
	Cause  error
}

func (f *Fault) Error() string { return fmt.Sprintf("%s at %s: %v", f.Thread, f.Place, f.Cause) }
func (f *Fault) Unwrap() error { return f.Cause }

// Fail ends the run with a Fault at the caller's place. It does not return.
func (t *thread) Fail(cause error) {
	t.chip.fail(&Fault{Thread: t.name, Place: t.where(), Cause: cause})
	panic(aborted{})
}

// where is the instruction that the thread is executing, or else the first
// line on its stack that is not this package's.
func (t *thread) where() string {
	if t.place != nil {
		return t.place()
	}
	stack := make([]uintptr, 32)
	if f := caller(stack[:runtime.Callers(1, stack)]); f.File != "" {
		return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
	}
	return "the end of its program"
}

// caller is the first frame of a thread's stack that is not this package's, if any.
func caller(stack []uintptr) runtime.Frame {
	_, self, _, _ := runtime.Caller(0)
	for frames := runtime.CallersFrames(stack); ; {
		f, _ := frames.Next()
		if f.File == "" || strings.HasPrefix(f.Function, "iter.") {
			return runtime.Frame{}
		}
		if path.Dir(f.File) != path.Dir(self) || strings.HasSuffix(f.File, "_test.go") {
			return f
		}
	}
}

// deadlock says what each thread is waiting for, when nothing more can happen.
func (c *Chip) deadlock() error {
	const shown = 3
	c.stopThreads()
	// The newest threads are the SPEs, where the cause usually lies.
	stuck := slices.Clone(c.threads)
	slices.SortStableFunc(stuck, func(a, b *thread) int { return strings.Compare(b.name[:1], a.name[:1]) })
	text := "deadlock: it waits for " + stuck[0].waitsFor
	for _, t := range stuck[1:min(len(stuck), shown)] {
		text += fmt.Sprintf("; %s at %s waits for %s", t.name, t.stuckAt, t.waitsFor)
	}
	if len(stuck) > shown {
		text += fmt.Sprintf("; %d more are blocked", len(stuck)-shown)
	}
	return &Fault{Thread: stuck[0].name, Place: stuck[0].stuckAt, Cause: fmt.Errorf("%s", text)}
}
