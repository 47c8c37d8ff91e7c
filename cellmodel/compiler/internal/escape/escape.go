// Package escape is an escape analysis. It finds the variables that would need a heap, because a pointer to the
// variable may outlive the call, or the trip (iteration) of a loop, that created the variable.
//
// Each function gets a points-to analysis that is flow-insensitive and field-insensitive: it ignores the order of
// statements, and treats a whole struct as one object. The memory that a function can reach through its parameters is
// represented by a few placeholders, called places. The pointers that the function may store between places form its
// summary, and each call applies the callee's summary to the actual arguments.
package escape

import (
	"go/token"
	"go/types"
	"iter"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
)

// A place stands for memory that a function can reach but did not create.
type place struct {
	param int // the index of a parameter, or one of the constants below
	// depth counts further dereferences. Depth 0 is what the parameter points to, depth 1 is what the pointers in that
	// memory point to, and so on up to deepest.
	depth int
}

// These values of place.param stand for memory that is not reached through a parameter.
const (
	closure = -1 // the closure being called, which holds the pointers to the function's free variables
	globals = -2 // the package's variables
	results = -3 // the function's results, which hold pointers but are never pointed to
)

// deepest is the greatest depth of a place. A place at this depth also stands for all the memory that lies deeper.
// Any positive limit is safe, and this one is a choice: a greater one would report fewer needless escapes, with larger
// summaries.
const deepest = 2

// An effect says that a call may store, in the place holder, a pointer to the place target.
type effect struct{ holder, target place }

// An object is something that a pointer can point to: a variable of the function, or a place.
type object struct {
	variable ssa.Value // an Alloc or a MakeClosure; nil if the object is a place
	place    place
}

func (o object) isPlace() bool { return o.variable == nil }

// canHoldPointers reports whether a pointer may be stored in o. It is false only for a variable whose type has none.
func (o object) canHoldPointers() bool {
	alloc, isAlloc := o.variable.(*ssa.Alloc)
	if !isAlloc {
		return true
	}
	address := alloc.Type().Underlying().(*types.Pointer) // an Alloc's value is the address of its variable
	return hasPointers(address.Elem())
}

// objects is a set of objects.
type objects map[object]bool

// only returns the set whose only member is p.
func only(p place) objects { return objects{{place: p}: true} }

// An analysis is what the graphs of all functions share.
type analysis struct {
	summaries map[*ssa.Function]map[effect]bool // the effects of each function that have been found so far
	// indirect lists the functions that are used as values, any of which an indirect call may reach.
	indirect []*ssa.Function
}

// Find returns the variables of the given functions that may outlive their call or their trip of a loop. Each result is
// an Alloc or a MakeClosure. A callee that is not in functions is assumed to store no pointer, though it may return its
// arguments.
//
// The functions must be built in [ssa.NaiveForm], which keeps every variable in memory. Find does not notice a pointer
// that reaches a loop's next trip through a phi.
func Find(functions []*ssa.Function) []ssa.Value {
	a := &analysis{summaries: map[*ssa.Function]map[effect]bool{}, indirect: usedAsValues(functions)}
	for _, f := range functions {
		a.summaries[f] = map[effect]bool{}
	}
	graphs := make([]*graph, len(functions))
	for i, f := range functions {
		graphs[i] = &graph{analysis: a, function: f, pointsTo: map[ssa.Value]objects{}, holds: map[object]objects{}}
	}
	for changed := true; changed; {
		changed = false
		for _, g := range slices.Backward(graphs) { // callees tend to come after their callers
			g.solve()
			grew := g.summarise()
			if grew {
				changed = true
			}
		}
	}
	var escaping []ssa.Value
	for _, g := range graphs {
		escaping = append(escaping, g.escaping()...)
	}
	return escaping
}

// usedAsValues returns the functions that the given functions mention other than as the target of a direct call.
func usedAsValues(functions []*ssa.Function) []*ssa.Function {
	var values []*ssa.Function
	for _, f := range functions {
		for in := range load.Instructions(f) {
			operands := in.Operands(nil)
			if _, isCall := in.(*ssa.Call); isCall {
				operands = operands[1:] // skips the callee
			}
			for _, operand := range operands {
				value, isFunction := (*operand).(*ssa.Function)
				if isFunction && !slices.Contains(values, value) {
					values = append(values, value)
				}
			}
		}
	}
	return values
}

// A graph says what may point to what, within one function.
type graph struct {
	*analysis
	function *ssa.Function
	pointsTo map[ssa.Value]objects // what each value may point to
	holds    map[object]objects    // what the pointers within each object may point to
	grew     bool                  // whether a set in pointsTo or holds has grown in this round of solve
}

// solve applies the function's instructions until no set grows.
func (g *graph) solve() {
	for i, p := range g.function.Params {
		g.flow(p, only(place{param: i}))
	}
	for _, v := range g.function.FreeVars { // each is a pointer that is held in the closure, hence the depth
		g.flow(v, only(place{param: closure, depth: 1}))
	}
	g.grew = true
	for g.grew {
		g.grew = false
		for in := range load.Instructions(g.function) {
			g.apply(in)
		}
	}
}

// apply adds to the graph every pointer that an instruction may create, copy, load or store.
func (g *graph) apply(in ssa.Instruction) {
	switch in := in.(type) {
	case *ssa.Alloc:
		g.flow(in, objects{{variable: in}: true})
	case *ssa.MakeClosure:
		g.flow(in, objects{{variable: in}: true})
		for _, binding := range in.Bindings {
			g.store(g.targets(in), g.targets(binding))
		}
	case *ssa.Store:
		g.store(g.targets(in.Addr), g.targets(in.Val))
	case *ssa.Return:
		for _, result := range in.Results {
			g.store(only(place{param: results}), g.targets(result))
		}
	case *ssa.Call:
		g.call(in)
	case *ssa.UnOp:
		if in.Op == token.MUL && hasPointers(in.Type()) { // a load
			g.flow(in, g.contents(g.targets(in.X)))
		}
	case ssa.Value:
		g.flowFromOperands(in)
	}
}

// flowFromOperands records that v may point to anything that its operands may point to.
func (g *graph) flowFromOperands(v ssa.Value) {
	if hasPointers(v.Type()) {
		for _, operand := range v.(ssa.Instruction).Operands(nil) {
			g.flow(v, g.targets(*operand))
		}
	}
}

// targets returns what a value may point to.
func (g *graph) targets(v ssa.Value) objects {
	if _, ok := v.(*ssa.Global); ok {
		return only(place{param: globals})
	}
	return g.pointsTo[v]
}

// flow records that v may point to any object in targets.
func (g *graph) flow(v ssa.Value, targets objects) {
	if len(targets) > 0 && hasPointers(v.Type()) {
		g.pointsTo[v] = g.union(g.pointsTo[v], targets)
	}
}

// store records that each object in holders may contain a pointer to any object in targets.
func (g *graph) store(holders, targets objects) {
	if len(targets) == 0 {
		return
	}
	for holder := range holders {
		if holder.canHoldPointers() {
			g.holds[holder] = g.union(g.holds[holder], targets)
		}
	}
}

// union adds the members of its second argument to set, which may be nil, and returns the set. If the set grows, union
// sets g.grew.
func (g *graph) union(set, more objects) objects {
	if set == nil {
		set = objects{}
	}
	before := len(set)
	maps.Copy(set, more)
	g.grew = g.grew || len(set) > before
	return set
}

// contents returns the objects to which the pointers stored in holders may point. It models a load.
func (g *graph) contents(holders objects) objects {
	found := objects{}
	for holder := range holders {
		maps.Copy(found, g.holds[holder])
		if holder.isPlace() {
			// A place also holds the pointers that it had before the call. They point to the place one level deeper,
			// except that one place stands for all that the package's variables can reach.
			behind := holder.place
			if behind.param != globals {
				behind.depth = min(behind.depth+1, deepest)
			}
			found[object{place: behind}] = true
		}
	}
	return found
}

// call adds to the graph the pointers that a call may store or return.
func (g *graph) call(call *ssa.Call) {
	args := call.Call.Args
	switch callee := call.Call.Value.(type) {
	case *ssa.Builtin:
		copies := callee.Name() == "copy" || callee.Name() == "append"
		if copies && len(args) == 2 && elementsHavePointers(args[0].Type()) {
			destination, source := g.targets(args[0]), g.targets(args[1])
			g.store(destination, g.contents(source))
		}
		if len(args) > 0 {
			g.flow(call, g.targets(args[0])) // a builtin such as append may return its first argument
		}
	case *ssa.Function:
		g.applySummary(call, callee)
	case *ssa.MakeClosure:
		g.applySummary(call, callee.Fn.(*ssa.Function))
	default: // an indirect call
		for _, f := range g.indirect {
			if types.Identical(f.Signature, callee.Type().Underlying()) {
				g.applySummary(call, f)
			}
		}
	}
}

// applySummary applies the effects in callee's summary to the arguments and the result of call. A callee that has no
// summary is assumed to store nothing, but may return any of its arguments.
func (g *graph) applySummary(call *ssa.Call, callee *ssa.Function) {
	summary, known := g.summaries[callee]
	if !known {
		g.flowFromOperands(call)
	}
	for e := range summary {
		targets := g.actual(call, e.target)
		if e.holder.param == results {
			g.flow(call, targets)
		} else {
			g.store(g.actual(call, e.holder), targets)
		}
	}
}

// actual returns the caller's objects that the callee's place p stands for in the given call.
func (g *graph) actual(call *ssa.Call, p place) objects {
	var found objects
	switch p.param {
	case globals:
		return only(p)
	case closure:
		found = g.targets(call.Call.Value)
	default:
		found = g.targets(call.Call.Args[p.param])
	}
	for range p.depth {
		found = g.contents(found)
	}
	if p.depth == deepest {
		g.addReachable(found) // changes no set of the graph, since contents returned a new one
	}
	return found
}

// addReachable adds to set every object that can be reached from it through any number of pointers.
func (g *graph) addReachable(set objects) {
	size := 0
	for len(set) > size {
		size = len(set)
		maps.Copy(set, g.contents(set))
	}
}

// summarise brings the function's summary up to date, and reports whether it grew.
func (g *graph) summarise() bool {
	summary := g.summaries[g.function]
	before := len(summary)
	for holder, targets := range g.holds {
		for target := range targets {
			if holder.isPlace() && target.isPlace() {
				summary[effect{holder: holder.place, target: target.place}] = true
			}
		}
	}
	return len(summary) > before
}

// escaping returns the variables that something with a longer life may point to, in the order of their instructions.
func (g *graph) escaping() []ssa.Value {
	outlived := objects{}
	for holder, targets := range g.holds {
		for target := range targets {
			if target.isPlace() {
				continue
			}
			if holder.isPlace() || Repeats(target.variable, holder.variable) { // a place outlives the call
				outlived[target] = true
			}
		}
	}
	g.addReachable(outlived)
	var list []ssa.Value
	for in := range load.Instructions(g.function) {
		if v, ok := in.(ssa.Value); ok && outlived[object{variable: v}] {
			list = append(list, v)
		}
	}
	return list
}

// Repeats reports whether one call can execute the instruction that creates variable twice without executing the
// instruction that creates other in between. If it can, other outlives an instance of variable. With a nil other,
// Repeats reports whether variable is created in a loop.
func Repeats(variable, other ssa.Value) bool {
	start := variable.(ssa.Instruction).Block()
	seen := map[*ssa.BasicBlock]bool{}
	if other != nil {
		seen[other.(ssa.Instruction).Block()] = true // so that the search does not pass through other's block
	}
	if seen[start] { // the two are created in the same block
		return false
	}
	pending := slices.Clone(start.Succs)
	for len(pending) > 0 {
		b := pending[0]
		pending = pending[1:]
		if !seen[b] {
			seen[b] = true
			pending = append(pending, b.Succs...)
		}
	}
	return seen[start]
}

// hasPointers reports whether a value of type t can point to a variable. A string cannot, since the bytes of every
// string are constants.
func hasPointers(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Array:
		return hasPointers(t.Elem())
	case *types.Struct:
		return anyHasPointers(t.Fields())
	case *types.Tuple:
		return anyHasPointers(t.Variables())
	}
	return true
}

func anyHasPointers(variables iter.Seq[*types.Var]) bool {
	for v := range variables {
		if hasPointers(v.Type()) {
			return true
		}
	}
	return false
}

// elementsHavePointers reports whether a type is a slice whose elements have pointers.
func elementsHavePointers(t types.Type) bool {
	slice, ok := t.Underlying().(*types.Slice)
	return ok && hasPointers(slice.Elem())
}
