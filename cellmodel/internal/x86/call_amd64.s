#include "textflag.h"

// func call(code *byte, arg unsafe.Pointer, data *byte)
TEXT ·call(SB), NOSPLIT, $0-24
	MOVQ code+0(FP), AX
	MOVQ arg+8(FP), BX
	MOVQ data+16(FP), SI
	JMP  AX

// func Prefetch(p *byte, n int)
TEXT ·Prefetch(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ n+8(FP), CX

line:
	PREFETCHT0 (AX)
	ADDQ $64, AX
	SUBQ $64, CX
	JG   line
	RET
