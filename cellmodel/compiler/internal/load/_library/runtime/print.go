package runtime

import "machine"

// The compiler turns print and println into a call of a Print function for each argument, and then a call of Flush.

// The text of a print statement collects in buffer[:used], and is written when the statement ends or the buffer fills.
var (
	// The length is a choice: a longer buffer takes more of the local store, and a shorter one is written more often.
	// PrintByte needs it to be a power of two.
	buffer [128]byte
	used   int
)

// Flush writes the buffered text to standard output, and empties the buffer.
//
//go:noinline
func Flush() {
	machine.Write(buffer[:used])
	used = 0
}

func PrintByte(c byte) {
	buffer[used&(len(buffer)-1)] = c // the mask lets the compiler omit the bounds check
	used++
	if machine.Expect(used == len(buffer), false) {
		Flush()
	}
}

//go:noinline
func PrintString(s string) {
	for i := range len(s) {
		PrintByte(s[i])
	}
}

func PrintBool(b bool) {
	if b {
		PrintString("true")
	} else {
		PrintString("false")
	}
}

// printDigits prints n in decimal, with leading zeros to make at least width digits. The width is at most 16.
//
//go:noinline
func printDigits(n uint32, width int) {
	const indexMask = 15 // lets the compiler omit the bounds checks
	var digits [indexMask + 1]byte
	count := 0
	for n != 0 || count < width {
		digits[count&indexMask] = byte('0' + n%10)
		n /= 10
		count++
	}
	for count > 0 {
		count--
		PrintByte(digits[count&indexMask])
	}
}

func PrintUint32(n uint32) { printDigits(n, 1) }

//go:noinline
func PrintInt32(n int32) {
	if n < 0 {
		PrintByte('-')
		n = -n // the most negative number stays as it is, which is right once it is unsigned
	}
	PrintUint32(uint32(n))
}

// PrintUint64 splits n into three groups of digits, so that each can be printed with 32-bit arithmetic.
//
//go:noinline
func PrintUint64(n uint64) {
	const (
		groupDigits = 9   // the most decimal digits that always fit 32 bits
		groupLimit  = 1e9 // 10 to the power groupDigits
	)
	high, low := DivideUint64(n, groupLimit)
	top, middle := DivideUint64(high, groupLimit)
	switch {
	case top != 0:
		printDigits(uint32(top), 1)
		printDigits(uint32(middle), groupDigits)
	case middle != 0:
		printDigits(uint32(middle), 1)
	default:
		printDigits(uint32(low), 1)
		return
	}
	printDigits(uint32(low), groupDigits)
}

//go:noinline
func PrintInt64(n int64) {
	if n < 0 {
		PrintByte('-')
		n = -n // as in PrintInt32
	}
	PrintUint64(uint64(n))
}
