package ir

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A constantKey has the fields of Value that tell constants apart. A Const needs only its number, so [Func.Const] has
// a map of its own, with that smaller key.
type constantKey struct {
	op     Op
	n      int32
	bytes  [isa.Quadword]byte
	object *Object
	fn     *Func
}

// constant returns the value for the Quad, Address or FuncAddr that key describes. A function has only one value for
// each constant, so constants can be compared as pointers.
func (f *Func) constant(key constantKey) *Value {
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
func (f *Func) Bool(holds bool) *Value { return f.Const(truthValue(holds)) }

// Quad returns the constant with the given bytes, in the SPU's big-endian order. If its four words are equal, the
// result's Op is Const and not Quad.
func (f *Func) Quad(bytes [isa.Quadword]byte) *Value {
	wordsAlike := slices.Equal(bytes[:len(bytes)-Word], bytes[Word:]) // each word equals the next
	if wordsAlike {
		word := binary.BigEndian.Uint32(bytes[:])
		return f.Const(int32(word))
	}
	return f.constant(constantKey{op: Quad, bytes: bytes})
}

// Words returns the constant quadword that starts with the given words, at most four, and is zero after them.
func (f *Func) Words(words ...uint32) *Value {
	var bytes [isa.Quadword]byte
	for i, w := range words {
		binary.BigEndian.PutUint32(bytes[Word*i:], w)
	}
	return f.Quad(bytes)
}

// Decode returns the constant that the load m would read from the start of data. A doubleword is repeated in both
// halves of the result.
func (f *Func) Decode(data []byte, m Memory) *Value {
	switch m.Size {
	case isa.Quadword:
		return f.Quad([isa.Quadword]byte(data))
	case Doubleword:
		twice := slices.Repeat(data[:Doubleword], 2)
		return f.Quad([isa.Quadword]byte(twice))
	}
	var word [Word]byte
	copy(word[:], data[:m.Size])
	leftAligned := binary.BigEndian.Uint32(word[:])
	unusedBits := WordBits - ByteBits*m.Size
	if m.Signed() {
		return f.Const(int32(leftAligned) >> unusedBits)
	}
	return f.Const(int32(leftAligned >> unusedBits))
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
	if v.Op == Const {
		return f.Const(v.Int)
	}
	key := constantKey{op: v.Op, n: v.Int, object: v.Object, fn: v.Func}
	if v.Op == Quad {
		key.bytes = *v.Bytes
	}
	return f.constant(key)
}

// Log2 returns n and true if v is the constant 1<<n, taken as unsigned. Otherwise its second result is false.
func (v *Value) Log2() (int32, bool) {
	word := uint32(v.Int)
	isPower := v.Op == Const && bits.OnesCount32(word) == 1
	return int32(bits.TrailingZeros32(word)), isPower
}

// Contents returns the bytes of a Const or a Quad. For any other value, ok is false.
func (v *Value) Contents() (bytes [isa.Quadword]byte, ok bool) {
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
