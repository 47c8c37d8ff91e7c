package lower

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// A lowerer lowers one function. Each go/ssa block becomes one ir block.
type lowerer struct {
	*Program
	ir.Builder

	blocks    map[*ssa.BasicBlock]*ir.Block
	values    map[ssa.Value][]*ir.Value    // the parts of each value that has been lowered
	variables map[ssa.Value][]*ir.Variable // hold the parts of each phi, and the index of each string range
	// resultPointers are hidden parameters: the addresses at which the caller wants the large results.
	resultPointers []*ir.Value
	// initialises is set in the function that gives the package's variables their first values.
	initialises bool
	// literals marks the initialiser's composite literals that do not escape and so far hold only constants.
	literals map[*ir.Object]bool
}

func (p *Program) newLowerer(f *ir.Func) *lowerer {
	return &lowerer{
		Program:   p,
		Builder:   ir.Builder{Func: f, Pos: f.Pos},
		blocks:    map[*ssa.BasicBlock]*ir.Block{},
		values:    map[ssa.Value][]*ir.Value{},
		variables: map[ssa.Value][]*ir.Variable{},
		literals:  map[*ir.Object]bool{},
	}
}

// refuse reports a compile error at the current source position. It does not return.
func (l *lowerer) refuse(format string, args ...any) { ir.Refuse(l.Pos, format, args...) }

// name returns the name of t as the user would write it, for messages.
func (l *lowerer) name(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == l.source.Main.Pkg {
			return ""
		}
		return p.Name()
	})
}

// at makes pos the current source position, if pos is valid.
func (l *lowerer) at(pos token.Pos) {
	if pos.IsValid() {
		l.Pos = position(l.source.Fset, pos)
	}
}

// lowerFunction builds the body of l's function from f. The entry block defines the parameters, and jumps to the
// counterpart of f's first block.
func (l *lowerer) lowerFunction(f *ssa.Function) {
	if len(f.Blocks) == 0 {
		l.refuse("%s has no body that the SPU can run", f.Name())
	}
	l.initialises = isInitialiser(f)
	l.Block = l.NewBlock()
	l.lowerParams(f)
	for _, b := range f.Blocks {
		l.blocks[b] = l.NewBlock()
	}
	l.Block.AddEdge(l.blocks[f.Blocks[0]])
	l.lowerBlock(f.Blocks[0])
	l.BuildSSA()
}

// param adds a parameter register with the width and range of like, and returns its value.
func (l *lowerer) param(like ir.Variable) *ir.Value {
	v := l.New(ir.Value{Op: ir.Param, Int: int32(l.Params), Wide: like.Wide})
	v.Range = like.Range
	l.Params++
	return v
}

// lowerParams adds f's parameter registers: first the parts of the declared parameters, then a pointer for each large
// result, and last, if f is a closure, a pointer to its free variables.
func (l *lowerer) lowerParams(f *ssa.Function) {
	word := ir.Variable{Range: ir.AnyWord}
	for _, p := range f.Params {
		for _, part := range l.shapeOf(p.Type()).parts() {
			l.values[p] = append(l.values[p], l.param(part))
		}
	}
	for result := range f.Signature.Results().Variables() {
		if l.shapeOf(result.Type()).large {
			l.resultPointers = append(l.resultPointers, l.param(word))
		}
	}
	if len(f.FreeVars) > 0 {
		l.loadFreeVariables(f, l.param(word))
	}
	if assignsParamsLate(f) {
		l.copyLargeParams(f)
	}
	// One register is kept spare, since every call of a function value passes a pointer to free variables.
	if l.Params >= asm.MaxParams || len(l.partsOf(f.Signature.Results())) > asm.MaxParams {
		l.refuse("%s needs over %d registers for its parameters or results; pass a pointer", f.Name(), asm.MaxParams-1)
	}
}

// copyLargeParams makes each of f's large parameters a copy, in place of the caller's memory.
func (l *lowerer) copyLargeParams(f *ssa.Function) {
	for _, p := range f.Params {
		s := l.shapeOf(p.Type())
		if s.large {
			l.values[p] = l.load(l.word(p), setting{}, s)
		}
	}
}

// partsOf describes each of the registers that hold a value or a tuple.
func (l *lowerer) partsOf(t types.Type) []ir.Variable {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return l.shapeOf(t).parts()
	}
	var parts []ir.Variable
	for v := range tuple.Variables() {
		parts = append(parts, l.partsOf(v.Type())...)
	}
	return parts
}

// lowerBlock lowers b and then the blocks that b dominates, so that every value is lowered before its uses.
func (l *lowerer) lowerBlock(b *ssa.BasicBlock) {
	l.Block = l.blocks[b]
	for _, in := range b.Instrs {
		l.at(in.Pos())
		if v, ok := in.(ssa.Value); ok {
			l.values[v] = l.compute(v)
		} else {
			l.perform(in)
		}
	}
	l.Block.Pos = l.Pos
	for _, successor := range b.Succs {
		l.setPhis(b, successor)
		l.Block.AddEdge(l.edgeTo(successor))
	}
	pos := l.Pos
	for _, dominated := range b.Dominees() {
		l.Pos = pos
		l.lowerBlock(dominated)
	}
}

// edgeTo returns the block that the current block must branch to in order to reach successor. Package ir forbids two
// edges between the same blocks, so a second edge goes through a new, empty block.
func (l *lowerer) edgeTo(successor *ssa.BasicBlock) *ir.Block {
	to := l.blocks[successor]
	if to.PredIndex(l.Block) < 0 {
		return to
	}
	between := l.NewBlock()
	between.AddEdge(to)
	return between
}

// perform lowers an instruction that has no value.
func (l *lowerer) perform(in ssa.Instruction) {
	switch in := in.(type) {
	case *ssa.Store:
		address := l.dereference(in.Addr)
		l.store(address, l.settingOf(in.Addr), l.shapeOf(in.Val.Type()), l.value(in.Val))
	case *ssa.If:
		l.Block.Controls = []*ir.Value{l.word(in.Cond)}
	case *ssa.Return:
		l.lowerReturn(in)
	case *ssa.Panic:
		l.Check(l.Bool(false), panicMessage(in.X))
		l.Block.Halts = true
	case *ssa.Jump, *ssa.RunDefers, *ssa.DebugRef:
		// These need no code: lowerBlock adds a jump's edge, and no call is ever deferred.
	case *ssa.Defer:
		l.refuse("the SPU's subset of Go has no defer")
	case *ssa.Go:
		l.refuse("the SPU's subset of Go has no goroutines")
	default:
		l.refuse("the SPU's subset of Go has no maps or channels")
	}
}

// panicMessage returns the text of the fault for panic(v). The text includes v only if v is a constant.
func panicMessage(v ssa.Value) string {
	if boxed, ok := v.(*ssa.MakeInterface); ok {
		v = boxed.X
	}
	c, ok := v.(*ssa.Const)
	switch {
	case !ok || c.Value == nil:
		return "panic"
	case c.Value.Kind() == constant.String:
		return "panic: " + constant.StringVal(c.Value)
	}
	return "panic: " + c.Value.String()
}

// lowerReturn copies each large result to the memory that the caller supplied, and returns the others in registers.
func (l *lowerer) lowerReturn(ret *ssa.Return) {
	pointers := l.resultPointers
	for _, result := range ret.Results {
		s := l.shapeOf(result.Type())
		if s.large {
			l.store(pointers[0], setting{}, s, l.value(result))
			pointers = pointers[1:]
		} else {
			l.Block.Controls = append(l.Block.Controls, l.value(result)...)
		}
	}
}

// compute lowers an instruction that has a value, and returns its parts.
func (l *lowerer) compute(v ssa.Value) []*ir.Value {
	switch v := v.(type) {
	case *ssa.Alloc:
		return l.allocate(v)
	case *ssa.Phi:
		return l.lowerPhi(v)
	case *ssa.UnOp:
		return l.unary(v)
	case *ssa.BinOp:
		return l.binary(v)
	case *ssa.Convert:
		return l.convert(v.X, v.Type())
	case *ssa.ChangeType:
		return l.changeType(v.X, v.Type())
	case *ssa.Call:
		return l.lowerCall(v)
	case *ssa.MakeClosure:
		return l.makeClosure(v)
	case *ssa.Extract:
		return l.extract(v)
	case *ssa.Field:
		return l.field(v)
	case *ssa.FieldAddr:
		return l.fieldAddress(v)
	case *ssa.Index:
		return l.element(v)
	case *ssa.IndexAddr:
		return l.elementAddress(v)
	case *ssa.Slice:
		return l.slice(v)
	case *ssa.SliceToArrayPointer:
		return l.arrayPointer(v)
	case *ssa.Range:
		return l.startRange(v)
	case *ssa.Next:
		return l.nextRune(v)
	case *ssa.MakeSlice:
		l.refuse("the SPU has no heap, so make needs a constant capacity; or slice an array")
	case *ssa.MakeInterface:
		_, panics := onlyUse(v).(*ssa.Panic)
		if panics {
			return nil // panicMessage reads the operand at compile time
		}
	case *ssa.Select:
		l.refuse("the SPU's subset of Go has no select")
	}
	l.partsOf(v.Type()) // refuses an unsupported type by name, which makes a better message
	l.refuse("the SPU's subset of Go has no interfaces, maps or channels")
	return nil
}

// onlyUse returns the instruction that uses v, or nil unless v has exactly one use.
func onlyUse(v ssa.Value) ssa.Instruction {
	uses := v.Referrers()
	if uses != nil && len(*uses) == 1 {
		return (*uses)[0]
	}
	return nil
}

// value returns the parts of an operand.
func (l *lowerer) value(v ssa.Value) []*ir.Value {
	switch v := v.(type) {
	case *ssa.Const:
		return l.constant(v)
	case *ssa.Global:
		return []*ir.Value{l.static(v, v.Name())}
	case *ssa.Function:
		return []*ir.Value{l.FuncAddr(l.function(v)), l.Const(0)} // the code, and no free variables
	}
	return l.values[v]
}

// word returns the first part of v. For most scalars that is the only part.
func (l *lowerer) word(v ssa.Value) *ir.Value { return l.value(v)[0] }

// one returns a list that consists of the single part.
func one(part *ir.Value) []*ir.Value { return []*ir.Value{part} }

// constant returns the parts of c.
func (l *lowerer) constant(c *ssa.Const) []*ir.Value {
	s := l.shapeOf(c.Type())
	if c.Value == nil {
		return l.zero(s)
	}
	if isA(c.Type(), types.IsString) {
		text := constant.StringVal(c.Value)
		return []*ir.Value{l.Address(l.stringObject(text), 0), l.Int(len(text))}
	}
	switch s.leaves[0].Class {
	case ir.Bool:
		return one(l.Bool(constant.BoolVal(c.Value)))
	case ir.Float32:
		f, _ := constant.Float32Val(constant.ToFloat(c.Value)) // the constant may be rounded
		return one(l.single(f))
	case ir.Float64:
		return one(l.double(c.Float64()))
	}
	n := uint64(c.Int64())
	if isA(c.Type(), types.IsUnsigned) {
		n = c.Uint64()
	}
	words := l.constant64(n)
	if s.size == ir.Doubleword {
		return words.parts()
	}
	return one(words.low)
}

// zero returns the parts of the zero value of shape s. A large zero is represented by a nil pointer, which only store
// and inMemory accept.
func (l *lowerer) zero(s *shape) []*ir.Value {
	parts := make([]*ir.Value, len(s.parts()))
	for i := range parts {
		parts[i] = l.Const(0)
	}
	return parts
}

// variablesOf returns the variables that hold the parts of a phi.
func (l *lowerer) variablesOf(phi *ssa.Phi) []*ir.Variable {
	if l.variables[phi] == nil {
		for _, part := range l.partsOf(phi.Type()) {
			l.variables[phi] = append(l.variables[phi], &part)
		}
	}
	return l.variables[phi]
}

// lowerPhi returns the parts of phi, read from the variables that setPhis assigns. BuildSSA later turns those variables
// into the phis of package ir.
func (l *lowerer) lowerPhi(phi *ssa.Phi) []*ir.Value {
	// Package load leaves every variable in memory, so go/ssa makes a phi of addresses in only one case. If a loop
	// variable's address is taken, each trip gets a new variable, and the phi chooses between the first and the next.
	// Escape analysis has shown that none outlives its trip, so they can all share the first one's memory.
	if first, ok := phi.Edges[0].(*ssa.Alloc); ok {
		for _, next := range phi.Edges[1:] { // there is one, or none if the loop never repeats
			l.values[next] = l.values[first]
		}
		return l.values[first]
	}
	var parts []*ir.Value
	for _, x := range l.variablesOf(phi) {
		parts = append(parts, l.Get(x))
	}
	return parts
}

// setPhis prepares for the edge between two blocks. It sets the variables of each phi in the second block to the value
// that arrives along that edge.
func (l *lowerer) setPhis(from, to *ssa.BasicBlock) {
	for _, in := range to.Instrs {
		phi, ok := in.(*ssa.Phi)
		if !ok {
			return // a block's phis come first
		}
		for i, pred := range to.Preds {
			if pred != from {
				continue
			}
			for j, x := range l.variablesOf(phi) {
				l.Set(x, l.value(phi.Edges[i])[j])
			}
		}
	}
}

// extract returns the parts of one element of a tuple.
func (l *lowerer) extract(v *ssa.Extract) []*ir.Value {
	if next, ok := v.Tuple.(*ssa.Next); ok {
		return one(l.value(next)[v.Index]) // one part each; go/ssa gives an unused element no valid type
	}
	parts := l.value(v.Tuple)
	tuple := v.Tuple.Type().(*types.Tuple)
	for i := range v.Index {
		parts = parts[len(l.partsOf(tuple.At(i).Type())):]
	}
	return parts[:len(l.partsOf(v.Type()))]
}

// startRange begins a range loop over a string. It creates a variable for the byte index, and returns the string's
// parts.
func (l *lowerer) startRange(v *ssa.Range) []*ir.Value {
	l.checkType(v.X.Type()) // refuses a map
	index := &ir.Variable{Range: ir.AnyWord}
	l.variables[v] = []*ir.Variable{index}
	l.Set(index, l.Const(0))
	return l.value(v.X)
}

// nextRune advances a range loop over a string. Its three parts are whether another character exists, the byte index of
// that character, and the character.
func (l *lowerer) nextRune(v *ssa.Next) []*ir.Value {
	text := l.value(v.Iter)
	address, length := text[addressPart], text[lengthPart]
	index := l.variables[v.Iter][0]
	i := l.Get(index)
	decoded := l.runtime("DecodeRune", address, length, i)
	character, next := decoded[0], decoded[1]
	l.Set(index, next)
	return []*ir.Value{l.Op(ir.Less, i, length), i, character}
}
