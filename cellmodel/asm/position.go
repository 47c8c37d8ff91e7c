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

// A site says where an instruction or a register came from. It does not change. The nil site is no line.
type site struct {
	stack  [8]uintptr // the top of the Go stack when it was added
	source Position   // in place of that, the line that a compiler gave
}

// here is the site of the call that led to its caller.
func here() *site {
	const skipped = 3 // the frames of Callers, here and its caller
	s := new(site)
	runtime.Callers(skipped, s.stack[:])
	return s
}

// position is the first line in the site that is not the builder's own.
func (s *site) position() Position {
	if s == nil {
		return Position{}
	}
	if s.stack[0] == 0 {
		return s.source
	}
	_, self, _, _ := runtime.Caller(0)
	frames := runtime.CallersFrames(s.stack[:])
	for {
		frame, more := frames.Next()
		inBuilder := path.Dir(frame.File) == path.Dir(self) && !strings.HasSuffix(frame.File, "_test.go")
		if !more || !inBuilder {
			return Position{File: frame.File, Line: frame.Line}
		}
	}
}

// sameCall reports whether two instructions came from one call of a helper such as StoreScalar.
func (s *site) sameCall(other *site) bool {
	return slices.Equal(s.stack[1:], other.stack[1:]) // less the lines within the helper
}
