package x86

import "unsafe"

// call runs code with arg in BX and data in SI. [Memory.Call] gives the rules that the code must follow.
func call(code *byte, arg unsafe.Pointer, data *byte)

// Prefetch asks the processor to load consecutive 64-byte cache lines, starting with the one that contains p. Their
// number is n/64 rounded up, and at least one. This is only a hint, so the bytes need not all exist.
//
//go:noescape
func Prefetch(p *byte, n int)
