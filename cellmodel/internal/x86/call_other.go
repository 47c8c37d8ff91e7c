//go:build !amd64

package x86

import "unsafe"

func call(*byte, unsafe.Pointer, *byte) { panic("x86: this processor cannot run x86-64 code") }

// Prefetch does nothing on this processor.
func Prefetch(*byte, int) {}
