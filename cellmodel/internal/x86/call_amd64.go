package x86

import "unsafe"

// call runs code with arg in BX and data in SI. [Memory.Call] gives the rules that the code must follow.
func call(code *byte, arg unsafe.Pointer, data *byte)
