package emit

import (
	"cmp"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// The SPU loads and stores only quadwords, at addresses whose low four bits it ignores. A scalar that shares its
// quadword is rotated out of it after a load, and shuffled into it before a store.

// inQuadword masks the low four bits of an address, which give the position of a byte within its quadword.
const inQuadword = isa.Quadword - 1

// quadwordShift is the base-2 logarithm of a quadword's size in bytes.
const quadwordShift = 4

// isAligned reports whether the address or offset v is known to be a multiple of 16.
func (x *expander) isAligned(v *ir.Value) bool {
	switch v.Op {
	case ir.Address, ir.Const:
		return v.Int%isa.Quadword == 0
	case ir.Shl:
		return v.HasConst(ir.Shl) && v.Args[1].Int >= quadwordShift
	case ir.Index:
		return x.aligned[v] || (x.isAligned(v.Args[0]) && x.isAligned(v.Args[1]))
	}
	return x.aligned[v]
}

// lowBits returns a word that has the same low four bits as address. It leaves out the terms that it knows to be
// multiples of 16.
func (x *expander) lowBits(address *ir.Value) *ir.Value {
	base, offset := address.SplitConstant()
	switch {
	case base.Op == ir.Address: // offset is zero, since folding adds it to base.Int
		return x.Const(base.Int & inQuadword)
	case x.isAligned(base):
		return x.Const(offset & inQuadword)
	case base.Op == ir.Index && x.isAligned(base.Args[0]):
		base = base.Args[1]
	case base.Op == ir.Index && x.isAligned(base.Args[1]):
		base = base.Args[0]
	}
	return x.plusLowBits(base, offset)
}

// plusLowBits returns a word with the same low four bits as v+n.
func (x *expander) plusLowBits(v *ir.Value, n int32) *ir.Value {
	base, offset := v.SplitConstant()
	return x.WithConst(ir.Add, base, (offset+n)&inQuadword)
}

// An addressing holds the instruction for each addressing mode of a load or of a store. The address is a register plus
// a constant (displaced), the sum of two registers (indexed), or a distance from the instruction itself (relative).
type addressing struct{ displaced, indexed, relative isa.Op }

var (
	loads  = addressing{displaced: isa.Lqd, indexed: isa.Lqx, relative: isa.Lqr}
	stores = addressing{displaced: isa.Stqd, indexed: isa.Stqx, relative: isa.Stqr}
)

// chooseAddressing picks the addressing mode for an access to the quadword that contains address. The result has the
// instruction and its address operands; the caller completes it and adds it to the block.
func (x *expander) chooseAddressing(forms addressing, address *ir.Value) ir.Value {
	// Relative addressing needs no register, but extends only isa.Reach bytes each way. The linker puts the smallest
	// variables nearest the code, so only small ones are addressed in that way. The limit is a choice.
	const largestRelative = 1024 // bytes
	base, offset := address.SplitConstant()
	if base.Op == ir.Address {
		o := base.Object
		offset = base.Int // offset was zero, since folding adds it to base.Int
		base = x.Address(o, 0)
		if o.Symbol != nil && o.Size <= largestRelative {
			return ir.Value{Inst: forms.relative, Object: o, Int: offset &^ inQuadword}
		}
		far := round.AlignDown(offset, isa.DisplacementLimit)
		if far > 0 {
			// The offset is too large for a displacement. Its upper bits move into the base, which nearby accesses can
			// then share.
			base = x.Address(o, int(far))
			offset -= far
		}
	}
	if x.isAligned(base) {
		offset &^= inQuadword
	}
	addsTwoRegisters := base.Op == ir.Index && base.Args[1].Op != ir.Const
	if addsTwoRegisters {
		pointer, index := base.Args[0], base.Args[1]
		offsetIsFree := offset == 0 || pointer.Op == ir.Address // an Address absorbs it
		if offsetIsFree {
			pointer = x.WithConst(ir.Index, pointer, offset)
			return ir.Value{Inst: forms.indexed, Args: []*ir.Value{pointer, index}}
		}
	}
	if offset%isa.Quadword == 0 && isa.FitsSigned(offset, isa.DisplacementLimit) {
		return ir.Value{Inst: forms.displaced, Args: []*ir.Value{base}, Int: offset}
	}
	return ir.Value{Inst: forms.indexed, Args: []*ir.Value{base, x.Const(offset)}}
}

func (x *expander) loadQuadword(address *ir.Value, a access) *ir.Value {
	v := x.chooseAddressing(loads, address)
	v.Op = ir.Machine
	v.Access = a
	v.Wide = true
	return x.New(v)
}

func (x *expander) storeQuadword(address, contents *ir.Value, a access) *ir.Value {
	v := x.chooseAddressing(stores, address)
	v.Op = ir.System
	v.Access = a
	v.Args = append([]*ir.Value{contents}, v.Args...)
	return x.New(v)
}

// wholeAddress returns the address to use for a Load or a Store v that has a quadword to itself. A narrow scalar lies a
// few bytes into its quadword, in the preferred slot. If the address visibly includes that offset, wholeAddress removes
// it, so that the rest can be a displacement. It also records in x.aligned what the access proves of its base.
func (x *expander) wholeAddress(v *ir.Value) *ir.Value {
	address := v.Args[0]
	base, offset := address.SplitConstant()
	slot := int32(ir.PreferredOffset(v.Memory.Size))
	if (offset & inQuadword) != slot {
		return address
	}
	isScalarField := v.Memory.Size < isa.Quadword && v.Memory.Place > 0 // a positive Place is a field of a struct
	// If-conversion uses a Select to divert an unwanted access to a scratch quadword, so such a base need not point
	// to a struct.
	mayBeScratch := base.Op == ir.Select
	if isScalarField && slot == 0 && !mayBeScratch {
		x.aligned[base] = true // the field starts a quadword, and its offset from base is a multiple of 16
	}
	return x.WithConst(ir.Index, address, -slot)
}

// load expands a Load into one or two quadword loads, and the instructions that extract the result.
func (x *expander) load(v *ir.Value) *ir.Value {
	address := v.Args[0]
	m := v.Memory
	a := v.Access.(access)
	switch {
	case m.Whole && m.Signed():
		// The sign extension in memory may be stale, since a store through a pointer changes only the scalar's own
		// bytes.
		quad := x.loadQuadword(x.wholeAddress(v), a)
		return x.Narrow(quad, m)
	case m.Whole || (m.Size == isa.Quadword && x.isAligned(address)):
		return x.loadQuadword(x.wholeAddress(v), a)
	case m.Size < isa.Quadword:
		quad := x.loadQuadword(address, a)
		return x.element(quad, x.lowBits(address), m)
	}
	return x.loadUnaligned(address, a)
}

// loadUnaligned loads a vector from an address of any alignment, by shuffling it out of the quadwords that hold its
// first and last bytes.
func (x *expander) loadUnaligned(address *ir.Value, a access) *ir.Value {
	left := x.loadQuadword(address, a)
	right := x.loadQuadword(x.WithConst(ir.Index, address, isa.Quadword-1), a)
	start := x.WithConst(ir.And, x.lowBits(address), inQuadword)
	const lowByteEverywhere = 0x03030303 // the shufb pattern that copies byte 3, the low byte of a word, to all 16
	starts := x.WideInst(isa.Shufb, ir.NoImmediate, start, start, x.Const(lowByteEverywhere))
	ascending := x.Quad([16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
	// The pattern is the bytes start, start+1, ..., start+15. Adding words gives that, since no byte's sum carries.
	pattern := x.WideInst(isa.A, ir.NoImmediate, starts, ascending)
	return x.WideInst(isa.Shufb, ir.NoImmediate, left, right, pattern)
}

// element extracts a scalar from quad into the preferred slot, and extends it to a word if it is narrower. The scalar
// starts at the byte position, which is taken modulo 16.
func (x *expander) element(quad, position *ir.Value, m ir.Memory) *ir.Value {
	rotated := func(bytes *ir.Value) *ir.Value {
		if bytes.Op == ir.Const && bytes.Int%isa.Quadword == 0 {
			return quad
		}
		return x.WideInst(isa.Rotqby, ir.NoImmediate, quad, bytes)
	}
	// With a signed byte rotated to the top of the word, one arithmetic shift extends it. In the preferred slot it
	// would take two instructions: byte to halfword, and halfword to word.
	if m.Size == 1 && m.Signed() {
		return x.WithConst(ir.Sar, rotated(position), ir.WordBits-ir.ByteBits)
	}
	toPreferredSlot := x.plusLowBits(position, -int32(ir.PreferredOffset(m.Size)))
	return x.Narrow(rotated(toPreferredSlot), m)
}

// insertion returns the shufb pattern that inserts a scalar of size bytes into a quadword, at the byte position.
func (x *expander) insertion(position *ir.Value, size int) *ir.Value {
	base, offset := position.SplitConstant()
	return x.WideInst(isa.InsertionControls[size], offset&inQuadword, base)
}

// allBytes is the byte mask that selects all 16 bytes of a vector.
const allBytes = 0xffff

// store expands a Store into one quadword store if it can, and otherwise into a read-modify-write.
func (x *expander) store(v *ir.Value) *ir.Value {
	address := v.Args[0]
	contents := v.Args[1]
	m := v.Memory
	a := v.Access.(access)
	hasMask := v.Int != 0 // combineStores puts a bit in Int for each byte to write
	mask := cmp.Or(v.Int, allBytes)
	wholeVector := m.Size == isa.Quadword && mask == allBytes
	switch {
	case m.Whole || (wholeVector && x.isAligned(address)):
		return x.storeQuadword(x.wholeAddress(v), contents, a)
	case hasMask || m.Size == isa.Quadword:
		return x.storeBytes(address, contents, mask, a)
	}
	a.merges = true
	position := x.lowBits(address)
	old := x.loadQuadword(address, a)
	scalar := x.lowBytes(contents, m.Size)
	pattern := x.insertion(position, m.Size)
	merged := x.WideInst(isa.Shufb, ir.NoImmediate, scalar, old, pattern)
	return x.storeQuadword(address, merged, a)
}

// storeBytes stores some bytes of vector at an address of any alignment. The mask has a bit for each byte to store,
// with bit 15 for the first, and all of those bytes lie within a.Size bytes of address. They may straddle two
// quadwords, each of which gets a read-modify-write.
func (x *expander) storeBytes(address, vector *ir.Value, mask int32, a access) *ir.Value {
	a.merges = true
	position := x.lowBits(address)
	start := x.WithConst(ir.And, position, inQuadword)
	rotated := vector
	if !start.Is(0) {
		rotated = x.WideInst(isa.Rotqby, ir.NoImmediate, vector, x.Negate(position))
	}
	// byteMask shifts bits right by the store's offset in its quadword, and expands each of the low 16 to a byte. The
	// instruction selb takes the bytes that such a mask marks from its second operand, and the rest from its first.
	byteMask := func(bits int32) *ir.Value {
		shifted := x.Op(ir.Shr, x.Const(bits), start)
		return x.WideInst(isa.Fsmb, ir.NoImmediate, shifted)
	}
	inFirst := byteMask(mask)
	first := x.WideInst(isa.Selb, ir.NoImmediate, x.loadQuadword(address, a), rotated, inFirst)
	mayStraddle := start.Op != ir.Const || int(start.Int)+a.Size > isa.Quadword
	if mayStraddle {
		// The first and last bytes may turn out to lie in the same quadword. The store at the end of this function
		// comes later, and then overwrites this store with the right contents.
		end := x.WithConst(ir.Index, address, int32(a.Size-1))
		old := x.loadQuadword(end, a)
		var second *ir.Value
		if mask == allBytes { // the second quadword takes just the bytes that the first does not
			second = x.WideInst(isa.Selb, ir.NoImmediate, rotated, old, inFirst)
		} else {
			inSecond := byteMask(mask << isa.Quadword) // the bits that byteMask(mask) shifts out
			second = x.WideInst(isa.Selb, ir.NoImmediate, old, rotated, inSecond)
		}
		x.storeQuadword(end, second, a)
	}
	return x.storeQuadword(address, first, a)
}

// lowBytes returns a word whose low size bytes equal those of v. It drops the masks and sign extensions that change
// only the upper bytes, which a narrow store ignores.
func (x *expander) lowBytes(v *ir.Value, size int) *ir.Value {
	if size >= ir.Word {
		return v
	}
	needed := ir.LowBytes(size)
	masksOnlyUpper := v.HasConst(ir.And) && (v.Args[1].Int&needed) == needed
	extendsOnlyUpper := v.Op == ir.SignExtend && int(v.Int) >= size
	switch {
	case masksOnlyUpper || extendsOnlyUpper:
		return x.lowBytes(v.Args[0], size)
	case v.HasConst(ir.Add):
		return x.Op(ir.Add, x.lowBytes(v.Args[0], size), v.Args[1])
	}
	return v
}
