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

// An inliner goes through the call graph from the leaves up.
type inliner struct{ state map[*ir.Func]progress }

// Limits on inlining. Sizes are in values.
const (
	trivialSize    = 12   // no more than a call
	smallSize      = 48   // inlined anywhere
	loopSize       = 160  // inlined into a loop
	roomyCaller    = 2500 // past this, a function takes only trivial callees and those with one use
	largestCaller  = 6000 // after taking a callee that has one use
	largestFrame   = 1024 // bytes, since inlined frames do not share the stack
	inliningRounds = 6    // each can make a call of a function value direct
)

// visit lowers a function, and inlines into it those that are worth it.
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

// unrollRecursion inlines a small function into itself, so that the calls that would return at once are never made.
func unrollRecursion(f *ir.Func) {
	const largest = 200 // values, afterwards
	const levels = 2    // of calls
	callsItself := func(v *ir.Value) bool { return v.Op == ir.Call && v.Args[0].Func == f }
	if f.Inlining == ir.InlineNever || frameSize(f) > 0 {
		return
	}
	body := &ir.Func{Pos: f.Pos}
	for level := range levels {
		calls := 0
		for v := range f.Values {
			if callsItself(v) {
				calls++
			}
		}
		if calls == 0 || f.Size()*(1+calls) > largest {
			return
		}
		if level == 0 {
			body.CopyBlocks(f.Blocks, body.Import)
		}
		for _, b := range f.Blocks {
			for i := len(b.Values) - 1; i >= 0; i-- {
				if callsItself(b.Values[i]) {
					Inline(f, b, i, body)
				}
			}
		}
		f.Resolve()
		Simplify(f)
	}
}

// finish notes what callers need to know of a function.
func (in *inliner) finish(f *ir.Func) {
	state := finished
	writes := false
	for v := range f.Values {
		switch v.Op {
		case ir.Call:
			callee := v.Args[0].Func
			writes = writes || callee == nil || !callee.WritesNothing
			if in.state[callee] == visiting {
				state = recursive
			}
		case ir.Store:
			object := v.Args[0].Root()
			writes = writes || object == nil || object.Symbol != nil
		case ir.System:
			writes = true
		}
	}
	in.state[f] = state
	f.WritesNothing = !writes
}

// inlineCalls reports whether it inlined any.
func (in *inliner) inlineCalls(f *ir.Func) bool {
	f.Loops()
	size := f.Size()
	inlined := false
	for _, b := range f.Blocks {
		for i := len(b.Values) - 1; i >= 0; i-- {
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

func (in *inliner) worthInlining(caller *ir.Func, callerSize int, call *ir.Value) bool {
	const rarely = 0.05 // times per call of the caller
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
	case callerSize > roomyCaller || call.Block.Frequency < rarely:
		return false
	case call.Block.Loop != nil || slices.ContainsFunc(call.Args[1:], isFunction):
		return size <= loopSize
	}
	return size <= smallSize
}

func isFunction(v *ir.Value) bool { return v.Op == ir.FuncAddr }

// frameSize returns the bytes of a function's local variables that are still in memory.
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

// Inline replaces a call, given by its index in a block, by a copy of its callee. Resolve must follow.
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

	results := make([]*ir.Value, call.Int)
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

// copyBody copies a callee's blocks into f, with local variables of their own. It returns them by their originals.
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

// bindCopy gives a block of an inlined function the arguments of its call, and if it is the library's, the line too.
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
