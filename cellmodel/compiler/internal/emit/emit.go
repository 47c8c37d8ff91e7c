// Package emit is the compiler's back end. It turns optimised functions into SPU instructions, and hands them to
// package asm for scheduling and register allocation.
//
// Instructions go by their mnemonics, which package isa lists. The commonest here is shufb, the shuffle: each byte of
// its third operand, the pattern, picks one of the 32 bytes of its first two operands. docs/glossary.md explains
// quadword, hint, trip and the other terms of the Cell. In a call of [ir.Builder.Inst] or [ir.Builder.WideInst], the
// argument after the mnemonic is the immediate operand, or [ir.NoImmediate] for an instruction that has none.
package emit

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
)

// passes run in this order on each function, and leave only what the writer handles: SPU instructions, phis, calls,
// parameters, results, trip counts and hoisted constants.
var passes = []opt.Pass{
	combineStores,
	describeAccesses,
	countTrips,
	layOutFrame, // merges objects, so it must follow the passes that tell accesses apart by their objects
	expand,
	opt.Simplify,
	opt.Hoist,
	opt.Simplify,
	speculate,
	selectInstructions,
	placeConstants,
}

// Define translates functions into instructions, and adds them to the module m in the order given.
func Define(m *asm.Module, functions []*ir.Func) error {
	constants := pool{}
	for _, f := range functions {
		for _, pass := range passes {
			pass(f)
		}
		order := layOutBlocks(f)
		write := func(out *asm.Function) { newWriter(f, out, constants, order).write() }
		if err := m.Define(&f.Symbol, write); err != nil {
			return err
		}
	}
	return nil
}
