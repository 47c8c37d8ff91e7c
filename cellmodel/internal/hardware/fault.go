package hardware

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
	Place  string // a line of Go control code, or an address in SPU code
	Cause  error  // what went wrong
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

// CheckTurn fails the run if t's method is being called by another thread. That mistake is easy to make in a closure
// that captures the wrong thread. A call from outside any thread, as before Run, is allowed.
func (t *Thread) CheckTurn() {
	if t.Chip.running != t {
		t.failOutOfTurn()
	}
}

// failOutOfTurn is the slow path of CheckTurn.
func (t *Thread) failOutOfTurn() {
	running := t.Chip.running
	if running != nil {
		running.Fail(fmt.Errorf("it calls a method of %s; use the thread that its function was given", t.Name))
	}
}

// Where describes the thread's position, for a message. That is the SPU instruction that it is executing, or else the
// innermost line of the user's code on the stack. The threads of package cellss may have no user's code on their stack,
// and then a line of cellss is used.
func (t *Thread) Where() string {
	if t.place != nil {
		return t.place()
	}
	const maxFrames = 32
	stack := make([]uintptr, maxFrames)
	depth := runtime.Callers(1, stack)
	stack = stack[:depth]
	frame := Caller(stack, "cellss")
	if frame.File == "" {
		frame = Caller(stack)
	}
	if frame.File == "" {
		return "the end of its program"
	}
	return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
}

// Caller returns the innermost frame of stack that is in the user's code, or an empty frame if there is none. It skips
// package cellmodel, its internal packages, and the subfolders of cellmodel that are named in folders. Test files
// always count as the user's code.
func Caller(stack []uintptr, folders ...string) runtime.Frame {
	_, thisFile, _, _ := runtime.Caller(0)
	model := path.Join(path.Dir(thisFile), "../..") // the folder of package cellmodel
	frames := runtime.CallersFrames(stack)
	for {
		frame, _ := frames.Next()                                           // empty after the last frame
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
