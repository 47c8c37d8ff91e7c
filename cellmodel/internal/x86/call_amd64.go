package x86

import "unsafe"

// call runs code with arg in BX and data in SI.
func call(code *byte, arg unsafe.Pointer, data *byte)

// Prefetch asks the processor to bring the n bytes at p into its cache. It always asks
// for at least one cache line. This is only a hint, so the bytes need not all exist.
//
//go:noescape
func Prefetch(p *byte, n int)
