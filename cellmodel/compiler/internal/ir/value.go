// Package ir is the compiler's intermediate form: functions of blocks of values, in static single assignment.
//
// Every value fits one register, which is a quadword of 16 bytes. Most are words in its first four, the preferred slot:
// an integer narrower than a word is extended as its type says, one of 64 bits is two values, and a truth value is all
// ones or zero. A [Builder] folds constants and finds common subexpressions as it adds values, so every pass that makes
// code gets both.
package ir

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The sizes of scalars, in bytes.
const (
	Halfword   = 2
	Word       = 4
	Doubleword = 8
)

// The widths of a byte and of a word.
const (
	ByteBits = 8
	WordBits = ByteBits * Word
)

// An Op is a kind of value. The order of the kinds matters: the methods of Op and Value test for ranges of them.
type Op uint8

const (
	// Constants belong to no block, and a function has each once.
	Const    Op = iota // Int, in every word
	Quad               // Bytes
	Address            // Int bytes into Object
	FuncAddr           // the code of Func

	// Operations on words. Shifts are the SPU's: the count is taken modulo 64, and 32 or more leaves no bit.
	Add
	Sub
	Mul
	MulHigh // the upper word of an unsigned product
	Carry   // 1 if an unsigned sum overflows
	Div     // these four give any value for a divisor of zero
	DivU
	Rem
	RemU
	And
	Or
	Xor
	Shl
	Shr
	Sar
	SignExtend // of the low Int bytes
	Eq
	Less
	LessU
	Index // a pointer plus a number of bytes

	Select  // the second argument if the first is true, else the third
	Expect  // a truth value that is usually Int
	Join    // a doubleword from its upper and lower words
	Extract // the element of a quadword at byte Int, with the size and sign of Memory
	Insert  // a quadword with such an element replaced
	Machine // the instruction Inst, with the immediate Int, or with its last argument as that if LateImmediate is set

	Phi    // one argument for each predecessor of its block
	Param  // number Int
	Result // number Int of the Call that is its argument
	Get    // of Variable
	Load   // from its argument, as Memory says

	// The rest have effects, and stay even if nothing uses them.
	Set      // of Variable
	Store    // its second argument at its first; if Int is set, only the bytes that its bits choose
	Check    // ends the run with Fault unless its argument is true
	NilCheck // ends the run with Fault if its argument is nil
	Call     // of its first argument, with Int results
	System   // like Machine, for an instruction that has effects
	Trips    // ends a preheader: the loop's body may run that often without the test that ends it

	numOps
)

// IsBinary reports whether the operation takes two words, so that [Evaluate] can compute it.
func (op Op) IsBinary() bool { return op >= Add && op <= Index && op != SignExtend }

// Divides reports whether the operation is a quotient or a remainder.
func (op Op) Divides() bool { return op >= Div && op <= RemU }

// A Value is an operation and its result.
type Value struct {
	Op   Op
	Inst isa.Op // of a Machine or a System value
	// Wide is set if more than the preferred word matters.
	Wide bool
	// LateImmediate is set while Inst's immediate is the last argument, which has yet to become a constant.
	LateImmediate bool
	// Foreseen is set in a check that passes in all of its loop's Trips.
	Foreseen bool
	Int      int32 // what it means depends on Op
	Args     []*Value
	Block    *Block // nil for a constant
	ID       int    // unique within its function

	replacement *Value // if it is set, what stands for this value from now on

	// Range holds wherever the value exists.
	Range Range
	Pos   asm.Position

	// The comments on the operations say which have these.
	Bytes    *[16]byte
	Object   *Object
	Func     *Func
	Variable *Variable
	Memory   Memory
	Access   asm.Access // of a load or a store, once the function is about to become instructions
	Fault    string
}

// A Variable may be set any number of times. It exists only until [Func.BuildSSA].
type Variable struct {
	Wide  bool  // as in a Value
	Range Range // of every value that it is set to, and zero
}

// IsConstant reports whether the value is known without running the program: a number or an address.
func (v *Value) IsConstant() bool { return v.Op <= FuncAddr }

// IsPure reports whether the value depends on its arguments alone, and may be computed anywhere.
func (v *Value) IsPure() bool { return v.Op <= Machine && v.Access == nil }

// HasEffect reports whether the value must stay even if nothing uses it.
func (v *Value) HasEffect() bool { return v.Op >= Set }

// IsCheck reports whether the value's only effect is to end the run if something is wrong.
func (v *Value) IsCheck() bool { return v.Op == Check || v.Op == NilCheck }

// IsAccess reports whether the value is a Load or a Store.
func (v *Value) IsAccess() bool { return v.Op == Load || v.Op == Store }

// Is reports whether the value is a given constant.
func (v *Value) Is(n int32) bool { return v.Op == Const && v.Int == n }

// ReplaceWith makes w stand for v. Uses change at the next [Func.Resolve], which also drops v.
func (v *Value) ReplaceWith(w *Value) {
	w = w.Resolved()
	if w != v {
		v.replacement = w
	}
}

// Resolved returns the value that now stands for v.
func (v *Value) Resolved() *Value {
	last := v
	for last.replacement != nil {
		last = last.replacement
	}
	for v != last { // shortens the chain for next time
		next := v.replacement
		v.replacement = last
		v = next
	}
	return last
}

func resolveAll(values []*Value) {
	for i, v := range values {
		if v.replacement != nil {
			values[i] = v.Resolved()
		}
	}
}

// Negated returns x if the value is the complement of x, and otherwise nil.
func (v *Value) Negated() *Value {
	if v.Op == Xor && v.Args[1].Is(-1) {
		return v.Args[0]
	}
	return nil
}

// SplitConstant returns the value as another plus a constant, which may be zero.
func (v *Value) SplitConstant() (*Value, int32) {
	if (v.Op == Add || v.Op == Index) && v.Args[1].Op == Const {
		return v.Args[0], v.Args[1].Int
	}
	return v, 0
}
