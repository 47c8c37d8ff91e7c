package lower

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// A lowerer lowers one function. Each go/ssa block becomes one ir block. Each Go value becomes a list of parts, one for
// each register that holds it; see [shape].
type lowerer struct {
	*Program
	ir.Builder

	blocks  map[*ssa.BasicBlock]*ir.Block
	values  map[ssa.Value][]*ir.Value   // the parts of each value that has been lowered
	phis    map[*ssa.Phi][]*ir.Variable // the variables that hold the parts of each phi
	cursors map[ssa.Value]*ir.Variable  // for each range over a string, the byte index of the next character
	// resultPointers are hidden parameters: the addresses at which the caller wants the large results.
	resultPointers []*ir.Value
	// initialises is set in the function that gives the package's variables their first values.
	initialises bool
	// literals marks the initialiser's composite literals that do not escape and so far hold only constants.
	literals map[*ir.Object]bool
}

func (p *Program) newLowerer(f *ir.Func) *lowerer {
	return &lowerer{
		Program:  p,
		Builder:  ir.Builder{Func: f, Pos: f.Pos},
		blocks:   map[*ssa.BasicBlock]*ir.Block{},
		values:   map[ssa.Value][]*ir.Value{},
		phis:     map[*ssa.Phi][]*ir.Variable{},
		cursors:  map[ssa.Value]*ir.Variable{},
		literals: map[*ir.Object]bool{},
	}
}

// refuse reports a compile error at the current source position. It does not return.
func (l *lowerer) refuse(format string, args ...any) { ir.Refuse(l.Pos, format, args...) }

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

// param adds a parameter register that has the width and range of like, and returns the value that it holds.
func (l *lowerer) param(like ir.Variable) *ir.Value {
	v := l.New(ir.Value{Op: ir.Param, Int: int32(l.Params), Wide: like.Wide})
	v.Range = like.Range
	l.Params++
	return v
}

// lowerParams adds f's parameter registers: first the parts of the declared parameters, then a pointer for each large
// result, and last, if f is a closure, a pointer to its free variables.
func (l *lowerer) lowerParams(f *ssa.Function) {
	for _, p := range f.Params {
		for _, part := range l.shapeOf(p.Type()).parts() {
			l.values[p] = append(l.values[p], l.param(part))
		}
	}
	for result := range f.Signature.Results().Variables() {
		if l.shapeOf(result.Type()).large {
			l.resultPointers = append(l.resultPointers, l.param(anyWord))
		}
	}
	if len(f.FreeVars) > 0 {
		l.loadFreeVariables(f, l.param(anyWord))
	}
	if writesBeforeCopyingParams(f) {
		l.copyLargeParams(f)
	}
	// One register is kept spare, since every call of a function value passes a pointer to free variables.
	const maxParams = asm.MaxParams - 1
	resultRegisters := len(l.partsOf(f.Signature.Results()))
	if l.Params > maxParams || resultRegisters > asm.MaxParams {
		l.refuse("%s needs over %d registers for its parameters or results; pass a pointer", f.Name(), maxParams)
	}
}

// copyLargeParams makes each of f's large parameters a copy, in place of the caller's memory.
func (l *lowerer) copyLargeParams(f *ssa.Function) {
	for _, p := range f.Params {
		s := l.shapeOf(p.Type())
		if s.large {
			l.values[p] = l.load(l.firstPart(p), unknownSetting, s)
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
	endPos := l.Pos
	for _, dominated := range b.Dominees() {
		l.Pos = endPos // for any instructions at the block's start that have no position of their own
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
		l.Block.Controls = []*ir.Value{l.firstPart(in.Cond)}
	case *ssa.Return:
		l.lowerReturn(in)
	case *ssa.Panic:
		l.Check(l.Bool(false), panicMessage(in.X)) // a check that always fails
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
			l.store(pointers[0], unknownSetting, s, l.value(result))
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
