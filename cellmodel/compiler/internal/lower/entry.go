package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// entry returns a wrapper by which control code calls a function. It takes words, runs the package's initialiser if
// need be, and returns a word at most.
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
	if results.Len() > 1 || (results.Len() == 1 && !l.isWord(results.At(0).Type())) {
		l.refuse("%s can give control code only one result, of up to 32 bits", source.Name())
	}
	l.initialise(initialiser)
	result := l.call(f.FuncAddr(callee), args, results)
	switch {
	case p.whole:
		result = []*ir.Value{f.Const(0)} // the exit status
	case results.Len() == 1 && isA(results.At(0).Type(), types.IsBoolean):
		result[0] = l.WithConst(ir.And, result[0], 1) // control code takes true as 1
	}
	l.Block.Controls = result
	return f
}

func (l *lowerer) isWord(t types.Type) bool {
	s := l.shapeOf(t)
	return s.scalar && s.size <= ir.Word
}

// incoming returns a parameter that control code passes as words.
func (l *lowerer) incoming(param *ssa.Parameter) []*ir.Value {
	word := func() *ir.Value { return l.param(ir.Variable{Range: ir.AnyWord}) }
	t := param.Type()
	s := l.shapeOf(t)
	switch {
	case isPointerLike(t):
		address := word()
		l.refuseUnshared(param, elementOf(t))
		l.checkAlignment(address, l.shapeOf(elementOf(t)).align)
		if s.scalar {
			return []*ir.Value{address}
		}
		length := word()
		l.Check(l.WithConst(ir.LessU, length, ir.MaxLength+1), "a slice's length is out of range")
		return []*ir.Value{address, length, length}
	case isA(t, types.IsBoolean):
		return []*ir.Value{l.Not(l.IsZero(word()))}
	case l.isWord(t):
		return []*ir.Value{l.Narrow(word(), s.leaves[0].Memory)}
	case isA(t, types.IsInteger):
		return []*ir.Value{word(), word()}
	case isA(t, types.IsFloat):
		return []*ir.Value{l.Join(word(), word())}
	}
	l.refuse("control code cannot pass %s, of type %s; pass a pointer or a slice", param.Name(), l.name(t))
	return nil
}

// refuseUnshared refuses a parameter that points to anything but numbers, which are all that control code can lay out.
func (l *lowerer) refuseUnshared(param *ssa.Parameter, t types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Array:
		l.refuseUnshared(param, u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			l.refuseUnshared(param, f.Type())
		}
	default:
		if !isA(t, types.IsNumeric) {
			l.refuse("%s points to a %s, and control code can share only numbers; keep the rest in package variables",
				param.Name(), l.name(t))
		}
	}
}

func (l *lowerer) checkAlignment(address *ir.Value, align int) {
	misalignment := l.WithConst(ir.And, address, int32(align-1))
	l.Check(l.IsZero(misalignment), "an address is not aligned for its type")
}

// initialise runs the package's initialiser, if that has anything to do and has not run.
func (l *lowerer) initialise(initialiser *ir.Func) {
	needed := false
	for v := range initialiser.Values {
		needed = needed || v.HasEffect()
	}
	if !needed {
		return
	}
	if l.whole {
		l.call(l.FuncAddr(initialiser), nil, nil)
		return
	}
	if l.initialised == nil {
		l.initialised = newStatic(".initialised", ir.Word)
	}
	initialiser.Inlining = ir.InlineNever
	flag := l.Address(l.initialised, 0)
	m := ir.Memory{Size: ir.Word, Class: ir.Int32, Place: ir.InVariable, Whole: true}
	first := l.NewBlock()
	ready := l.NewBlock()
	l.Block.Controls = []*ir.Value{l.IsZero(l.Load(flag, m))}
	l.Block.Expected = 0.01 // it runs only in the first call
	l.Block.AddEdge(first)
	l.Block.AddEdge(ready)
	first.AddEdge(ready)
	l.Block = first
	l.Store(flag, l.Const(1), m)
	l.call(l.FuncAddr(initialiser), nil, nil)
	l.Block = ready
}
