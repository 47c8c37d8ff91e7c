package asm

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// A Linkage holds the symbols and relocations of a routine that was linked from a [Module]. All the routines from one
// call of Link share one Linkage and one Code, so an SPE loads the code once and the routines see the same variables.
type Linkage struct {
	// CodeSize is the size in bytes of the instructions. The variables and the stack come after them.
	CodeSize int
	// Symbols are the functions and the named variables, in order of address. No two have one name.
	Symbols []Address
	// Faults maps the offset of each halt instruction that checks for a fault to the fault's message.
	Faults map[int]string

	relocations []relocation
	relativeEnd int // the offset just past the last symbol that an instruction addresses PC-relatively
}

// An Address is a symbol's offset in a routine's Code.
type Address struct {
	Name   string
	Offset int
}

// A relocation marks a word that holds an absolute address. Loading adds the module's load address to it.
type relocation struct {
	offset int  // of the word, in Code
	inIla  bool // the address is the immediate of an ila (immediate load address), and not the whole word
}

// apply returns the word that the relocation marks, for a module that is loaded at address. It fails if the result does
// not fit an ila's immediate.
func (fix relocation) apply(word uint32, address int) (uint32, error) {
	if !fix.inIla {
		return word + uint32(address), nil
	}
	ila := isa.Decode(word)
	ila.Imm += int32(address)
	return ila.Encode()
}

// cacheLine is the size of a cache line, in bytes.
const cacheLine = 128

// SharesCode reports whether one copy of the code serves both routines: they are the same, or were linked together.
func (r *Routine) SharesCode(other *Routine) bool {
	linkedTogether := r.Linkage != nil && other.Linkage == r.Linkage
	return other == r || linkedTogether
}

// Alignment is the number of bytes of which the address of the routine's Code must be a multiple.
func (r *Routine) Alignment() int {
	if r.Linkage != nil {
		return cacheLine // linked code contains variables, and the large ones are aligned to a cache line
	}
	return isa.Quadword
}

// FixedSize is the number of bytes at the start of the routine's Code that do not change when it runs. It leaves out a
// module's variables and stack.
func (r *Routine) FixedSize() int {
	if r.Linkage != nil {
		return r.Linkage.CodeSize
	}
	return len(r.Code)
}

// Span is the length of the part of Code that PC-relative addresses must be able to cross. It leaves out a module's
// stack, and the large variables at its end that only absolute addresses refer to.
func (r *Routine) Span() int {
	if r.Linkage != nil {
		return max(r.Linkage.CodeSize, r.Linkage.relativeEnd)
	}
	return len(r.Code)
}

// CodeAt returns the routine's Code, relocated for loading at an address of the local store, the SPU's own memory.
func (r *Routine) CodeAt(address int) ([]byte, error) {
	if r.Linkage == nil {
		return r.Code, nil
	}
	code := slices.Clone(r.Code)
	for _, fix := range r.Linkage.relocations {
		word := binary.BigEndian.Uint32(code[fix.offset:])
		relocated, err := fix.apply(word, address)
		if err != nil {
			return nil, fmt.Errorf(
				"routine %s must lie in the first %d KiB of the local store; load it before the buffers",
				r.Name, ilaLimit/bytesize.KiB)
		}
		binary.BigEndian.PutUint32(code[fix.offset:], relocated)
	}
	return code, nil
}
