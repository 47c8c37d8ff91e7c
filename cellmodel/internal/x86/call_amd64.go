package x86

import "unsafe"

func call(code *byte, arg unsafe.Pointer, data *byte)
