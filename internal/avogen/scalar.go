package avogen

import (
	"log"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// WordSize is the bytes in a general register.
const WordSize = 8

// Arg loads a 64-bit integer or pointer parameter into a new register.
func Arg(name string) reg.GPVirtual {
	r := build.GP64()
	build.Load(build.Param(name), r)
	return r
}

// At addresses memory at a byte offset from base.
func At(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

// Fields gives the addresses of the fields of the struct that a pointer
// parameter points to. A slice's address is that of its data pointer, and
// "outer.inner" names a field of a field.
func Fields(param string) func(path string) operand.Mem {
	whole := build.Dereference(build.Param(param))
	return func(path string) operand.Mem {
		field := whole
		for name := range strings.SplitSeq(path, ".") {
			field = field.Field(name)
		}
		resolved, err := field.Resolve()
		if err != nil { // as for a slice, which is several words
			resolved, err = field.Base().Resolve()
		}
		if err != nil {
			log.Fatalf("field %s: %v", path, err)
		}
		return resolved.Addr
	}
}

// Get copies a 64-bit operand into a new register.
func Get(src operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(src, r)
	return r
}

// CountDown emits a loop that runs body while n >= step, taking step from n
// each time. Its labels begin with name.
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

// AtMost lowers r to limit, a register or memory, if it is greater.
func AtMost(r reg.GPVirtual, limit operand.Op) {
	build.CMPQ(r, limit)
	build.CMOVQGT(limit, r)
}

// AtLeastZero clears r if it is negative.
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
