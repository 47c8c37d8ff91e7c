package x86

import "unsafe"

// call runs code with arg in BX and data in SI.
func call(code *byte, arg unsafe.Pointer, data *byte)

// Prefetch asks the processor to load enough cache lines for n bytes, and at least one, starting
// with the line that contains p. This is only a hint, so the bytes need not all exist.
//
//go:noescape
func Prefetch(p *byte, n int)
