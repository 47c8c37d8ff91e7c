package runtime

import "math"

// PrintFloat32 prints f as a finite number, since the SPU's float32 has no infinities and no NaN.
//
//go:noinline
func PrintFloat32(f float32) {
	bits := math.Float32bits(f)
	negative := (bits >> wordTop) != 0
	fraction := uint64(bits & singleFractionMask)
	exponent := int((bits >> singleFractionBits) & singleMaxExponent)
	printFloat(negative, fraction, exponent, singleFractionBits, singleBias)
}

// PrintFloat64 prints f in Go's format %g.
//
//go:noinline
func PrintFloat64(f float64) {
	switch {
	case math.IsNaN(f):
		PrintString("NaN")
	case math.IsInf(f, 1):
		PrintString("+Inf")
	case math.IsInf(f, -1):
		PrintString("-Inf")
	default:
		printFloat(math.Signbit(f), math.Float64bits(f)&fractionMask, biasedExponent(f), fractionBits, bias)
	}
}

// printFloat prints a finite number in Go's format %g, given its sign, fraction and biased exponent. The number's
// own format has fractionWidth bits of fraction, and exponentBias as its bias.
func printFloat(negative bool, fraction uint64, exponent, fractionWidth, exponentBias int) {
	if negative {
		PrintByte('-')
	}
	if fraction == 0 && exponent == 0 {
		PrintByte('0')
		return
	}
	// At a power of two, the next smaller float is only half as far away as the next larger.
	gapBelowIsHalf := fraction == 0 && exponent > 1
	if exponent > 0 {
		fraction |= 1 << fractionWidth // the implicit leading one, which a denormal lacks
	}
	var d decimal
	// The fraction's last bit is worth 2^powerOfTwo. A denormal's is worth the same as the smallest normal number's.
	powerOfTwo := max(exponent, 1) - exponentBias - fractionWidth
	d.shortest(fraction, powerOfTwo, gapBelowIsHalf)
	power := d.point - 1                 // of ten, for the first digit
	const leastPlain, leastLarge = -4, 6 // %g writes no exponent if leastPlain <= power < leastLarge
	if power >= leastPlain && power < leastLarge {
		d.print()
		return
	}
	d.point = 1
	d.print()
	if power < 0 {
		PrintString("e-")
	} else {
		PrintString("e+")
	}
	const exponentDigits = 2 // at least
	printDigits(uint32(max(power, -power)), exponentDigits)
}

// A decimal is the number 0.ddd times 10 to the power of point, where ddd stands for digits[:count].
type decimal struct {
	digits       [20]byte // no float64 needs more than 17
	count, point int
}

// print prints d with no exponent.
//
//go:noinline
func (d *decimal) print() {
	// The index i runs outside digits[:count] for the zeros of a number such as 0.01 or 100.
	for i := min(d.point-1, 0); i < max(d.count, d.point); i++ {
		if i == d.point {
			PrintByte('.')
		}
		digit := byte(0)
		if i >= 0 && i < d.count {
			digit = d.digits[i]
		}
		PrintByte('0' + digit)
	}
}

// shortest sets d to the shortest decimal that is closer to m*2^e than to either neighbouring float, by the method of
// Steele and White. Throughout, rest/unit is the part of the number that the digits do not yet account for. The digits
// may fall short of the number by up to below/unit, or exceed it by up to above/unit.
func (d *decimal) shortest(m uint64, e int, gapBelowIsHalf bool) {
	// The gap between m and m+1 counts as 4, so that a quarter of it is whole.
	const (
		gapBits = 2
		gap     = 1 << gapBits
	)
	low, high := uint32(m<<gapBits), uint32(m>>(32-gapBits)) // the two words of m*gap
	rest, unit := natural{low, high}, natural{gap}
	below, above := natural{gap / 2}, natural{gap / 2}
	if gapBelowIsHalf {
		below[0] = gap / 4
	}
	scale := func(by uint32) {
		rest.multiply(by)
		below.multiply(by)
		above.multiply(by)
	}
	// Multiply the number by 2^e. Only one of the two loops runs.
	const step = 16 // the most bits by which one multiplication shifts; any step below 32 would do
	for left := e; left > 0; left -= step {
		scale(1 << min(left, step))
	}
	for left := -e; left > 0; left -= step {
		unit.multiply(1 << min(left, step))
	}
	// A decimal exactly halfway between two floats is parsed as the one with the even significand. If m is odd, the
	// digits must therefore stay strictly inside the bounds.
	margin := int(m & 1) // compare(...) >= margin means > if m is odd, and >= if m is even
	canRoundUp := func() bool {
		sum := rest
		sum.add(&above, plus)
		return sum.compare(&unit) >= margin
	}
	// Scale the number to below 1.
	for canRoundUp() {
		unit.multiply(10)
		d.point++
	}
	// Generate the digits, most significant first.
	for {
		scale(10)
		var digit byte
		for rest.compare(&unit) >= 0 {
			rest.add(&unit, minus)
			digit++
		}
		// The digits may end here, with this digit if down is true, or with the next higher digit if up is true.
		down := below.compare(&rest) >= margin
		up := canRoundUp()
		if down && up {
			// Either would do, so round to nearest, with ties to even.
			rest.multiply(2)
			overHalf := rest.compare(&unit) // 1 if the rest is over half a unit, 0 if it is half, and -1 if under
			odd := int(digit & 1)
			up = overHalf+odd > 0 // over half, or exactly half with an odd digit
		}
		if up {
			digit++
		}
		if digit == 0 && d.count == 0 { // a leading zero
			d.point--
			continue
		}
		d.digits[d.count] = digit
		d.count++
		if down || up {
			return
		}
	}
}

// A natural is an unsigned integer of 1,152 bits, with its least significant word first. That is room for 2^1074, the
// reciprocal of the smallest float64, times the small factors that shortest applies.
type natural [36]uint32

//go:noinline
func (n *natural) multiply(by uint32) {
	var carry uint64
	for i := range n {
		carry += uint64(n[i]) * uint64(by)
		n[i] = uint32(carry)
		carry >>= 32
	}
}

// The signs that add takes. Each is a mask of the bits to flip: a number is negated by flipping them all and adding 1.
const (
	plus  = 0
	minus = math.MaxUint32
)

// add adds other to n if sign is plus, and subtracts it if sign is minus.
//
//go:noinline
func (n *natural) add(other *natural, sign uint32) {
	carry := uint64(sign & 1)
	for i := range n {
		carry += uint64(n[i]) + uint64(other[i]^sign)
		n[i] = uint32(carry)
		carry >>= 32
	}
}

// compare returns -1 if n < other, 0 if they are equal, and 1 if n > other.
//
//go:noinline
func (n *natural) compare(other *natural) int {
	for i := len(n) - 1; i >= 0; i-- {
		switch {
		case n[i] < other[i]:
			return -1
		case n[i] > other[i]:
			return 1
		}
	}
	return 0
}
