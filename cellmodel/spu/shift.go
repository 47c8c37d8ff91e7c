package spu

// A Count says how far to shift or rotate: one number for all elements, or a vector with one for each.
type Count interface{ int | Halves | Words }

// counts returns count as a vector of the given number of elements. A scalar count is copied to every element.
func counts[C Count](count C, elements int) Qword {
	if kindOf[C]() == notVector {
		return splat(preferred(count), elements)
	}
	return preferred(count)
}

// Sl shifts each element left.
func Sl[V Halves | Words, C Count](a V, count C) V {
	if len(a) == halfwordLanes {
		return Cast[V](SiShlh(q(a), counts(count, halfwordLanes)))
	}
	return Cast[V](SiShl(q(a), counts(count, wordLanes)))
}

// Rl rotates each element left.
func Rl[V Halves | Words, C Count](a V, count C) V {
	if len(a) == halfwordLanes {
		return Cast[V](SiRoth(q(a), counts(count, halfwordLanes)))
	}
	return Cast[V](SiRot(q(a), counts(count, wordLanes)))
}

// Rlmask shifts each element right by -count bits, and fills with zeros. So a count of -3 shifts right by 3 bits.
func Rlmask[V Halves | Words, C Count](a V, count C) V {
	if len(a) == halfwordLanes {
		return Cast[V](SiRothm(q(a), counts(count, halfwordLanes)))
	}
	return Cast[V](SiRotm(q(a), counts(count, wordLanes)))
}

// Rlmaska is like Rlmask, but fills with copies of the sign bit.
func Rlmaska[V Halves | Words, C Count](a V, count C) V {
	if len(a) == halfwordLanes {
		return Cast[V](SiRotmah(q(a), counts(count, halfwordLanes)))
	}
	return Cast[V](SiRotma(q(a), counts(count, wordLanes)))
}

// Slqw shifts the whole quadword left by 0 to 7 bits.
func Slqw[V Vector](a V, bits int) V { return Cast[V](SiShlqbi(q(a), preferred(bits))) }

// Slqwbyte shifts the whole quadword left by the given number of bytes.
func Slqwbyte[V Vector](a V, bytes int) V { return Cast[V](SiShlqby(q(a), preferred(bytes))) }

// Slqwbytebc shifts the whole quadword left by bits/8 bytes. Together with Slqw, it shifts by any number of bits.
func Slqwbytebc[V Vector](a V, bits int) V { return Cast[V](SiShlqbybi(q(a), preferred(bits))) }

// Rlqw is like Slqw, but rotates.
func Rlqw[V Vector](a V, bits int) V { return Cast[V](SiRotqbi(q(a), preferred(bits))) }

// Rlqwbyte is like Slqwbyte, but rotates.
func Rlqwbyte[V Vector](a V, bytes int) V { return Cast[V](SiRotqby(q(a), preferred(bytes))) }

// Rlqwbytebc is like Slqwbytebc, but rotates.
func Rlqwbytebc[V Vector](a V, bits int) V { return Cast[V](SiRotqbybi(q(a), preferred(bits))) }

// Rlmaskqw is like Slqw, but shifts right by minus the count.
func Rlmaskqw[V Vector](a V, bits int) V { return Cast[V](SiRotqmbi(q(a), preferred(bits))) }

// Rlmaskqwbyte is like Slqwbyte, but shifts right by minus the count.
func Rlmaskqwbyte[V Vector](a V, bytes int) V { return Cast[V](SiRotqmby(q(a), preferred(bytes))) }

// Rlmaskqwbytebc shifts the whole quadword right by -bits/8 bytes, rounded up. To shift right by any number of bits n,
// pass 7-n to it, which shifts by n/8 bytes rounded down, and -n to Rlmaskqw, which shifts by the other n%8 bits.
func Rlmaskqwbytebc[V Vector](a V, bits int) V { return Cast[V](SiRotqmbybi(q(a), preferred(bits))) }
