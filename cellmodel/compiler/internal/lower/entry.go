package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// entry returns the wrapper through which source is called from outside the compiled code. The wrapper takes its
// arguments as 32-bit words, runs the package's initialiser if necessary, calls source, and returns at most one word.
func (p *Program) entry(source *ssa.Function, initialiser *ir.Func) *ir.Func {
	callee := p.function(source)
	f := &ir.Func{Pos: callee.Pos, Entry: true}
	f.Symbol.Name = callee.Symbol.Name
	l := p.newLowerer(f)
	l.Block = f.NewBlock()
	var args []*ir.Value
	for _, param := range source.Params {
		args = append(args, l.incoming(param)...)
	}
	if f.Params > asm.MaxArgs {
		l.refuse("%s needs %d arguments from control code, which has %d", source.Name(), f.Params, asm.MaxArgs)
	}
	results := source.Signature.Results()
	returnsWord := results.Len() == 1 && l.isWord(results.At(0).Type())
	if results.Len() > 0 && !returnsWord {
		l.refuse("%s can give control code only one result, of up to 32 bits", source.Name())
	}
	l.initialise(initialiser)
	result := l.call(f.FuncAddr(callee), args, results)
	switch {
	case p.whole:
		result = one(f.Const(0)) // the exit status
	case returnsWord && isA(results.At(0).Type(), types.IsBoolean):
		result[0] = l.WithConst(ir.And, result[0], 1) // control code takes true as 1
	}
	l.Block.Controls = result
	return f
}

// isWord reports whether t is a scalar type of at most 32 bits.
func (l *lowerer) isWord(t types.Type) bool {
	s := l.shapeOf(t)
	return s.scalar && s.size <= ir.Word
}

// incoming adds the wrapper's parameters for the one or two words in which control code passes param, and returns the
// parts of the Go value. It adds run-time checks of a pointer's alignment and a slice's length.
func (l *lowerer) incoming(param *ssa.Parameter) []*ir.Value {
	t := param.Type()
	s := l.shapeOf(t)
	switch {
	case isPointerLike(t):
		address := l.param(anyWord)
		l.requireNumbers(param, elementOf(t))
		l.checkAlignment(address, l.shapeOf(elementOf(t)).align)
		if s.scalar { // a pointer, and not a slice
			return one(address)
		}
		length := l.param(anyWord)
		l.Check(l.WithConst(ir.LessU, length, ir.MaxLength+1), "a slice's length is out of range")
		return []*ir.Value{address, length, length} // the capacity equals the length
	case isA(t, types.IsBoolean):
		word := l.param(anyWord)
		return one(l.Not(l.IsZero(word)))
	case l.isWord(t):
		word := l.param(anyWord)
		return one(l.Narrow(word, l.memoryOf(t)))
	case isA(t, types.IsInteger|types.IsFloat): // 64 bits
		high := l.param(anyWord)
		low := l.param(anyWord)
		if isA(t, types.IsFloat) {
			return one(l.Join(high, low))
		}
		return doubleword{high: high, low: low}.parts()
	}
	l.refuse("control code cannot pass %s, of type %s; pass a pointer or a slice", param.Name(), l.typeName(t))
	return nil
}

// requireNumbers reports a compile error unless t, the type that param points to, consists only of numbers. Control
// code cannot lay out any other data.
func (l *lowerer) requireNumbers(param *ssa.Parameter, t types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Array:
		l.requireNumbers(param, u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			l.requireNumbers(param, f.Type())
		}
	default:
		if !isA(t, types.IsNumeric) {
			l.refuse("%s points to a %s, and control code can share only numbers; keep the rest in package variables",
				param.Name(), l.typeName(t))
		}
	}
}

// checkAlignment adds a run-time check that address is a multiple of align, which is a power of two.
func (l *lowerer) checkAlignment(address *ir.Value, align int) {
	misalignment := l.WithConst(ir.And, address, int32(align-1))
	l.Check(l.IsZero(misalignment), "an address is not aligned for its type")
}

// initialise adds a call of the package's initialiser to a wrapper, unless the initialiser has no effect. A routine may
// be called many times, so its wrapper tests a flag and runs the initialiser only in the first call.
func (l *lowerer) initialise(initialiser *ir.Func) {
	const firstCallShare = 0.01 // a guess, small enough to make the later calls the likely side of the branch
	if !hasEffect(initialiser) {
		return
	}
	if l.whole { // a whole program is entered only once
		l.callInitialiser(initialiser)
		return
	}
	if l.initialised == nil {
		l.initialised = ir.NewStatic(".initialised", ir.Word)
	}
	initialiser.Inlining = ir.InlineNever // all the wrappers share one copy
	flag := l.Address(l.initialised, 0)
	access := ir.Memory{Size: ir.Word, Class: ir.Int32, Place: ir.InVariable, Whole: true}

	first := l.NewBlock()
	ready := l.NewBlock()
	isFirstCall := l.IsZero(l.Load(flag, access))
	l.Block.Controls = one(isFirstCall)
	l.Block.Expected = firstCallShare
	l.Block.AddEdge(first)
	l.Block.AddEdge(ready)
	first.AddEdge(ready)

	l.Block = first
	l.Store(flag, l.Const(1), access)
	l.callInitialiser(initialiser)
	l.Block = ready
}

// callInitialiser adds a call of the package's initialiser, which has no arguments and no results.
func (l *lowerer) callInitialiser(initialiser *ir.Func) { l.call(l.FuncAddr(initialiser), nil, nil) }

// hasEffect reports whether any of f's values has an effect.
func hasEffect(f *ir.Func) bool {
	for v := range f.Values {
		if v.HasEffect() {
			return true
		}
	}
	return false
}
