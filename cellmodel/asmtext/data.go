package asmtext

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Sizes of numbers, in bytes.
const (
	singleSize  = 4
	doubleSize  = 8
	largestItem = 8 // the widest integer of any directive except .octa
)

// putBigEndian writes the low len(space) bytes of n to space, which has at most 8 bytes.
func putBigEndian(space []byte, n int64) {
	var bytes [largestItem]byte
	binary.BigEndian.PutUint64(bytes[:], uint64(n))
	copy(space, bytes[len(bytes)-len(space):])
}

// fill emits count copies of n, each size bytes wide.
func (a *assembler) fill(count, size, n int64) {
	count = max(min(count, math.MaxInt32), math.MinInt32) // so that the product cannot overflow
	space := a.reserve(count * size)
	if n == 0 { // the space is already zero
		return
	}
	for ; len(space) > 0; space = space[size:] {
		putBigEndian(space[:size], n)
	}
}

// item emits the low size bytes of n.
func (a *assembler) item(size, n int64) { a.fill(1, size, n) }

// repeatedItem carries out .fill, whose operands are a count, an item size and a value. As in GNU's assembler, an item
// wider than four bytes is the value's low four bytes followed by zeros.
func (a *assembler) repeatedItem(args []string) {
	const (
		valueSize    = 4 // bytes
		defaultSize  = 1
		defaultValue = 0
	)
	count := a.number(args[0])
	size := a.optional(args, 1, defaultSize)
	n := a.optional(args, 2, defaultValue)
	if size < 0 || size > largestItem {
		a.fail("an item has 0 to 8 bytes, not %d", size)
		return
	}
	if size > valueSize {
		n <<= 8 * (size - valueSize)
	}
	a.fill(count, size, n)
}

// integer emits the expression arg as an integer of size bytes. If the value is not known yet, a fixup writes it. In a
// section of debugging data or notes, it only reserves the space.
func (a *assembler) integer(arg string, size int) {
	c := a.chunk
	offset := len(c.data) // c.data may move as it grows, so a fixup keeps an offset and not a slice
	var e expr
	if c.section.class != unloaded {
		e = a.parse(arg)
	}
	space := a.reserve(int64(size))
	if space == nil {
		return
	}
	if e.isConstant() {
		a.putInteger(space, e.n)
		return
	}
	a.later(func() {
		v := a.resolve(e)
		if v.awaits == nil { // with an undefined symbol, the integer stays zero
			a.putInteger(c.data[offset:offset+size], v.absolute())
		}
	})
}

// putInteger is like putBigEndian, but fails if the number does not fit. As in GNU's assembler, only the magnitude
// counts, so a byte takes -255 to 255.
func (a *assembler) putInteger(space []byte, n int64) {
	bits := 8 * len(space)
	magnitude := uint64(max(n, -n))
	if (magnitude >> bits) != 0 {
		a.fail("%d does not fit in %d bits", n, bits)
	}
	putBigEndian(space, n)
}

// wideLiteral returns the value of text if it is an integer literal, which may be wider than 64 bits. A hexadecimal
// literal may be written as four 32-bit words separated by underscores, each without its leading zeros, as in
// 0x1_0_0_ff.
func wideLiteral(text string) (n *big.Int, ok bool) {
	const (
		wordsPerNumber = 4
		wordDigits     = 8
		longest        = 200 // characters; this bounds the work of parsing, and leaves room for 128 binary digits
	)
	if len(text) > longest {
		return nil, false
	}
	digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x")
	words := strings.Split(digits, "_")
	if isHex && len(words) == wordsPerNumber {
		text = "0x"
		for _, word := range words {
			leadingZeros := max(wordDigits-len(word), 0)
			text += strings.Repeat("0", leadingZeros) + word
		}
	}
	return new(big.Int).SetString(text, 0)
}

// octa emits arg as a 128-bit integer. Only a literal can use all the bits: an expression is computed in 64 bits,
// and sign-extended.
func (a *assembler) octa(arg string) {
	const size = 16 // bytes
	n, isLiteral := wideLiteral(arg)
	if !isLiteral {
		n = big.NewInt(a.number(arg))
	}
	if n.BitLen() > 8*size {
		a.fail("%s does not fit in 128 bits", quote(arg))
	}
	space := a.reserve(size)
	if space != nil {
		modulus := new(big.Int).Lsh(big.NewInt(1), 8*size)
		n.Mod(n, modulus) // turns a negative number into its two's complement
		n.FillBytes(space)
	}
}

// unsignedLEB128 emits arg in LEB128, DWARF's variable-length encoding: seven bits per byte, lowest bits first.
func (a *assembler) unsignedLEB128(arg string) {
	if a.chunk.section.class == unloaded { // debugging data is dropped, so it need not be evaluated
		return
	}
	n := a.number(arg)
	encoded := binary.AppendUvarint(nil, uint64(n))
	space := a.reserve(int64(len(encoded)))
	copy(space, encoded)
}

// signedLEB128 is like unsignedLEB128, for a number in two's complement.
func (a *assembler) signedLEB128(arg string) {
	if a.chunk.section.class == unloaded {
		return
	}
	n := a.number(arg)
	const (
		groupBits = 7
		more      = 1 << groupBits       // the bit that says that another byte follows
		lastLimit = 1 << (groupBits - 1) // the last group is signed, so it holds -lastLimit to lastLimit-1
	)
	for ; n < -lastLimit || n >= lastLimit; n >>= groupBits {
		a.item(1, n|more)
	}
	a.item(1, n&^more)
}

// float emits arg as an IEEE floating-point number of size bytes, 4 or 8.
func (a *assembler) float(arg string, size int64) {
	text := arg
	hasPrefix := len(text) > 2 && text[0] == '0' && strings.Contains("fFdDeErR", text[1:2]) // such as 0f or 0d
	if hasPrefix {
		text = text[2:]
	}
	bits := int(8 * size)
	f, err := strconv.ParseFloat(text, bits)
	switch {
	case err != nil:
		a.fail("%s is not a floating-point number of %d bits", quote(arg), bits)
	case math.IsNaN(f):
		a.item(size, math.MaxInt64>>(64-bits)) // every bit but the sign
	case size == singleSize:
		single := roundTieAway(text, f)
		a.item(size, int64(math.Float32bits(single)))
	default:
		a.item(size, int64(math.Float64bits(f)))
	}
}

// roundTieAway returns the number in text as GNU's assembler rounds it to single precision: a tie, such as 2²⁴+1,
// goes away from zero. toEven is the same number as strconv rounds it, and is the result if the number is subnormal or
// is not written in decimal.
func roundTieAway(text string, toEven float64) float32 {
	const (
		base           = 10
		significand    = 24 // bits
		smallestNormal = 0x1p-126
	)
	if math.Abs(toEven) < smallestNormal { // it has fewer bits than significand, so it would be rounded twice
		return float32(toEven)
	}
	rounded, _, err := big.ParseFloat(text, base, significand, big.ToNearestAway)
	if err != nil {
		return float32(toEven)
	}
	single, _ := rounded.Float32()
	return single
}

// literal returns the bytes of the double-quoted string arg, with its escapes decoded. Adjacent strings are joined.
func (a *assembler) literal(arg string) string {
	var text strings.Builder
	rest := arg
	for {
		n := stringLength(rest)
		if n == 0 {
			a.fail("%s is not a string in double quotes", quote(arg))
			return text.String()
		}
		betweenQuotes := rest[1 : n-1]
		text.WriteString(unescape(betweenQuotes))
		rest = trimLeft(rest[n:])
		if rest == "" {
			return text.String()
		}
	}
}

// characters emits each byte of text, zero-extended to size bytes.
func (a *assembler) characters(text string, size int64) {
	space := a.reserve(int64(len(text)) * size)
	if space == nil {
		return
	}
	for i := range len(text) {
		lowByte := (i+1)*int(size) - 1
		space[lowByte] = text[i]
	}
}
