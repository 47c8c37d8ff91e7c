package hardware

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
	Place  string // in Go control code, or in SPU code
	Cause  error
}

func (f *Fault) Error() string { return fmt.Sprintf("%s at %s: %v", f.Thread, f.Place, f.Cause) }
func (f *Fault) Unwrap() error { return f.Cause }

// Fault returns a fault at the thread's present place.
func (t *Thread) Fault(cause error) *Fault {
	return &Fault{Thread: t.Name, Place: t.Where(), Cause: cause}
}

// Fail ends the run with a fault at the thread's present place. It does not return.
func (t *Thread) Fail(cause error) {
	t.Chip.Fail(t.Fault(cause))
	panic(aborted{})
}

// CheckTurn fails a thread that calls another's methods, as a closure easily does.
func (t *Thread) CheckTurn() {
	if t.Chip.running != t {
		t.failOutOfTurn()
	}
}

func (t *Thread) failOutOfTurn() {
	if running := t.Chip.running; running != nil {
		running.Fail(fmt.Errorf("it calls a method of %s; use the thread that its function was given", t.Name))
	}
}

// Where is the instruction that the thread is executing, or else the first line on its stack that is the user's.
// Package cellss has threads with no such line, and its own stands in.
func (t *Thread) Where() string {
	if t.place != nil {
		return t.place()
	}
	const maxFrames = 32
	stack := make([]uintptr, maxFrames)
	stack = stack[:runtime.Callers(1, stack)]
	frame := Caller(stack, "cellss")
	if frame.File == "" {
		frame = Caller(stack)
	}
	if frame.File == "" {
		return "the end of its program"
	}
	return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
}

// Caller returns the first frame of a thread's stack that is outside package cellmodel, its internal packages and the
// other folders of it that are named. If there is none, the frame is empty.
func Caller(stack []uintptr, folders ...string) runtime.Frame {
	_, thisFile, _, _ := runtime.Caller(0)
	model := path.Join(path.Dir(thisFile), "../..")
	frames := runtime.CallersFrames(stack)
	for {
		frame, _ := frames.Next()
		if frame.File == "" || strings.HasPrefix(frame.Function, "iter.") { // where the coroutine began
			return runtime.Frame{}
		}
		dir := path.Dir(frame.File)
		folder, inModel := strings.CutPrefix(dir, model+"/")
		isInternal := inModel && path.Dir(folder) == "internal"
		isNamed := inModel && slices.Contains(folders, folder)
		skipped := dir == model || isInternal || isNamed
		if !skipped || strings.HasSuffix(frame.File, "_test.go") {
			return frame
		}
	}
}

// deadlock says what the threads are waiting for, when nothing more can happen. It names one thread for each thing
// awaited.
func (c *Chip) deadlock() error {
	c.stopThreads()
	var named []*Thread
	waiters := map[string]int{}
	for _, kind := range []trace.Kind{trace.SPE, trace.PPE} { // the cause usually lies in an SPE
		for _, t := range c.threads {
			if t.Kind != kind {
				continue
			}
			if waiters[t.waitsFor] == 0 {
				named = append(named, t)
			}
			waiters[t.waitsFor]++
		}
	}
	text := "deadlock: it"
	for i, t := range named {
		if i > 0 {
			text += fmt.Sprintf("; %s at %s", t.Name, t.stuckAt)
		}
		text += " waits for " + t.waitsFor
		others := waiters[t.waitsFor] - 1
		if others > 0 {
			text += fmt.Sprintf(", like %d more", others)
		}
	}
	return &Fault{Thread: named[0].Name, Place: named[0].stuckAt, Cause: errors.New(text)}
}
