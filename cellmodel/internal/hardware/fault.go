package hardware

import (
	"cmp"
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
// innermost line of the user's code on the stack. The task runtime, package cellss, has threads that may have no user's
// code on their stack, and then a line of cellss is used. With no such line either, the thread's function has returned.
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
// package cellmodel, its internal packages, and the subfolders of cellmodel that are named in alsoSkipped. Test
// files always count as the user's code. Package kit, whose buffers make DMA commands on a kernel's behalf, counts only
// if the stack has no other such code.
func Caller(stack []uintptr, alsoSkipped ...string) runtime.Frame {
	var inKit runtime.Frame // the innermost frame of package kit, or empty
	frames := runtime.CallersFrames(stack)
	for {
		frame, _ := frames.Next()
		pastLast := frame.File == ""
		startsCoroutine := strings.HasPrefix(frame.Function, "iter.") // a coroutine is made with iter.Pull
		if pastLast || startsCoroutine {
			return inKit
		}
		switch {
		case isKitFile(frame.File):
			inKit = cmp.Or(inKit, frame)
		case isUserFile(frame.File, alsoSkipped):
			return frame
		}
	}
}

// modelFolder is the source folder of package cellmodel, as a stack frame spells it.
var modelFolder = func() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return path.Join(path.Dir(thisFile), "../..")
}()

// kitFolder is the source folder of package kit.
var kitFolder = path.Join(modelFolder, "../kernels/kit")

func isTestFile(file string) bool { return strings.HasSuffix(file, "_test.go") }
func isKitFile(file string) bool  { return path.Dir(file) == kitFolder && !isTestFile(file) }

// isUserFile reports whether a source file outside package kit is the user's code, by the rules of Caller.
func isUserFile(file string, alsoSkipped []string) bool {
	if isTestFile(file) {
		return true
	}
	dir := path.Dir(file)
	subfolder, isBelowModel := strings.CutPrefix(dir, modelFolder+"/")
	if !isBelowModel {
		return dir != modelFolder
	}
	isInternal := path.Dir(subfolder) == "internal"
	return !isInternal && !slices.Contains(alsoSkipped, subfolder)
}
