package avogen

import (
	"log"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// WordSize is the size of a general register in bytes.
const WordSize = 8

// Arg loads a 64-bit integer or pointer parameter into a new register.
func Arg(name string) reg.GPVirtual {
	r := build.GP64()
	build.Load(build.Param(name), r)
	return r
}

// At returns the memory operand at a byte offset from base.
func At(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

// Fields loads the named parameter, which points to a struct, and returns a function that gives the address of any of
// the struct's fields. The path "outer.inner" names a field of a field. For a slice, the result is the address of its
// data pointer.
func Fields(param string) func(path string) operand.Mem {
	whole := build.Dereference(build.Param(param))
	return func(path string) operand.Mem {
		field := whole
		for name := range strings.SplitSeq(path, ".") {
			field = field.Field(name)
		}
		resolved, err := field.Resolve()
		if err != nil { // a slice is several words, and does not resolve as a whole
			resolved, err = field.Base().Resolve()
		}
		if err != nil {
			log.Fatalf("field %s: %v", path, err)
		}
		return resolved.Addr
	}
}

// AlignedLocal reserves size bytes of the stack frame at a multiple of align, and returns a new register that holds
// their address. align must be a power of two, and at most 128.
func AlignedLocal(size, align int) reg.GPVirtual {
	room := build.AllocLocal(size + align) // with some bytes for alignment to skip
	start := build.GP64()
	build.LEAQ(room.Offset(align-1), start)
	build.ANDQ(operand.I8(-align), start)
	return start
}

// Get copies a 64-bit operand into a new register.
func Get(src operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(src, r)
	return r
}

// CountDown emits a loop that runs body while n >= step, and subtracts step from n after each iteration. Its labels
// begin with name.
func CountDown(name string, n operand.Op, step int, body func()) {
	build.CMPQ(n, operand.U32(step))
	build.JL(operand.LabelRef(name + "_end"))
	build.Label(name)
	body()
	build.SUBQ(operand.U32(step), n)
	build.CMPQ(n, operand.U32(step))
	build.JGE(operand.LabelRef(name))
	build.Label(name + "_end")
}

// AtMost emits r = min(r, limit), where limit is a register or a memory operand.
func AtMost(r reg.GPVirtual, limit operand.Op) {
	build.CMPQ(r, limit)
	build.CMOVQGT(limit, r)
}

// AtLeastZero emits r = max(r, 0).
func AtLeastZero(r reg.GPVirtual) {
	zero := build.GP64()
	build.XORL(zero.As32(), zero.As32())
	build.TESTQ(r, r)
	build.CMOVQLT(zero, r)
}

// Plus returns a new register that holds r+n.
func Plus(r reg.GPVirtual, n int) reg.GPVirtual {
	sum := build.GP64()
	build.LEAQ(At(r, n), sum)
	return sum
}
