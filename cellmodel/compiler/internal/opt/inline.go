package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// A progress is how far the inliner has got with a function.
type progress uint8

const (
	unvisited progress = iota
	visiting
	finished
	recursive // finished, but it calls a function that was still being visited
)

// An inliner inlines calls, visiting the call graph bottom-up so that each callee is optimised before its callers.
type inliner struct{ state map[*ir.Func]progress }

// Limits on inlining. Sizes are in values.
const (
	trivialSize    = 12   // a callee this small costs no more than the call
	smallSize      = 48   // the largest callee for an ordinary call
	loopSize       = 160  // the largest callee for a call that is in a loop or passes a function
	largeCaller    = 2500 // a larger caller inlines only trivial callees and those with one use
	largestCaller  = 6000 // the largest that a caller may become by inlining a callee with one use
	largestFrame   = 1024 // the largest callee's frame in bytes; each inlined copy needs its own stack space
	inliningRounds = 6    // each round may turn calls of function values into direct calls
)

// visit lowers f, visits the functions that f refers to, and inlines into f the calls that are worth it.
func (in *inliner) visit(f *ir.Func) {
	if in.state[f] != unvisited {
		return
	}
	in.state[f] = visiting
	f.Prepare()
	for round := 0; ; round++ {
		Promote(f)
		Simplify(f)
		for operand := range f.Operands {
			if (*operand).Op == ir.FuncAddr {
				in.visit((*operand).Func)
			}
		}
		if round == inliningRounds || !in.inlineCalls(f) {
			break
		}
		Simplify(f)
	}
	unrollRecursion(f)
	in.finish(f)
}

// unrollRecursion inlines a small recursive function into itself, so that the deepest calls, which would return at
// once, are never made.
func unrollRecursion(f *ir.Func) {
	const largest = 200 // the most values that f may have afterwards
	const levels = 2    // the most times that the body is inlined into itself
	callsItself := func(v *ir.Value) bool { return v.Op == ir.Call && v.Args[0].Func == f }
	if f.Inlining == ir.InlineNever || frameSize(f) > 0 {
		return
	}
	body := &ir.Func{Pos: f.Pos} // a copy of f from before any unrolling
	for level := range levels {
		calls := 0
		for v := range f.Values {
			if callsItself(v) {
				calls++
			}
		}
		unrolledSize := f.Size() * (1 + calls) // at most, since body is no larger than f
		if calls == 0 || unrolledSize > largest {
			return
		}
		if level == 0 {
			body.CopyBlocks(f.Blocks, body.Import)
		}
		for _, b := range f.Blocks {
			for i := len(b.Values) - 1; i >= 0; i-- { // backwards, because Inline cuts b short at the call
				if callsItself(b.Values[i]) {
					Inline(f, b, i, body)
				}
			}
		}
		f.Resolve()
		Simplify(f)
	}
}

// finish marks f as finished or recursive, and sets f.WritesNothing.
func (in *inliner) finish(f *ir.Func) {
	state := finished
	writes := false
	for v := range f.Values {
		switch v.Op {
		case ir.Call:
			callee := v.Args[0].Func // nil in a call of a function value
			writes = writes || callee == nil || !callee.WritesNothing
			if in.state[callee] == visiting {
				state = recursive
			}
		case ir.Store:
			object := v.Args[0].Root()
			isLocal := object != nil && object.Symbol == nil
			writes = writes || !isLocal
		case ir.System:
			writes = true
		}
	}
	in.state[f] = state
	f.WritesNothing = !writes
}

// inlineCalls inlines the calls in f that are worth it, and reports whether there were any.
func (in *inliner) inlineCalls(f *ir.Func) bool {
	f.Loops() // for each block's Loop and Frequency
	size := f.Size()
	inlined := false
	for _, b := range f.Blocks {
		for i := len(b.Values) - 1; i >= 0; i-- { // backwards, because Inline cuts b short at the call
			call := b.Values[i]
			if call.Op == ir.Call && in.worthInlining(f, size, call) {
				size += call.Args[0].Func.Size()
				Inline(f, b, i, call.Args[0].Func)
				inlined = true
			}
		}
	}
	f.Resolve()
	return inlined
}

// worthInlining reports whether to inline call into caller, which now has callerSize values.
func (in *inliner) worthInlining(caller *ir.Func, callerSize int, call *ir.Value) bool {
	const rarely = 0.05 // a call is cold if it runs fewer times than this per call of the caller
	callee := call.Args[0].Func
	if callee == nil || in.state[callee] != finished || callee.Inlining == ir.InlineNever {
		return false
	}
	size := callee.Size()
	onlyUse := callee.Uses == 1 && !callee.Library
	switch {
	case callee.Inlining == ir.InlineAlways || (caller.Entry && onlyUse):
		return true
	case frameSize(callee) > largestFrame:
		return false
	case size <= trivialSize:
		return true
	case onlyUse:
		return callerSize+size <= largestCaller
	case callerSize > largeCaller || call.Block.Frequency < rarely:
		return false
	case call.Block.Loop != nil || slices.ContainsFunc(call.Args[1:], isFunction):
		return size <= loopSize
	}
	return size <= smallSize
}

func isFunction(v *ir.Value) bool { return v.Op == ir.FuncAddr }

// frameSize returns the total size in bytes of f's local variables that are still in memory.
func frameSize(f *ir.Func) int {
	size := 0
	seen := map[*ir.Object]bool{}
	for operand := range f.Operands {
		o := (*operand).Object
		if o != nil && o.Symbol == nil && !seen[o] {
			seen[o] = true
			size += o.Size
		}
	}
	return size
}

// Inline replaces the call at b.Values[index] with a copy of callee's body. It splits b at the call, makes each return
// of the copy jump to the second half, and gathers the results there in phis. The caller must call f.Resolve
// afterwards.
func Inline(f *ir.Func, b *ir.Block, index int, callee *ir.Func) {
	call := b.Values[index]
	after := f.NewBlock()
	after.Append(b.Values[index+1:]...)
	after.TakeTerminator(b)
	b.Values = b.Values[:index]
	b.Halts = false
	b.Expected = 0

	copies := copyBody(f, callee)
	b.AddEdge(copies[callee.Blocks[0]])

	results := make([]*ir.Value, call.Int) // a phi for each result, or nil if the result is unused
	for _, v := range after.Values {
		if v.Op == ir.Result && v.Args[0] == call {
			results[v.Int] = f.NewPhi(after, v.Wide)
			v.ReplaceWith(results[v.Int])
		}
	}
	for _, original := range callee.Blocks {
		c := copies[original]
		bindCopy(c, call)
		if !c.Returns() {
			continue
		}
		for i, phi := range results {
			if phi != nil {
				phi.Args = append(phi.Args, c.Controls[i])
			}
		}
		c.Controls = nil
		c.AddEdge(after)
	}
}

// copyBody copies callee's blocks into f, and gives the copy its own local variables. It returns a map from each of
// callee's blocks to its copy.
func copyBody(f, callee *ir.Func) map[*ir.Block]*ir.Block {
	frame := map[*ir.Object]*ir.Object{}
	return f.CopyBlocks(callee.Blocks, func(constant *ir.Value) *ir.Value {
		o := constant.Object
		if o == nil || o.Symbol != nil {
			return f.Import(constant)
		}
		if frame[o] == nil {
			frame[o] = &ir.Object{Size: o.Size}
		}
		return f.Address(frame[o], int(constant.Int))
	})
}

// bindCopy replaces the parameters in b, a block of an inlined copy, with the arguments of call. If the callee is a
// library function, it also gives the block and its values the call's source position.
func bindCopy(b *ir.Block, call *ir.Value) {
	takesLine := call.Args[0].Func.Library
	arguments := call.Args[1:]
	if takesLine {
		b.Pos = call.Pos
	}
	for _, v := range slices.Concat(b.Phis, b.Values) {
		if takesLine {
			v.Pos = call.Pos
		}
		if v.Op == ir.Param {
			v.ReplaceWith(arguments[v.Int])
		}
	}
}
