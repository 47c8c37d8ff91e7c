package avogen

// Immediates of VSHUFPS and VSHUFF32X4, which pick two quarters of the source a and then two of the source b. For
// VSHUFPS, a quarter is a 32-bit lane within each group of 128 bits. For VSHUFF32X4, it is a whole group of 128 bits.
// Each pick is a quarter's number in two bits, and the first pick is in the lowest bits.
// Go's assembler lists the operands as: immediate, b, a, destination.
//
// VPERMILPS, VPERMPD and VPERMQ take the same immediates, with their one source as both a and b. VPERMILPS has the
// quarters of VSHUFPS, and for the other two a quarter is 64 bits.
const (
	SwapPairs  = 0xb1 // a₁ a₀ b₃ b₂
	SwapMiddle = 0xd8 // a₀ a₂ b₁ b₃
	LowHalves  = 0x44 // a₀ a₁ b₀ b₁
	HighHalves = 0xee // a₂ a₃ b₂ b₃
	EvenLanes  = 0x88 // a₀ a₂ b₀ b₂
	OddLanes   = 0xdd // a₁ a₃ b₁ b₃
)

// Immediates of VPERM2F128 and VPERM2I128, which pick two 128-bit halves from a and b. The low hex digit picks the
// result's low half, and the high digit its high half. The digits 0 to 3 stand for a₀, a₁, b₀ and b₁.
const (
	BothLow     = 0x20 // a₀ b₀
	BothHigh    = 0x31 // a₁ b₁
	HighThenLow = 0x21 // a₁ b₀
	SwapHalves  = 0x01 // a₁ a₀
)

// UpperHalf is the immediate by which instructions such as VEXTRACTF128 and VINSERTF128 pick a vector's upper half.
const UpperHalf = 1
