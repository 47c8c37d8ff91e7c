#include "textflag.h"

// func call(code *byte, arg unsafe.Pointer, data *byte)
TEXT ·call(SB), NOSPLIT, $0-24
	MOVQ code+0(FP), AX
	MOVQ arg+8(FP), BX
	MOVQ data+16(FP), SI
	JMP  AX
