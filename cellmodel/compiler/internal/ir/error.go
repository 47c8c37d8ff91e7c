package ir

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A Refusal is a compile error: it says why this compiler cannot accept some valid Go. Usually a line is outside the
// subset that it supports; the package may also lack the function that is to be compiled.
type Refusal struct {
	Pos    asm.Position
	Reason string
}

// Error gives the file's name in full, where [asm.Position.String] would drop its directory.
func (r *Refusal) Error() string { return fmt.Sprintf("%s:%d: %s", r.Pos.File, r.Pos.Line, r.Reason) }

// Refuse ends the compilation. It panics with a *Refusal, which package compiler recovers and returns as its error.
func Refuse(pos asm.Position, format string, args ...any) {
	panic(&Refusal{Pos: pos, Reason: fmt.Sprintf(format, args...)})
}
