package libc

import "github.com/cellbench/cellbench/cellmodel/isa"

// This file reads a call's arguments, both the fixed ones and those in a va_list.

// arg returns the call's ith argument, counted from 0, as an unsigned number or a pointer.
func (c *call) arg(i int) uint32 { return c.word(c.args + uint32(i)*isa.Quadword) }

// intArg returns the call's ith argument as a signed number.
func (c *call) intArg(i int) int { return int(int32(c.arg(i))) }

// textArg returns the C string that the call's ith argument points to.
func (c *call) textArg(i int) string { return c.text(c.arg(i)) }

// A varArgs is a C va_list, in which each argument takes a quadword. The arguments that came in registers were saved
// just below the caller's stack frame. Any further arguments lie in that frame, after its header.
type varArgs struct {
	next        uint32 // the address of the next argument
	callerFrame uint32 // the address of the caller's stack frame
}

// noFrame is the callerFrame of a contiguous list of arguments. It is odd, so it is the address of no quadword.
const noFrame = 1

// varArgs returns the va_list that is arguments i and i+1 of the call.
func (c *call) varArgs(i int) *varArgs { return &varArgs{next: c.arg(i), callerFrame: c.arg(i + 1)} }

// take consumes the next argument, and returns its address.
func (v *varArgs) take() uint32 {
	const frameHeader = 2 * isa.Quadword // the back chain and the link register
	if v.next == v.callerFrame {
		v.next += frameHeader
	}
	address := v.next
	v.next += isa.Quadword
	return address
}

// nextWord consumes and returns a 32-bit argument.
func (c *call) nextWord(args *varArgs) uint32 { return c.word(args.take()) }

// nextInt consumes and returns a signed 32-bit argument.
func (c *call) nextInt(args *varArgs) int { return int(int32(c.nextWord(args))) }

// nextDoubleword consumes and returns a 64-bit argument.
func (c *call) nextDoubleword(args *varArgs) uint64 { return c.doubleword(args.take()) }
