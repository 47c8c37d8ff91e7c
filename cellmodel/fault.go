package cellmodel

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/trace"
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

// checkTurn fails a thread that calls another's methods, as a closure easily does.
func (t *thread) checkTurn() {
	if t.chip.running != t {
		t.borrowed()
	}
}

func (t *thread) borrowed() {
	if running := t.chip.running; running != nil {
		running.Fail(fmt.Errorf("it calls a method of %s; use the thread that its function was given", t.name))
	}
}

// where is the instruction that the thread is executing, or else the first
// line on its stack that is the user's. Package cellss has threads with no such
// line, and its own stands in.
func (t *thread) where() string {
	if t.place != nil {
		return t.place()
	}
	stack := make([]uintptr, 32)
	stack = stack[:runtime.Callers(1, stack)]
	for _, f := range []runtime.Frame{caller(stack, ".", "cellss"), caller(stack, ".")} {
		if f.File != "" {
			return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
		}
	}
	return "the end of its program"
}

// caller is the first frame of a thread's stack that is outside some folders,
// given from this package's, if there is one.
func caller(stack []uintptr, folders ...string) runtime.Frame {
	_, self, _, _ := runtime.Caller(0)
	for frames := runtime.CallersFrames(stack); ; {
		f, _ := frames.Next()
		if f.File == "" || strings.HasPrefix(f.Function, "iter.") {
			return runtime.Frame{}
		}
		holds := func(folder string) bool { return path.Dir(f.File) == path.Join(path.Dir(self), folder) }
		if !slices.ContainsFunc(folders, holds) || strings.HasSuffix(f.File, "_test.go") {
			return f
		}
	}
}

// deadlock says what the threads are waiting for, when nothing more can happen.
// It names one thread for each thing awaited.
func (c *Chip) deadlock() error {
	c.stopThreads()
	var stuck []*thread
	waiters := map[string]int{}
	for _, kind := range []trace.Kind{trace.SPE, trace.PPE} { // the cause usually lies in an SPE
		for _, t := range c.threads {
			if t.kind != kind {
				continue
			}
			if waiters[t.waitsFor]++; waiters[t.waitsFor] == 1 {
				stuck = append(stuck, t)
			}
		}
	}
	text := "deadlock: it"
	for i, t := range stuck {
		if i > 0 {
			text += fmt.Sprintf("; %s at %s", t.name, t.stuckAt)
		}
		if text += " waits for " + t.waitsFor; waiters[t.waitsFor] > 1 {
			text += fmt.Sprintf(", like %d more", waiters[t.waitsFor]-1)
		}
	}
	return &Fault{Thread: stuck[0].name, Place: stuck[0].stuckAt, Cause: errors.New(text)}
}
