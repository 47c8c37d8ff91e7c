package x86

import "unsafe"

// call runs code with arg in BX and data in SI.
func call(code *byte, arg unsafe.Pointer, data *byte)

// Prefetch asks the processor to bring the n bytes from p into its cache, and at least
// one line. It is only a hint, so the bytes need not all exist.
//
//go:noescape
func Prefetch(p *byte, n int)
