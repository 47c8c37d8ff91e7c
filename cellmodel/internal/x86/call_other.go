//go:build !amd64

package x86

import "unsafe"

// call panics, since only amd64 can run the generated code.
func call(*byte, unsafe.Pointer, *byte) { panic("x86: this processor cannot run x86-64 code") }
