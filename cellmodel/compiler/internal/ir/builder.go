package ir

import (
	"encoding/binary"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A constantKey has the fields of Value that tell constants apart.
type constantKey struct {
	op     Op
	n      int32
	bytes  [16]byte
	object *Object
	fn     *Func
}

// constant returns the value for the constant that key describes. A function has only one value for each constant, so
// constants can be compared as pointers.
func (f *Func) constant(key constantKey) *Value {
	if key.op == Const {
		return f.Const(key.n)
	}
	if v := f.constants[key]; v != nil {
		return v
	}
	v := f.NewValue(Value{Op: key.op, Int: key.n, Object: key.object, Func: key.fn, Range: AnyWord})
	if key.op == Quad {
		bytes := key.bytes
		v.Bytes = &bytes
		v.Wide = true
	}
	if f.constants == nil {
		f.constants = map[constantKey]*Value{}
	}
	f.constants[key] = v
	return v
}

// Const returns the constant that has n in each of its four words.
func (f *Func) Const(n int32) *Value {
	if v := f.words[n]; v != nil {
		return v
	}
	v := f.NewValue(Value{Op: Const, Int: n, Range: Range{Min: int64(n), Max: int64(n)}})
	if f.words == nil {
		f.words = map[int32]*Value{}
	}
	f.words[n] = v
	return v
}

// Int is like Const, for a size or an offset.
func (f *Func) Int(n int) *Value { return f.Const(int32(n)) }

// Bool returns the constant for true, which is all ones, or for false, which is zero.
func (f *Func) Bool(holds bool) *Value { return f.Const(mask(holds)) }

// Quad returns the constant with the given bytes, in the SPU's big-endian order. If its four words are equal, the
// result's Op is Const and not Quad.
func (f *Func) Quad(bytes [16]byte) *Value {
	wordsAlike := slices.Equal(bytes[:len(bytes)-Word], bytes[Word:]) // each word equals the next
	if wordsAlike {
		return f.Const(int32(binary.BigEndian.Uint32(bytes[:])))
	}
	return f.constant(constantKey{op: Quad, bytes: bytes})
}

// Words returns the constant quadword that consists of the given words, of which there are at most four.
func (f *Func) Words(words ...uint32) *Value {
	var bytes [16]byte
	for i, w := range words {
		binary.BigEndian.PutUint32(bytes[Word*i:], w)
	}
	return f.Quad(bytes)
}

// Address returns the constant pointer to the byte at offset in o.
func (f *Func) Address(o *Object, offset int) *Value {
	return f.constant(constantKey{op: Address, object: o, n: int32(offset)})
}

// FuncAddr returns the address of a function.
func (f *Func) FuncAddr(callee *Func) *Value {
	return f.constant(constantKey{op: FuncAddr, fn: callee})
}

// Import returns f's own value for v, which is a constant of another function.
func (f *Func) Import(v *Value) *Value {
	key := constantKey{op: v.Op, n: v.Int, object: v.Object, fn: v.Func}
	if v.Op == Quad {
		key.bytes = *v.Bytes
	}
	return f.constant(key)
}

// Contents returns the bytes of a Const or a Quad.
func (v *Value) Contents() (bytes [16]byte, ok bool) {
	switch v.Op {
	case Quad:
		return *v.Bytes, true
	case Const:
		for i := 0; i < len(bytes); i += Word {
			binary.BigEndian.PutUint32(bytes[i:], uint32(v.Int))
		}
		return bytes, true
	}
	return bytes, false
}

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

// IsZero returns whether a word is zero.
func (b *Builder) IsZero(x *Value) *Value { return b.WithConst(Eq, x, 0) }

// Not returns the complement of a word.
func (b *Builder) Not(x *Value) *Value { return b.WithConst(Xor, x, -1) }

// Select returns the word x if a condition is true, and otherwise y.
func (b *Builder) Select(condition, x, y *Value) *Value { return b.SelectAny(condition, x, y, false) }

// SelectAny is like Select, for values that may be wide.
func (b *Builder) SelectAny(condition, x, y *Value, wide bool) *Value {
	return b.New(Value{Op: Select, Args: []*Value{condition, x, y}, Wide: wide})
}

// Inst returns the result of an instruction on words. The arguments are the registers that it reads, in the order of
// its operands.
func (b *Builder) Inst(op isa.Op, imm int32, args ...*Value) *Value {
	return b.New(Value{Op: Machine, Inst: op, Int: imm, Args: args})
}

// WideInst is like Inst, for a result of more than a word.
func (b *Builder) WideInst(op isa.Op, imm int32, args ...*Value) *Value {
	return b.New(Value{Op: Machine, Inst: op, Int: imm, Args: args, Wide: true})
}

// Narrow truncates x to the size of the scalar type to, and then sign-extends or zero-extends it to a word again.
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
	m = Memory{Size: m.Size, Class: m.Class}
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
// If v folds to something simpler, or an earlier value computes the same, New returns that value and adds no copy.
func (b *Builder) New(v Value) *Value {
	v.Pos = b.Pos
	v.Range = AnyWord
	return b.Add(b.NewValue(v))
}

// Add is like New, but takes a value that NewValue has already allocated.
func (b *Builder) Add(v *Value) *Value {
	if simpler := b.fold(v); simpler != nil {
		return simpler
	}
	if b.known != nil && (v.IsPure() || v.IsCheck()) {
		latest := b.known.slot(v)
		earlier := *latest
		if earlier != nil && earlier.Block.Dominates(b.Block) && earlier.Object == v.Object {
			return earlier
		}
		*latest = v
	}
	b.Block.Append(v)
	return v
}

// Rewrite rebuilds every block, visiting each value except the phis after the values that dominate it. It takes the
// value out of its block and calls replace, which may build other values and return the one to use instead. If replace
// is nil or returns nil, the original value is added again, and so goes through folding and common subexpression
// elimination.
func (f *Func) Rewrite(replace func(*Builder, *Value) *Value) {
	f.Analyse()
	f.known.reset(f.Size())
	b := &Builder{Func: f, known: &f.known}
	b.rewrite(f.Blocks[0], replace)
	f.Resolve()
}

// rewrite does the work of Rewrite for block, and then for the blocks that it dominates.
func (b *Builder) rewrite(block *Block, replace func(*Builder, *Value) *Value) {
	for _, phi := range block.Phis {
		resolveAll(phi.Args)
		phi.Range = phi.Bounds(staticRange)
	}
	values := block.Values
	block.Values = make([]*Value, 0, len(values))
	b.Block = block
	for _, v := range values {
		resolveAll(v.Args)
		b.Pos = v.Pos
		var w *Value
		if replace != nil {
			w = replace(b, v)
		}
		if w == nil {
			w = b.Add(v)
		}
		v.ReplaceWith(w)
	}
	for _, d := range block.Dominated {
		b.rewrite(d, replace)
	}
}
