package runtime

// CompareStrings returns a number that is less than, equal to or greater than zero, as x is to y.
func CompareStrings(x, y string) int {
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] {
			return int(x[i]) - int(y[i])
		}
	}
	return len(x) - len(y)
}

// DecodeRune returns the character at an index of a string, and the index of the next.
func DecodeRune(s string, i int) (r rune, next int) {
	if i >= len(s) {
		return 0, i
	}
	if s[i] < 0x80 {
		return rune(s[i]), i + 1
	}
	r, size := decodeSequence(s[i:])
	return r, i + size
}

// decodeSequence decodes a character of UTF-8 that has two to four bytes.
//
//go:noinline
func decodeSequence(s string) (r rune, size int) {
	const invalid, maxRune = 0xfffd, 0x10ffff
	var least rune // that needs so many bytes
	first := rune(s[0])
	switch {
	case first&0xe0 == 0xc0:
		size, least = 2, 0x80
	case first&0xf0 == 0xe0:
		size, least = 3, 0x800
	case first&0xf8 == 0xf0:
		size, least = 4, 0x10000
	}
	if size == 0 || size > len(s) {
		return invalid, 1
	}
	r = rune(s[0]) & (0x7f >> size)
	for i := 1; i < size; i++ {
		if s[i]&0xc0 != 0x80 {
			return invalid, 1
		}
		r = r<<6 | rune(s[i]&0x3f)
	}
	surrogate := r >= 0xd800 && r < 0xe000
	if r < least || r > maxRune || surrogate {
		return invalid, 1
	}
	return r, size
}
