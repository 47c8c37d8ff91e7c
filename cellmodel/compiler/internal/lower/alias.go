package lower

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// staysUnchanged reports whether the memory that load reads is certain not to change before the last use of the loaded
// value. A large value can then be used in place, without a copy.
func staysUnchanged(load *ssa.UnOp) bool {
	root := rootOf(load.X)
	entered := map[*ssa.BasicBlock]bool{}
	// unwritten reports whether every path from the load to instruction number end of b leaves root unchanged. It
	// searches backwards.
	var unwritten func(b *ssa.BasicBlock, end int) bool
	unwritten = func(b *ssa.BasicBlock, end int) bool {
		for _, in := range slices.Backward(b.Instrs[:end]) {
			if in == load {
				return true
			}
			if mayWrite(in, root) {
				return false
			}
		}
		for _, pred := range b.Preds {
			if !entered[pred] {
				entered[pred] = true
				if !unwritten(pred, len(pred.Instrs)) {
					return false
				}
			}
		}
		return true
	}
	for _, use := range *load.Referrers() {
		// These three uses would keep the address for later. Any other use copies what it needs at once; a callee, for
		// example, copies its parameters on entry.
		switch use.(type) {
		case *ssa.ChangeType, *ssa.MakeClosure, *ssa.Phi:
			return false
		}
		block := use.Block()
		position := slices.Index(block.Instrs, use)
		if !unwritten(block, position) {
			return false
		}
	}
	return true
}

// writesBeforeCopyingParams reports whether f may write to memory that its caller can see before it has copied its
// parameters. Package go/ssa turns the body of "for x, y = range iterator" into such a function: its assignment to x
// may change the memory that holds the argument for y.
func writesBeforeCopyingParams(f *ssa.Function) bool {
	loop, ok := f.Syntax().(*ast.RangeStmt)
	return ok && loop.Tok == token.ASSIGN
}

// rootOf returns the local or package variable that contains address, or nil if the address comes from a pointer or a
// slice whose target is unknown.
func rootOf(address ssa.Value) ssa.Value {
	switch v := address.(type) {
	case *ssa.Alloc, *ssa.Global:
		return v
	case *ssa.FieldAddr:
		return rootOf(v.X)
	case *ssa.IndexAddr:
		return rootOf(v.X)
	}
	return nil
}

// mayWrite reports whether an instruction may change the variable root. A nil root stands for any variable that can be
// reached through a pointer.
func mayWrite(in ssa.Instruction, root ssa.Value) bool {
	// unshared reports whether v is a local variable to which no pointer leads. Package go/ssa sets Heap in every
	// variable whose address the program takes, or that a closure captures.
	unshared := func(v ssa.Value) bool {
		local, ok := v.(*ssa.Alloc)
		return ok && !local.Heap
	}
	switch in := in.(type) {
	case *ssa.Alloc:
		return in == root // each execution of an Alloc sets its variable to zero
	case *ssa.Store:
		written := rootOf(in.Addr)
		if written != nil && root != nil {
			return written == root
		}
		// At least one of the two is reached through a pointer, which may lead to the other unless that is unshared.
		return !unshared(written) && !unshared(root)
	case *ssa.Call:
		builtin, isBuiltin := in.Call.Value.(*ssa.Builtin)
		if isBuiltin && !slices.Contains(writingBuiltins, builtin.Name()) {
			return false
		}
		return !unshared(root)
	}
	return false
}

// writingBuiltins are the supported builtins that write to memory that already exists.
var writingBuiltins = []string{"append", "clear", "copy"}
