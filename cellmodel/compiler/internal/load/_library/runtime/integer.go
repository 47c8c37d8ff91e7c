package runtime

import "math/bits"

// DivideUint64 returns x/y and x%y. The caller has checked that y is not zero.
//
//go:noinline
func DivideUint64(x, y uint64) (quotient, remainder uint64) {
	if ((x | y) >> 32) == 0 { // both fit a word
		q := uint32(x) / max(uint32(y), 1) // the max lets the compiler omit its check for zero
		return uint64(q), uint64(uint32(x) - q*uint32(y))
	}
	if (y >> doublewordTop) != 0 { // the quotient is at most 1
		if x >= y {
			return 1, x - y
		}
		return 0, x
	}
	// Each round divides the leading bits of x by the leading bits of y, in 32 bits. That gives a lower bound on the
	// quotient, and the round subtracts that multiple of y from x. The masks on shift counts, and the max of each
	// divisor and 1, change no result: they let the compiler omit its checks.
	//
	// A round is only as accurate as the shorter of its divisor and its quotient, so each gets half of the word.
	const (
		dividendBits = 32               // the number of leading bits of x that a round uses
		divisorBits  = dividendBits / 2 // the number of leading bits of y that a round uses
		countMask    = 63               // covers every shift count of a doubleword
	)
	dropped := uint(max(bits.Len64(y)-divisorBits, 0)) // the low bits of y that every round ignores
	yLeading := uint32(y >> (dropped & countMask))
	yLeading += min(uint32(dropped), 1) // adds 1 if any bits were dropped, so that no round overestimates
	for x >= y {
		xExcess := uint(max(bits.Len64(x)-dividendBits, 0))
		shift := max(xExcess, dropped) // the low bits of x that this round ignores
		xLeading := uint32(x >> (shift & countMask))
		part := xLeading / max(yLeading, 1)
		multiple := uint64(max(part, 1)) << ((shift - dropped) & countMask) // at least 1, since x >= y
		quotient += multiple
		x -= multiple * y
	}
	return quotient, x
}

// DivideInt64 is like DivideUint64, for signed numbers.
func DivideInt64(x, y int64) (quotient, remainder int64) {
	xSign, ySign := x>>doublewordTop, y>>doublewordTop // all ones or zero, so (n^sign)-sign is n or -n
	xMagnitude := uint64((x ^ xSign) - xSign)
	yMagnitude := uint64((y ^ ySign) - ySign)
	q, r := DivideUint64(xMagnitude, yMagnitude)
	qSign := xSign ^ ySign
	quotient = (int64(q) ^ qSign) - qSign
	remainder = (int64(r) ^ xSign) - xSign // it has the sign of x, as in Go
	return quotient, remainder
}
