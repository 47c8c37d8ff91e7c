// Package abi names the registers that have a fixed role in the SPU's calling convention, which is part of its
// application binary interface.
package abi

// These are the registers' numbers.
const (
	LinkRegister   = 0 // where a call leaves its return address
	StackRegister  = 1 // the stack pointer
	FirstArgument  = 3 // further arguments are in the registers that follow
	ResultRegister = FirstArgument
)
