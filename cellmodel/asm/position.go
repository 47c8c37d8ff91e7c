package asm

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
)

// A Position is a line of source.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line) }

// siteDepth is how many frames of the Go call stack a site keeps. It must reach past this package's own frames to the
// author's code. Beyond that it is a choice: more frames tell more calls apart in sameCall, but take longer to record.
const siteDepth = 8

// A site says where in the source an instruction or a register was made. It is immutable. A nil site has no line.
type site struct {
	stack  [siteDepth]uintptr // the top of the Go call stack at that moment, in a routine from Build
	source Position           // the line that a compiler gave; used if stack is empty
}

// here returns the site from which here's caller was called.
func here() *site {
	const skipped = 3 // the frames of Callers, here and its caller
	s := new(site)
	runtime.Callers(skipped, s.stack[:])
	return s
}

// position returns the site's source line: that of the innermost stack frame outside this package.
func (s *site) position() Position {
	if s == nil {
		return Position{}
	}
	hasStack := s.stack[0] != 0
	if !hasStack {
		return s.source
	}
	_, self, _, _ := runtime.Caller(0) // the path of this file
	frames := runtime.CallersFrames(s.stack[:])
	for {
		frame, more := frames.Next()
		inBuilder := path.Dir(frame.File) == path.Dir(self) && !strings.HasSuffix(frame.File, "_test.go")
		if !more || !inBuilder {
			return Position{File: frame.File, Line: frame.Line}
		}
	}
}

// sameCall reports whether two sites within a method such as StoreScalar were reached through the same chain of calls,
// as far as their stacks record it. That chain may have been run many times, as in a Go loop.
func (s *site) sameCall(other *site) bool {
	return slices.Equal(s.stack[1:], other.stack[1:]) // frame 0 is the line within the method, which differs
}
