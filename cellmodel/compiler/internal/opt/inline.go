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
	recursive // finished, but it calls a function that was still being visited; no other function inlines it
)

// An inliner inlines calls, visiting the call graph bottom-up so that each callee is simplified before its callers.
type inliner struct{ state map[*ir.Func]progress }

// Limits on inlining. Sizes are in values. The limits on size do not apply to a callee that is marked //go:inline, or
// whose only use is in an entry function. All are choices. Larger limits save more calls and give the other passes more
// to work on, but the code and the stack share the SPU's 256 KiB with the data.
const (
	trivialSize    = 12   // a callee this small is taken to cost no more than the call
	smallSize      = 48   // the largest callee for an ordinary call
	loopSize       = 160  // the largest callee for a call that is in a loop or passes a function
	largeCaller    = 2500 // a larger caller inlines only trivial callees and those with one use
	largestCaller  = 6000 // the largest that a caller may become by inlining a callee with one use
	largestFrame   = 1024 // the largest callee's frame in bytes; each inlined copy needs its own stack space
	inliningRounds = 6    // each round may turn calls of function values into direct calls
)

// visit builds f's blocks, visits the functions that f refers to, and inlines into f the calls that are worth it. It
// then unrolls f's recursion, and sets f.WritesNothing, which depends on that of the callees just visited.
func (in *inliner) visit(f *ir.Func) {
	if in.state[f] != unvisited {
		return
	}
	in.state[f] = visiting
	f.Prepare()
	for round := 0; ; round++ {
		Promote(f)
		Simplify(f)
		for _, other := range referredTo(f) {
			in.visit(other)
		}
		if round == inliningRounds {
			break
		}
		inlined := in.inlineCalls(f)
		if !inlined {
			break
		}
		Simplify(f)
	}
	unrollRecursion(f)
	f.WritesNothing = writesNothing(f)
	if in.callsUnfinished(f) {
		in.state[f] = recursive
	} else {
		in.state[f] = finished
	}
}

// inlineChosen offers each direct call in f to choose, and replaces the call with the body that choose returns, unless
// that is nil. It reports whether it replaced any.
func inlineChosen(f *ir.Func, choose func(call *ir.Value) *ir.Func) (inlined bool) {
	for _, b := range f.Blocks {
		for i, v := range slices.Backward(b.Values) { // backwards, because Inline cuts b short at the call
			if v.Callee() == nil {
				continue
			}
			body := choose(v)
			if body != nil {
				Inline(f, b, i, body)
				inlined = true
			}
		}
	}
	f.Resolve()
	return inlined
}

// unrollRecursion inlines a small recursive function into itself, so that one call does the work of several levels of
// the recursion. It leaves alone a function with variables in memory, since each copy would add its own to the frame.
// The limits are choices, which trade the size of the code for calls.
func unrollRecursion(f *ir.Func) {
	const largest = 200 // the most values that f may have afterwards
	const levels = 2    // the most times that the body is inlined into itself
	if f.Inlining == ir.InlineNever || frameSize(f) > 0 {
		return
	}
	var body *ir.Func // a copy of f from before any unrolling
	for range levels {
		calls := 0
		for v := range f.Values {
			if v.Callee() == f {
				calls++
			}
		}
		unrolledSize := f.Size() * (1 + calls) // an estimate, which takes body to be as large as f is now
		if calls == 0 || unrolledSize > largest {
			return
		}
		if body == nil {
			body = &ir.Func{Pos: f.Pos}
			body.CopyBlocks(f.Blocks, body.Import)
		}
		inlineChosen(f, func(call *ir.Value) *ir.Func {
			if call.Callee() != f {
				return nil
			}
			return body
		})
		Simplify(f)
	}
}

// callsUnfinished reports whether f calls a function that is still being visited, as a recursive function does.
func (in *inliner) callsUnfinished(f *ir.Func) bool {
	for v := range f.Values {
		callee := v.Callee()
		if callee != nil && in.state[callee] == visiting {
			return true
		}
	}
	return false
}

// writesNothing reports whether f is certain to change no memory but its own local variables.
func writesNothing(f *ir.Func) bool {
	for v := range f.Values {
		switch v.Op {
		case ir.Call:
			callee := v.Callee()
			if callee == nil || !callee.WritesNothing {
				return false
			}
		case ir.Store:
			if !v.Args[0].Root().IsLocal() {
				return false
			}
		case ir.System:
			return false
		}
	}
	return true
}

// inlineCalls inlines the calls in f that are worth it, and reports whether there were any.
func (in *inliner) inlineCalls(f *ir.Func) bool {
	f.Loops() // for each block's Loop and Frequency
	size := f.Size()
	return inlineChosen(f, func(call *ir.Value) *ir.Func {
		if !in.worthInlining(f, size, call) {
			return nil
		}
		callee := call.Callee()
		size += callee.Size()
		return callee
	})
}

// worthInlining reports whether to inline call into caller, which now has callerSize values. The callee must be known.
func (in *inliner) worthInlining(caller *ir.Func, callerSize int, call *ir.Value) bool {
	const rarely = 0.05 // a choice: a call is cold if it runs fewer times than this per call of the caller
	callee := call.Callee()
	if in.state[callee] != finished || callee.Inlining == ir.InlineNever {
		return false
	}
	size := callee.Size()
	onlyUse := callee.Uses == 1 && !callee.Library // Uses omits the calls of the library that the compiler adds
	inLoop := call.Block.Loop != nil
	passesFunction := slices.ContainsFunc(call.Args[1:], isFunction)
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
	case inLoop || passesFunction:
		return size <= loopSize
	}
	return size <= smallSize
}

// frameSize returns the total size in bytes of f's local variables that are still in memory.
func frameSize(f *ir.Func) int {
	size := 0
	seen := map[*ir.Object]bool{}
	for operand := range f.Operands {
		o := (*operand).Object
		if o.IsLocal() && !seen[o] {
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
	// b will end in a plain jump to the copy, whatever its old terminator was.
	b.Halts = false
	b.Expected = ir.Unstated

	copies := copyBody(f, callee)
	b.AddEdge(copies[callee.Blocks[0]])

	numResults := call.Int
	results := make([]*ir.Value, numResults) // a phi for each result, or nil if the result is unused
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
		if !o.IsLocal() {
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
	isLibrary := call.Callee().Library
	arguments := call.Args[1:]
	if isLibrary {
		b.Pos = call.Pos
	}
	for _, v := range slices.Concat(b.Phis, b.Values) {
		if isLibrary {
			v.Pos = call.Pos
		}
		if v.Op == ir.Param {
			v.ReplaceWith(arguments[v.Int])
		}
	}
}
