package runtime

// CompareStrings returns a negative number if x < y, zero if x == y, and a positive number if x > y.
func CompareStrings(x, y string) int {
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] {
			return int(x[i]) - int(y[i])
		}
	}
	return len(x) - len(y)
}

// The constants of UTF-8.
const (
	asciiLimit      = 0x80 // each limit is the first character that needs more bytes
	twoByteLimit    = 0x800
	threeByteLimit  = 0x10000
	replacement     = 0xfffd // stands for bytes that are not a character
	maxRune         = 0x10ffff
	firstSurrogate  = 0xd800
	afterSurrogates = 0xe000

	// Each byte but a character's first is 10xxxxxx.
	continuationMask = 0b1100_0000
	continuation     = 0b1000_0000
	payloadMask      = 0b0011_1111
	payloadBits      = 6
)

// DecodeRune returns the character that starts at s[i], and the index of the next character. At the end of s it returns
// 0 and i.
func DecodeRune(s string, i int) (r rune, next int) {
	if i >= len(s) {
		return 0, i
	}
	if s[i] < asciiLimit {
		return rune(s[i]), i + 1
	}
	r, size := decodeSequence(s[i:])
	return r, i + size
}

// decodeSequence decodes the UTF-8 sequence of two to four bytes at the start of s. If the sequence is invalid, it
// returns the replacement character and a size of 1.
//
//go:noinline
func decodeSequence(s string) (r rune, size int) {
	var least rune      // the smallest character that needs size bytes
	first := rune(s[0]) // starts with a one for each byte of the sequence, and then a zero
	switch {
	case (first & 0b1110_0000) == 0b1100_0000:
		size, least = 2, asciiLimit
	case (first & 0b1111_0000) == 0b1110_0000:
		size, least = 3, twoByteLimit
	case (first & 0b1111_1000) == 0b1111_0000:
		size, least = 4, threeByteLimit
	}
	if size == 0 || size > len(s) { // the first byte starts no sequence, or the sequence is cut short
		return replacement, 1
	}
	r = rune(s[0]) & (0b0111_1111 >> size) // the bits after those ones and that zero
	for i := 1; i < size; i++ {
		if (s[i] & continuationMask) != continuation {
			return replacement, 1
		}
		r = (r << payloadBits) | rune(s[i]&payloadMask)
	}
	surrogate := r >= firstSurrogate && r < afterSurrogates
	if r < least || r > maxRune || surrogate {
		return replacement, 1
	}
	return r, size
}
