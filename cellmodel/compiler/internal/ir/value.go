// Package ir is the compiler's intermediate representation. A function is a graph of basic blocks, which hold values in
// static single assignment (SSA) form.
//
// Every value fits one SPU register, which is a quadword of 16 bytes. Most values are 32-bit words, kept in the first
// four bytes of the register, which the SPU's manuals call the preferred slot. An integer narrower than a word is
// sign-extended or zero-extended according to its type, a 64-bit integer is two values, and a truth value is all ones
// or zero. docs/glossary.md explains the other terms of the Cell.
//
// A [Builder] folds constants as it adds values, and during [Func.Rewrite] it also eliminates common subexpressions, so
// a pass that generates code need do neither.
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

// allOnes is the word that has every bit set. As a truth value, it means true.
const allOnes = -1

// PreferredOffset returns the byte of a register at which a scalar of size bytes starts. A byte or a halfword is
// right-aligned in the first word, and anything larger starts at byte 0. This position is the scalar's preferred slot.
func PreferredOffset(size int) int { return max(Word-size, 0) }

// An Op is the operation of a value. The comments on the constants say what a value computes, in terms of the fields
// of [Value]. The order of the constants matters: the methods of Op and Value test for ranges of them.
type Op uint8

const (
	// Constants belong to no block, and a function has only one value for each constant.
	Const    Op = iota // the number Int, repeated in all four words
	Quad               // the 16 bytes in Bytes
	Address            // the address of the byte at offset Int in Object
	FuncAddr           // the address of the code of Func

	// Operations on two words. Shifts are the SPU's: the count is taken modulo 64, and a count of 32 or more shifts
	// every bit out.
	Add
	Sub
	Mul
	MulHigh // the upper word of an unsigned product
	Carry   // 1 if an unsigned sum overflows, else 0
	Div     // Div, DivU, Rem and RemU give an arbitrary result for a divisor of zero; U means unsigned
	DivU
	Rem
	RemU
	And
	Or
	Xor
	Shl
	Shr // a logical shift right
	Sar // an arithmetic shift right
	Eq  // Eq, Less and LessU compare, and give a truth value
	Less
	LessU
	Index // a pointer plus a number of bytes

	SignExtend // the low Int bytes of the argument, sign-extended to a word
	Select     // the second argument if the first is true, else the third
	Expect     // the argument, a truth value, with a hint that it usually equals Int
	Join       // a doubleword from its upper and lower words; the register's other eight bytes are arbitrary
	Extract    // the element of a quadword at byte Int, with the size and sign of Memory
	Insert     // the first argument with its element at byte Int, of Memory's size, replaced by the second
	Machine    // the result of the SPU instruction Inst, with the immediate operand Int unless LateImmediate is set

	Phi    // Args[i], if control came from Block.Preds[i]
	Param  // the function's parameter register number Int, counted from 0
	Result // result number Int of the Call that is the argument
	Get    // the current value of Variable
	Load   // the contents of the address in the argument; Memory describes the access

	// The remaining operations have effects, and are kept even if nothing uses their results.
	Set      // assigns the argument to Variable
	Store    // writes Args[1] at the address Args[0]; a nonzero Int is a mask, with bit 15-i set to write byte i
	Check    // ends the run with Fault unless its argument is true
	NilCheck // ends the run with Fault if its argument is nil
	Call     // calls Args[0] with the remaining arguments; Int is the number of results
	System   // like Machine, for an instruction that has effects
	Trips    // in a Loop's preheader: the argument is how many iterations may run without the exit test

	numOps
)

// IsBinary reports whether the operation takes two words, so that [Evaluate] can compute it.
func (op Op) IsBinary() bool { return op >= Add && op <= Index }

// Divides reports whether the operation is a quotient or a remainder.
func (op Op) Divides() bool { return op >= Div && op <= RemU }

// NoInst is the Inst of a value that is not an SPU instruction. A Machine value may have it too: package emit makes
// such a value to put its argument, a constant, in a register.
const NoInst isa.Op = 0

// A Value is an operation and its result.
type Value struct {
	Op   Op
	Inst isa.Op // NoInst unless Op is Machine or System
	// Wide is set if the value is larger than a word, so that the register's bytes beyond the preferred slot matter.
	Wide bool
	// LateImmediate is set while Inst's immediate is the last argument, which has yet to become a constant.
	LateImmediate bool
	// Foreseen is set in a check that is certain to pass in all the iterations that its loop's Trips value counts.
	// The software-pipelined copy of the loop omits the check.
	Foreseen bool
	Int      int32 // a number whose meaning depends on Op
	Args     []*Value
	Block    *Block // nil for a constant
	ID       int    // unique within its function

	replacement *Value // set by ReplaceWith; nil unless the value has been replaced

	// Range bounds the value at every one of its uses, whatever branches lead there.
	Range Range
	Pos   asm.Position

	// Only some operations use the remaining fields; see the comments on the constants of Op.
	Bytes    *[16]byte
	Object   *Object // also set in a load or store instruction that holds the address of byte Int of the object
	Func     *Func
	Variable *Variable
	Memory   Memory
	Access   asm.Access // tells the scheduler what a load or a store conflicts with; package emit sets it
	Fault    string     // the message of a check that fails
}

// A Variable may be set any number of times. It exists only until [Func.BuildSSA].
type Variable struct {
	Wide  bool  // has the meaning of Value.Wide
	Range Range // contains zero and every value that is assigned to the variable
}

// IsConstant reports whether the value is known without running the program: a number or an address.
func (v *Value) IsConstant() bool { return v.Op <= FuncAddr }

// IsPure reports whether the value depends on its arguments alone, and may be computed anywhere. A Machine value with
// an Access is a load instruction, which depends on memory too.
func (v *Value) IsPure() bool { return v.Op <= Machine && v.Access == nil }

// HasEffect reports whether the value must stay even if nothing uses it.
func (v *Value) HasEffect() bool { return v.Op >= Set }

// IsCheck reports whether the value's only effect is to end the run if something is wrong.
func (v *Value) IsCheck() bool { return v.Op == Check || v.Op == NilCheck }

// IsInstruction reports whether the value is of one of the two kinds that hold an SPU instruction.
func (v *Value) IsInstruction() bool { return v.Op == Machine || v.Op == System }

// IsAccess reports whether the value is a Load or a Store.
func (v *Value) IsAccess() bool { return v.Op == Load || v.Op == Store }

// Callee returns the function that v calls. It returns nil if v is not a call, or calls a function value.
func (v *Value) Callee() *Func {
	if v.Op != Call {
		return nil
	}
	return v.Args[0].Func
}

// Is reports whether v is the constant n.
func (v *Value) Is(n int32) bool { return v.Op == Const && v.Int == n }

// HasConst reports whether v is the operation op with a Const as its second argument.
func (v *Value) HasConst(op Op) bool { return v.Op == op && v.Args[1].Op == Const }

// ArgFrom returns the argument that v, a phi, takes when its block is entered from pred.
func (v *Value) ArgFrom(pred *Block) *Value { return v.Args[v.Block.PredIndex(pred)] }

// ReplaceWith records that w replaces v. The next [Func.Resolve] updates the uses of v, and removes v from its block.
func (v *Value) ReplaceWith(w *Value) {
	w = w.Resolved()
	if w != v {
		v.replacement = w
	}
}

// Resolved follows the chain of replacements from v, and returns the value at its end: v itself if v is not replaced.
func (v *Value) Resolved() *Value {
	last := v
	for last.replacement != nil {
		last = last.replacement
	}
	for v != last { // path compression, as in union-find
		next := v.replacement
		v.replacement = last
		v = next
	}
	return last
}

// resolveAll overwrites each element of values that has been replaced with its replacement.
func resolveAll(values []*Value) {
	for i, v := range values {
		if v.replacement != nil {
			values[i] = v.Resolved()
		}
	}
}

// Complemented returns x if the value is the complement of x, and otherwise nil.
func (v *Value) Complemented() *Value {
	if v.Op == Xor && v.Args[1].Is(allOnes) {
		return v.Args[0]
	}
	return nil
}

// SplitConstant returns base and n such that v = base + n. If v does not add a constant, it returns v and 0.
func (v *Value) SplitConstant() (*Value, int32) {
	if v.HasConst(Add) || v.HasConst(Index) {
		return v.Args[0], v.Args[1].Int
	}
	return v, 0
}
