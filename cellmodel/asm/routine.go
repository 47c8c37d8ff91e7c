package asm

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Routine is finished SPU code. It may be shared, so it must not change once it is in use. Before that, a caller
// that knows what its time depends on may set Shapes, DataDependent and BranchesOnData, as kit.CompileOblivious does.
type Routine struct {
	Name         string
	Code         []byte     // a multiple of 16 bytes, constants included
	Lines        []Position // Lines[i] is the source line of word i of Code; it is zero for data
	Instructions int        // in Code, which also holds the callees and any routines that were linked with this one
	Shapes       []bool     // for each argument, whether it is a shape; see [Builder.Shape]
	// DataDependent is set if a branch or the result can depend on anything but the shape arguments.
	DataDependent bool
	// BranchesOnData is set if a branch, and so the routine's time, can depend on anything but the shape arguments.
	BranchesOnData bool
	// NoResult is set if the routine is known to return nothing.
	NoResult bool
	// UsesChannels is set if the routine, or one that it calls, uses a channel (the SPU's way to the rest of the chip)
	// or asks the PPE (the Cell's general-purpose core) for a service.
	UsesChannels bool
	// Entry is the offset in Code of the first instruction. It is zero unless there is a Linkage.
	Entry int
	// Linkage is set in a routine that was linked from a Module.
	Linkage *Linkage

	registers int // the routine writes only registers below this number; zero unless Build made the routine
	err       error
}

// Err says why the routine could not be built, or is nil. Calling a failed routine gives the same error.
func (r *Routine) Err() error { return r.err }

// Failed returns a routine that has no code, and whose Err is err.
func Failed(name string, err error) *Routine { return &Routine{Name: name, err: err} }

// String lists the routine's instructions. It leaves out the words that have no source line, such as data.
func (r *Routine) String() string {
	var text strings.Builder
	for i, line := range r.Lines {
		if line != (Position{}) {
			pc := i * isa.InstSize
			word := binary.BigEndian.Uint32(r.Code[pc:])
			fmt.Fprintf(&text, "%04x  %v\n", pc, isa.Decode(word))
		}
	}
	return text.String()
}
