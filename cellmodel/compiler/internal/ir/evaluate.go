package ir

// The SPU takes the count of a word's shift modulo ShiftModulus. A count from 32 to 63 shifts every bit out, as in Go.
const ShiftModulus = 64

// countMask selects the bits of a shift count that the SPU uses.
const countMask = ShiftModulus - 1

// truthValue returns the word that represents a truth value: all ones for true, and zero for false.
func truthValue(holds bool) int32 {
	if holds {
		return allOnes
	}
	return 0
}

// Evaluate returns the result of op, for which [Op.IsBinary] must be true. For a division by zero, it returns zero.
func Evaluate(op Op, x, y int32) int32 {
	if y == 0 && op.Divides() {
		return 0
	}
	ux, uy := uint32(x), uint32(y)
	switch op {
	case Add, Index:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case MulHigh:
		return int32((uint64(ux) * uint64(uy)) >> WordBits)
	case Carry:
		return int32((uint64(ux) + uint64(uy)) >> WordBits)
	case Div:
		return x / y
	case DivU:
		return int32(ux / uy)
	case Rem:
		return x % y
	case RemU:
		return int32(ux % uy)
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << (y & countMask)
	case Shr:
		return int32(ux >> (y & countMask))
	case Sar:
		return x >> (y & countMask)
	case Eq:
		return truthValue(x == y)
	case Less:
		return truthValue(x < y)
	case LessU:
		return truthValue(ux < uy)
	}
	panic("ir: not an operation on two words")
}
