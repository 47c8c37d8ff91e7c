// Package emit turns optimised functions into SPU instructions, and hands them to package asm.
package emit

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// passes leave a function with nothing but instructions, phis and calls.
var passes = []opt.Pass{
	combineStores,
	describeAccesses,
	countTrips,
	layOutFrame,
	expand,
	opt.Simplify,
	opt.Hoist,
	opt.Simplify,
	speculate,
	selectInstructions,
	placeConstants,
}

// Define adds functions to a module, in their order.
func Define(m *asm.Module, functions []*ir.Func) error {
	pool := pool{}
	for _, f := range functions {
		for _, pass := range passes {
			pass(f)
		}
		order := layOutBlocks(f)
		write := func(out *asm.Function) { newWriter(f, out, pool, order).write() }
		if err := m.Define(&f.Symbol, write); err != nil {
			return err
		}
	}
	return nil
}

// layOutFrame makes one object of all the function's local variables.
func layOutFrame(f *ir.Func) {
	frame := &ir.Object{}
	placed := map[*ir.Object]int{} // the offset of each
	for operand := range f.Operands {
		o := (*operand).Object
		if o == nil || o.Symbol != nil {
			continue
		}
		if _, ok := placed[o]; !ok {
			placed[o] = frame.Size
			frame.Size += max(o.Size, isa.Quadword)
		}
		*operand = f.Address(frame, placed[o]+int((*operand).Int))
	}
}
