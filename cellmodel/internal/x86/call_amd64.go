package x86

import "unsafe"

func call(code *byte, arg unsafe.Pointer, data *byte)

// Prefetch asks the processor to bring the cache lines of n bytes from p, and at
// least one. It is only a hint, so they need not all exist.
//
//go:noescape
func Prefetch(p *byte, n int)
