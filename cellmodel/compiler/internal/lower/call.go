package lower

import (
	"go/types"
	"math"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// lowerCall lowers a call of a builtin, an intrinsic, a function or a function value, and returns the parts of its
// results. A part is what one register holds of a value. The arguments are in the order that lowerParams expects.
func (l *lowerer) lowerCall(v *ssa.Call) []*ir.Value {
	call := v.Common()
	if call.IsInvoke() {
		l.checkType(call.Value.Type()) // refuses the interface
	}
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return l.builtin(builtin.Name(), v)
	}
	callee, direct := call.Value.(*ssa.Function)
	if direct {
		if lowerIntrinsic := intrinsicOf(callee); lowerIntrinsic != nil {
			return lowerIntrinsic(l, v)
		}
	}
	var args []*ir.Value
	for _, arg := range call.Args {
		args = append(args, l.materialise(arg)...)
	}
	results := call.Signature().Results()
	var resultPointers []*ir.Value // where the callee leaves the large results
	for result := range results.Variables() {
		s := l.shapeOf(result.Type())
		if s.large {
			resultPointers = append(resultPointers, l.temporary(s))
		}
	}
	args = append(args, resultPointers...)
	function := l.value(call.Value)
	code, freeVariables := function[0], function[1]
	if !direct {
		l.dereference(call.Value)          // only for its nil check
		args = append(args, freeVariables) // ignored by a callee that is not a closure
	}
	return l.callInto(code, args, results, resultPointers)
}

// call adds a call of the function at the address code, and returns the parts of its results. No result may be large.
func (l *lowerer) call(code *ir.Value, args []*ir.Value, results *types.Tuple) []*ir.Value {
	return l.callInto(code, args, results, nil)
}

// callInto is like call, but allows large results. The callee leaves them at the addresses in resultPointers, which the
// caller must also have put in args.
func (l *lowerer) callInto(
	code *ir.Value, args []*ir.Value, results *types.Tuple, resultPointers []*ir.Value,
) []*ir.Value {
	call := l.New(ir.Value{Op: ir.Call, Args: append(one(code), args...)})
	var parts []*ir.Value
	for result := range results.Variables() {
		s := l.shapeOf(result.Type())
		if s.large {
			parts = append(parts, resultPointers[0])
			resultPointers = resultPointers[1:]
			continue
		}
		for _, part := range s.parts() {
			returned := l.New(ir.Value{Op: ir.Result, Args: one(call), Int: call.Int, Wide: part.Wide})
			returned.Range = part.Range
			parts = append(parts, returned)
			call.Int++ // counts the call's results, and so numbers the next one
		}
	}
	return parts
}

// runtime adds a call of the named function of the compiler's runtime library, and returns the parts of its results.
func (l *lowerer) runtime(name string, args ...*ir.Value) []*ir.Value {
	f := l.source.Runtime(name)
	return l.call(l.FuncAddr(l.function(f)), args, f.Signature.Results())
}

// freeVariableAccess describes the load or store of one part of a closure's free variables. Each part has a quadword
// to itself, which only makeClosure and loadFreeVariables touch. Alias analysis needs only that those two agree on
// the Class, so one Class serves for all wide parts and another for all words, whatever their types.
func freeVariableAccess(part ir.Variable) ir.Memory {
	const place = math.MaxInt32 // differs from the Place of every struct field
	if part.Wide {
		return ir.Memory{Size: isa.Quadword, Class: ir.Float64, Place: place, Whole: true}
	}
	return ir.Memory{Size: ir.Word, Class: ir.Pointer, Place: place, Whole: true}
}

// makeClosure copies the closure's free variables to memory. It returns the two parts of a function value: the address
// of the code and the address of the free variables.
func (l *lowerer) makeClosure(v *ssa.MakeClosure) []*ir.Value {
	variables := &ir.Object{} // grows by a quadword with each part that is stored
	if l.isStatic(v) {
		variables = ir.NewStatic(".closure", 0)
	}
	for _, binding := range v.Bindings {
		s := l.shapeOf(binding.Type())
		if s.large {
			l.refuse("a method value cannot copy so large a receiver; use a pointer")
		}
		for i, part := range s.parts() {
			end := l.Address(variables, variables.Size)
			l.Store(end, l.value(binding)[i], freeVariableAccess(part))
			variables.Size += isa.Quadword
		}
	}
	if variables.Symbol != nil {
		variables.Symbol.Size = variables.Size
	}
	code := l.firstPart(v.Fn)
	return []*ir.Value{code, l.Address(variables, 0)}
}

// loadFreeVariables loads, on entry to the closure f, the free variables that makeClosure stored at address.
func (l *lowerer) loadFreeVariables(f *ssa.Function, address *ir.Value) {
	offset := 0
	for _, v := range f.FreeVars {
		for _, part := range l.shapeOf(v.Type()).parts() {
			loaded := l.Load(l.offset(address, offset), freeVariableAccess(part))
			l.values[v] = append(l.values[v], loaded)
			offset += isa.Quadword
		}
	}
}
