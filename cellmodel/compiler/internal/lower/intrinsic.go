package lower

import (
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An intrinsic lowers the call of a library function that the compiler implements itself.
type intrinsic func(*lowerer, *ssa.Call) []*ir.Value

// intrinsicOf returns the intrinsic that lowers calls of f, or nil if f is an ordinary function. The names are those
// that package machine and package spu's target.go declare.
func intrinsicOf(f *ssa.Function) intrinsic {
	path := load.PackagePath(f)
	if path != load.VectorPath && path != load.MachinePath {
		return nil
	}
	if f.Origin() != nil { // an instance of a generic function has its type arguments in its name
		f = f.Origin()
	}
	switch f.Name() {
	case "Cast", "Preferred", "preferred", "Float32bits", "Float32frombits", "Float64frombits":
		return (*lowerer).reinterpret
	case "Float64bits":
		return (*lowerer).float64Bits
	case "FMA":
		return (*lowerer).fusedMultiplyAdd
	case "Word", "Wide":
		return (*lowerer).byMnemonic
	case "execute":
		return (*lowerer).byOpcode
	case "Readch", "Readchcnt", "Writech":
		return (*lowerer).useChannel
	case "Load", "Store":
		return (*lowerer).accessQuadword
	case "Write":
		return (*lowerer).write
	case "Expect":
		return (*lowerer).expect
	case "Vectors":
		return (*lowerer).vectors
	case "kindOf":
		return (*lowerer).kindOf
	case "locate":
		return (*lowerer).locate
	}
	return nil
}

// firstParts returns the first part of each of operands.
func (l *lowerer) firstParts(operands []ssa.Value) []*ir.Value {
	var parts []*ir.Value
	for _, v := range operands {
		parts = append(parts, l.firstPart(v))
	}
	return parts
}

// reinterpret lowers a bit cast, which needs no instruction unless it must join the two words of a 64-bit integer.
func (l *lowerer) reinterpret(v *ssa.Call) []*ir.Value {
	x := l.value(v.Call.Args[0])
	if isDoubleword(x) {
		return one(l.Join(x[0], x[1]))
	}
	return x
}

// float64Bits lowers Float64bits, which splits a float64 into the two words of a uint64.
func (l *lowerer) float64Bits(v *ssa.Call) []*ir.Value {
	high, low := l.Split(l.firstPart(v.Call.Args[0]))
	return doubleword{high: high, low: low}.parts()
}

// fusedMultiplyAdd lowers FMA(x, y, z), which is x*y + z with one rounding.
func (l *lowerer) fusedMultiplyAdd(v *ssa.Call) []*ir.Value {
	args := l.firstParts(v.Call.Args)
	factors, addend := args[:2], args[2]
	// dfma adds the product to its target register, so the addend is its first operand.
	return one(l.WideInst(isa.Dfma, ir.NoImmediate, addend, factors[0], factors[1]))
}

// sourcesOf returns a copy of the first n of registers, where n is the number of registers that op reads.
func sourcesOf(op isa.Op, registers []*ir.Value) []*ir.Value {
	n := len(isa.Inst{Op: op}.Sources(nil))
	return slices.Clone(registers[:n])
}

// byMnemonic lowers machine.Word and machine.Wide, whose arguments are an instruction's mnemonic and its registers.
func (l *lowerer) byMnemonic(v *ssa.Call) []*ir.Value {
	mnemonic := constant.StringVal(v.Call.Args[0].(*ssa.Const).Value)
	in, known := isa.Lookup(mnemonic)
	if !known {
		l.refuse("the SPU has no instruction %s", mnemonic)
	}
	args := sourcesOf(in.Op, l.firstParts(v.Call.Args[1:]))
	wide := l.shapeOf(v.Type()).isVector()
	return one(l.New(ir.Value{Op: ir.Machine, Inst: in.Op, Args: args, Wide: wide}))
}

// byOpcode lowers spu.execute, which names an instruction by its opcode. The instruction's immediate operand may become
// a constant only after inlining, so for now it is passed as the last argument.
func (l *lowerer) byOpcode(v *ssa.Call) []*ir.Value {
	args := l.firstParts(v.Call.Args)
	opcode := args[0].Int // every call in package spu passes a constant
	immediate := args[1]
	registers := args[2:]
	op := isa.ByOpcode(uint16(opcode))
	operands := append(sourcesOf(op, registers), immediate)
	return one(l.New(ir.Value{Op: ir.Machine, Inst: op, Args: operands, LateImmediate: true, Wide: true}))
}

var channelOps = map[string]isa.Op{"Readch": isa.Rdch, "Readchcnt": isa.Rchcnt, "Writech": isa.Wrch}

// useChannel lowers spu.Readch, spu.Readchcnt and spu.Writech. A channel is a port through which the SPU reaches its
// DMA engine, mailboxes and signals.
func (l *lowerer) useChannel(v *ssa.Call) []*ir.Value {
	args := l.firstParts(v.Call.Args)
	slices.Reverse(args) // the channel number is the immediate operand, which goes last, as in byOpcode
	op := channelOps[v.Call.Value.Name()]
	return one(l.New(ir.Value{Op: ir.System, Inst: op, Args: args, LateImmediate: true}))
}

// accessQuadword lowers machine.Load and machine.Store. The address is a plain number, whose low four bits the SPU
// ignores.
func (l *lowerer) accessQuadword(v *ssa.Call) []*ir.Value {
	args := l.firstParts(v.Call.Args)
	m := ir.Memory{Size: isa.Quadword, Whole: true, Raw: true}
	address := args[0]
	isLoad := len(args) == 1
	if isLoad {
		return one(l.Load(address, m))
	}
	l.Store(address, args[1], m)
	return nil
}

// write lowers machine.Write. The SPU cannot do I/O, so it asks the PPE, the Cell's PowerPC core, to call fwrite. As in
// Linux's C library for the SPU, the request is a stop instruction with the address of a block that holds each argument
// in a quadword.
func (l *lowerer) write(v *ssa.Call) []*ir.Value {
	const fwrite = 18 // the request's number among the C99 functions that the PPE serves
	const stdout = 2  // the FILE handle of standard output
	text := l.value(v.Call.Args[0])
	address, length := text[addressPart], text[lengthPart]
	itemSize := l.Const(1)
	arguments := []*ir.Value{address, itemSize, length, l.Const(stdout)}
	block := ir.NewStatic(".fwrite", len(arguments)*isa.Quadword)
	for i, arg := range arguments {
		l.Store(l.Address(block, i*isa.Quadword), arg, ir.Memory{Size: ir.Word, Whole: true})
	}
	l.New(ir.Value{Op: ir.System, Inst: isa.Stop, Int: fwrite, Args: one(l.Address(block, 0))})
	return nil
}

// expect lowers spu.Expect and machine.Expect, which return a condition with a hint of its usual value.
func (l *lowerer) expect(v *ssa.Call) []*ir.Value {
	args := l.firstParts(v.Call.Args)
	condition, expected := args[0], args[1]
	if expected.Op != ir.Const {
		l.refuse("the second argument of Expect must be a constant")
	}
	return one(l.New(ir.Value{Op: ir.Expect, Args: one(condition), Int: expected.Int}))
}

// vectors lowers spu.Vectors, which views a slice of numbers as a slice of vectors.
func (l *lowerer) vectors(v *ssa.Call) []*ir.Value {
	s := l.sequenceOf(v.Call.Args[0])
	l.checkAlignment(s.address, isa.Quadword)
	perVector := isa.Quadword / s.element.size
	count := l.Op(ir.DivU, s.length, l.Int(perVector))
	return []*ir.Value{s.address, count, count} // the capacity equals the length
}

// kindOf lowers spu.kindOf[T] to the constant of package spu that describes the elements of T.
func (l *lowerer) kindOf(v *ssa.Call) []*ir.Value {
	callee := v.Call.Value.(*ssa.Function)
	t := callee.TypeArgs()[0]
	name := "signed"
	switch {
	case !isVectorType(t):
		name = "notVector"
	case isA(elementOf(t), types.IsFloat):
		name = "floating"
	case isA(elementOf(t), types.IsUnsigned):
		name = "unsigned"
	}
	return l.constant(callee.Origin().Pkg.Const(name).Value)
}

// locate lowers spu.locate, which returns a slice's address and its size in bytes.
func (l *lowerer) locate(v *ssa.Call) []*ir.Value {
	s := l.sequenceOf(v.Call.Args[0])
	return []*ir.Value{s.address, l.bytes(s, s.length)}
}
