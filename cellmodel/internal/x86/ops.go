package x86

// An IntOp is an instruction on general registers. Its low byte is the opcode. It works
// on 32 bits unless it is combined with Half or Wide, as in Add|Wide.
type IntOp uint16

// These modify an IntOp.
const (
	escaped IntOp = 0x100 << iota // the opcode follows the escape byte
	Half                          // 16 bits
	Wide                          // 64 bits

	Word IntOp = 0 // 32 bits
)

// The instructions on general registers.
const (
	Add       IntOp = 0x03
	Or        IntOp = 0x0b
	And       IntOp = 0x23
	Sub       IntOp = 0x2b
	Xor       IntOp = 0x33
	Cmp       IntOp = 0x3b
	Test      IntOp = 0x85
	Store     IntOp = 0x89 // mov, from the register
	Load      IntOp = 0x8b // mov, to the register
	Lea       IntOp = 0x8d
	Cmove     IntOp = escaped | 0x44
	LoadLow16 IntOp = escaped | 0xb7 // movzx
)

// A VecOp is a vector instruction, named as in Intel's manuals without its leading V. Its low byte is the opcode.
type VecOp uint32

const (
	// The bit positions of a VecOp's other fields.
	prefixShift    = 8  // 2 bits: the prefix byte that the opcode implies, which is none, 66 or f3
	tableShift     = 10 // 2 bits: the opcode table, which is 0f, 0f38 or 0f3a
	extensionShift = 12 // 3 bits: the opcode's extension, which the manuals write as /0 to /7

	prefixMask    = 0b11
	tableMask     = 0b11
	extensionMask = 0b111

	prefix66  VecOp = 1 << prefixShift
	prefixF3  VecOp = 2 << prefixShift
	table0f   VecOp = 1 << tableShift
	table0f38 VecOp = 2 << tableShift
	table0f3a VecOp = 3 << tableShift

	// The combinations of prefix and opcode table that occur, named after their bytes in the manuals.
	x0f     = table0f
	x660f   = prefix66 | table0f
	xf30f   = prefixF3 | table0f
	x660f38 = prefix66 | table0f38
	x660f3a = prefix66 | table0f3a

	// A VecOp's flags.
	w1       VecOp = 1 << 15 // the W bit of the VEX prefix is set
	extended VecOp = 1 << 16 // the opcode has an extension, which takes a register's place in the ModRM byte
	direct   VecOp = 1 << 17 // the last operand cannot be memory

	shift = x660f | extended | direct // what every shift by an immediate has
)

// TakesMemory reports whether the instruction's last operand may be memory.
func (op VecOp) TakesMemory() bool { return op&direct == 0 }

// The vector instructions.
const (
	MOVUPS      = x0f | 0x10
	MOVUPSStore = x0f | 0x11
	MOVD        = x660f | 0x6e
	MOVMSKPS    = x0f | direct | 0x50
	PMOVMSKB    = x660f | direct | 0xd7
	PEXTRD      = x660f3a | 0x16 // writes its last operand
	PINSRD      = x660f3a | 0x22
	LDMXCSR     = x0f | extended | (2 << extensionShift) | 0xae
	STMXCSR     = x0f | extended | (3 << extensionShift) | 0xae

	PAND     = x660f | 0xdb
	PANDN    = x660f | 0xdf
	POR      = x660f | 0xeb
	PXOR     = x660f | 0xef
	PSHUFB   = x660f38 // opcode zero
	PSHUFD   = x660f | 0x70
	PBLENDVB = x660f3a | 0x4c

	PADDB     = x660f | 0xfc
	PADDW     = x660f | 0xfd
	PADDD     = x660f | 0xfe
	PSUBW     = x660f | 0xf9
	PSUBD     = x660f | 0xfa
	PSUBUSB   = x660f | 0xd8
	PSUBUSW   = x660f | 0xd9
	PAVGB     = x660f | 0xe0
	PMULLW    = x660f | 0xd5
	PMULLD    = x660f38 | 0x40
	PMADDWD   = x660f | 0xf5
	PMADDUBSW = x660f38 | 0x04
	PSIGND    = x660f38 | 0x0a
	PMINSD    = x660f38 | 0x39
	PMAXSD    = x660f38 | 0x3d
	PMAXUD    = x660f38 | 0x3f
	PCMPEQB   = x660f | 0x74
	PCMPEQW   = x660f | 0x75
	PCMPEQD   = x660f | 0x76
	PCMPGTB   = x660f | 0x64
	PCMPGTW   = x660f | 0x65
	PCMPGTD   = x660f | 0x66

	// Shifts by an immediate.
	PSLLW  = shift | (6 << extensionShift) | 0x71
	PSRLW  = shift | (2 << extensionShift) | 0x71
	PSRAW  = shift | (4 << extensionShift) | 0x71
	PSLLD  = shift | (6 << extensionShift) | 0x72
	PSRLD  = shift | (2 << extensionShift) | 0x72
	PSRAD  = shift | (4 << extensionShift) | 0x72
	PSLLDQ = shift | (7 << extensionShift) | 0x73
	PSRLDQ = shift | (3 << extensionShift) | 0x73
	// Shifts of both 64-bit lanes by the count in the low 64 bits of a vector.
	PSLLQ = x660f | 0xf3
	PSRLQ = x660f | 0xd3
	// Shifts of each 32-bit lane by the count in the same lane of a vector.
	PSLLVD = x660f38 | 0x47
	PSRLVD = x660f38 | 0x45
	PSRAVD = x660f38 | 0x46

	ADDPS       = x0f | 0x58
	SUBPS       = x0f | 0x5c
	MULPS       = x0f | 0x59
	FMADD231PS  = x660f38 | 0xb8
	FMSUB231PS  = x660f38 | 0xba
	FNMADD231PS = x660f38 | 0xbc
	CVTDQ2PS    = x0f | 0x5b
	CVTTPS2DQ   = xf30f | 0x5b

	ADDPD      = x660f | 0x58
	SUBPD      = x660f | 0x5c
	MULPD      = x660f | 0x59
	FMADD231PD = FMADD231PS | w1
	FMSUB231PD = FMSUB231PS | w1
	CMPPD      = x660f | 0xc2
	CVTPS2PD   = x0f | 0x5a
	CVTPD2PS   = x660f | 0x5a
)
