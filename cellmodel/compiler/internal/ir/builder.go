package ir

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Builder adds values to the end of Block, and gives them the source position Pos.
type Builder struct {
	*Func
	Block *Block
	Pos   asm.Position

	// known holds the latest value for each distinct computation, for common subexpression elimination. It is nil
	// except while Rewrite walks the dominator tree.
	known *valueTable
}

// At returns a builder for the end of a block.
func (f *Func) At(b *Block) *Builder { return &Builder{Func: f, Block: b, Pos: b.Pos} }

// Op adds the operation op on the words args, and returns its result.
func (b *Builder) Op(op Op, args ...*Value) *Value { return b.New(Value{Op: op, Args: args}) }

// WithConst is like Op, with the word x and the constant n as the arguments.
func (b *Builder) WithConst(op Op, x *Value, n int32) *Value { return b.Op(op, x, b.Const(n)) }

// Negate returns zero minus a word.
func (b *Builder) Negate(x *Value) *Value { return b.Op(Sub, b.Const(0), x) }

// IsZero returns a truth value that says whether a word is zero.
func (b *Builder) IsZero(x *Value) *Value { return b.WithConst(Eq, x, 0) }

// Not returns the complement of a word.
func (b *Builder) Not(x *Value) *Value { return b.WithConst(Xor, x, allOnes) }

// Select returns the word x if a condition is true, and otherwise y.
func (b *Builder) Select(condition, x, y *Value) *Value { return b.Op(Select, condition, x, y) }

// SelectAny is like Select, for values of any size. wide says that they are more than a word.
func (b *Builder) SelectAny(condition, x, y *Value, wide bool) *Value {
	return b.New(Value{Op: Select, Args: []*Value{condition, x, y}, Wide: wide})
}

// NoImmediate stands for the immediate operand of an instruction that has none.
const NoImmediate = 0

// Inst returns the result of an instruction on words, whose immediate operand, if it has one, is imm. The arguments are
// the registers that it reads, in the order of its operands.
func (b *Builder) Inst(op isa.Op, imm int32, args ...*Value) *Value {
	return b.New(Value{Op: Machine, Inst: op, Int: imm, Args: args})
}

// WideInst is like Inst, for a result of more than a word.
func (b *Builder) WideInst(op isa.Op, imm int32, args ...*Value) *Value {
	return b.New(Value{Op: Machine, Inst: op, Int: imm, Args: args, Wide: true})
}

// Narrow truncates x to the size of the given scalar type, and then sign-extends or zero-extends it to a word again.
func (b *Builder) Narrow(x *Value, to Memory) *Value {
	switch {
	case to.Size >= Word:
		return x
	case to.Signed():
		return b.New(Value{Op: SignExtend, Args: []*Value{x}, Int: int32(to.Size)})
	}
	return b.WithConst(And, x, LowBytes(to.Size))
}

// LowBytes returns the mask of the n least significant bytes of a word.
func LowBytes(n int) int32 { return (1 << (ByteBits * n)) - 1 }

// Extract returns the element of quad that starts at the byte offset. The element's size and signedness come from m.
func (b *Builder) Extract(quad *Value, offset int, m Memory) *Value {
	m = Memory{Size: m.Size, Class: m.Class} // the other fields describe memory, which an Extract does not touch
	return b.New(Value{Op: Extract, Args: []*Value{quad}, Int: int32(offset), Memory: m, Wide: m.Wide()})
}

// Insert returns a copy of quad in which element replaces the size bytes that start at offset.
func (b *Builder) Insert(quad, element *Value, offset, size int) *Value {
	return b.New(Value{
		Op:     Insert,
		Args:   []*Value{quad, element},
		Int:    int32(offset),
		Memory: Memory{Size: size},
		Wide:   true,
	})
}

// Join returns the doubleword that two words make.
func (b *Builder) Join(high, low *Value) *Value {
	return b.New(Value{Op: Join, Args: []*Value{high, low}, Wide: true})
}

// Split is the inverse of Join.
func (b *Builder) Split(doubleword *Value) (high, low *Value) {
	high = b.Extract(doubleword, 0, Memory{Size: Word})
	low = b.Extract(doubleword, Word, Memory{Size: Word})
	return high, low
}

// Load adds a load from address, as described by m, and returns the loaded value.
func (b *Builder) Load(address *Value, m Memory) *Value {
	return b.New(Value{Op: Load, Args: []*Value{address}, Memory: m, Wide: m.Wide()})
}

// Store writes x at an address.
func (b *Builder) Store(address, x *Value, m Memory) {
	b.New(Value{Op: Store, Args: []*Value{address, x}, Memory: m})
}

// Check ends the run with a fault unless a condition is true.
func (b *Builder) Check(condition *Value, fault string) {
	b.New(Value{Op: Check, Args: []*Value{condition}, Fault: fault})
}

// Get returns the present value of a variable.
func (b *Builder) Get(x *Variable) *Value { return b.New(Value{Op: Get, Variable: x, Wide: x.Wide}) }

// Set assigns v to the variable x.
func (b *Builder) Set(x *Variable, v *Value) { b.New(Value{Op: Set, Variable: x, Args: []*Value{v}}) }

// New adds a copy of v to the block, at the builder's source position, and returns the value that the caller must use.
// If v folds to something simpler, New returns that value and adds no copy. During [Func.Rewrite] it likewise returns
// an earlier value that computes the same.
func (b *Builder) New(v Value) *Value {
	v.Pos = b.Pos
	v.Range = AnyWord
	return b.Add(b.NewValue(v))
}

// Add is like New, but takes a value that NewValue has already allocated, and keeps its source position.
func (b *Builder) Add(v *Value) *Value {
	simpler := b.fold(v)
	if simpler != nil {
		return simpler
	}
	reusable := v.IsPure() || v.IsCheck()
	if reusable && b.known != nil {
		latest := b.known.slot(v)
		earlier := *latest
		if earlier != nil && earlier.Block.Dominates(b.Block) {
			return earlier
		}
		*latest = v
	}
	b.Block.Append(v)
	return v
}
