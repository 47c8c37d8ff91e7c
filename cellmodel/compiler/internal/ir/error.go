package ir

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A Refusal says why a line cannot be compiled.
type Refusal struct {
	Pos    asm.Position
	Reason string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s:%d: %s", r.Pos.File, r.Pos.Line, r.Reason) }

// Refuse ends the compilation, by a panic that package compiler turns into its error.
func Refuse(pos asm.Position, format string, args ...any) {
	panic(&Refusal{Pos: pos, Reason: fmt.Sprintf(format, args...)})
}
