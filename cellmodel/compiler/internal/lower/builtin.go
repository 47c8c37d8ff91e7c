package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// builtin lowers v, a call of the named built-in function. Names that start with "ssa:" are internal to go/ssa.
func (l *lowerer) builtin(name string, v *ssa.Call) []*ir.Value {
	args := v.Call.Args
	switch name {
	case "len", "cap":
		return one(l.length(args[0], name == "cap"))
	case "min", "max":
		result := l.value(args[0])
		for _, arg := range args[1:] {
			result = l.extreme(v.Type(), result, l.value(arg), name == "min")
		}
		return result
	case "copy":
		dst := l.sequenceOf(args[0])
		src := l.sequenceOf(args[1])
		dstIsShorter := l.Op(ir.Less, dst.length, src.length)
		count := l.Select(dstIsShorter, dst.length, src.length)
		l.move(dst, dst.address, src.address, count)
		return one(count)
	case "clear":
		l.checkType(args[0].Type()) // refuses a map
		s := l.sequenceOf(args[0])
		return l.runtime("Clear", s.address, l.bytes(s, s.length))
	case "append":
		return l.append(l.sequenceOf(args[0]), l.sequenceOf(args[1]))
	case "print", "println":
		l.print(args, name == "println")
		return nil
	case "ssa:wrapnilchk": // checks the pointer through which a value method is called
		return one(l.dereference(args[0]))
	case "ssa:deferstack": // the list of deferred calls, which is nil because defer is refused
		return one(l.Const(0))
	}
	l.refuse("the SPU's subset of Go has no %s", name)
	return nil
}

// length lowers len(v), or cap(v) if capacity is set.
func (l *lowerer) length(v ssa.Value, capacity bool) *ir.Value {
	t := v.Type()
	if _, ok := t.Underlying().(*types.Pointer); ok {
		t = elementOf(t)
	}
	l.checkType(t)
	if _, ok := t.Underlying().(*types.Array); ok {
		return l.arrayLength(t)
	}
	if capacity {
		return l.value(v)[capacityPart]
	}
	return l.value(v)[lengthPart]
}

// move copies count elements, of the same type as those of s, from the address src to the address dst. The two ranges
// may overlap. A short copy of constant length becomes loads followed by stores, and any other calls the runtime.
func (l *lowerer) move(s sequence, dst, src, count *ir.Value) {
	// The most scalars or vectors that are copied without a call: a choice, which trades code size for the call's time.
	const maxInlineLeaves = 4
	// A negative count can only follow a failed bounds check, so its copy never runs.
	hasUsableCount := count.Op == ir.Const && count.Int >= 0
	leavesEach := max(len(s.element.leaves), 1) // an empty element counts as one, which bounds the loops below
	leaves := int(count.Int) * leavesEach
	isShort := !s.element.large && leaves <= maxInlineLeaves
	if !hasUsableCount || !isShort {
		l.runtime("Move", dst, src, l.bytes(s, count))
		return
	}
	elements := make([][]*ir.Value, count.Int)
	for i := range elements {
		elements[i] = l.load(l.offset(src, i*s.element.size), arrayElement, s.element)
	}
	for i, element := range elements {
		l.store(l.offset(dst, i*s.element.size), arrayElement, s.element, element)
	}
}

// append lowers append(s, more...). There is no heap, so exceeding the capacity of s is a fault.
func (l *lowerer) append(s, more sequence) []*ir.Value {
	length := l.Op(ir.Add, s.length, more.length)
	l.checkAtMost(length, s.capacity, "append beyond a slice's capacity, which would need a heap")
	l.move(s, l.addressAt(s, s.length), more.address, more.length)
	return []*ir.Value{s.address, length, s.capacity}
}

// printers names the runtime's print function for each class of scalar that is not an integer.
var printers = map[ir.Class]string{ir.Bool: "PrintBool", ir.Float32: "PrintFloat32", ir.Float64: "PrintFloat64"}

// print lowers a call of print, or of println if line is set.
func (l *lowerer) print(args []ssa.Value, line bool) {
	if !l.whole {
		l.refuse("only a whole program can print; a routine returns its result, or writes it to a slice")
	}
	for i, arg := range args {
		if line && i > 0 {
			l.runtime("PrintByte", l.Const(' '))
		}
		l.runtime(l.printerOf(arg.Type()), l.value(arg)...)
	}
	if line {
		l.runtime("PrintByte", l.Const('\n'))
	}
	l.runtime("Flush")
}

// printerOf returns the name of the runtime's function that prints a type.
func (l *lowerer) printerOf(t types.Type) string {
	l.checkType(t)
	switch {
	case isA(t, types.IsString):
		return "PrintString"
	case isA(t, types.IsBoolean|types.IsFloat):
		return printers[l.memoryOf(t).Class]
	case !isA(t, types.IsInteger):
		l.refuse("the SPU prints numbers, truth values and strings, and not a %s", l.typeName(t))
	}
	return "Print" + l.runtimeInteger(t)
}
