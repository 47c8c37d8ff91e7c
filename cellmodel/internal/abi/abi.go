// Package abi names the registers that have a fixed role in the SPU's calling convention, which is part of its
// application binary interface. It also has the numbers with which a program asks for a function of the C library.
package abi

// These are the registers' numbers.
const (
	LinkRegister   = 0 // where a call leaves its return address
	StackRegister  = 1 // the stack pointer
	FirstArgument  = 3 // further arguments are in the registers that follow
	ResultRegister = FirstArgument
)

// A library call is a stop instruction, followed by a word that holds the request.
const (
	// C99Stop is the stop code that asks the PPE, the Cell's PowerPC core, to run a function of the C99 library.
	C99Stop = 0x2100
	// RequestAddressBits is the number of a request's low bits, which hold the address of the arguments. The function's
	// number is above them.
	RequestAddressBits = 24
)
