package spu

// And returns a&b.
func And[V Vector](a, b V) V { return Cast[V](SiAnd(q(a), q(b))) }

// Andc returns a&^b.
func Andc[V Vector](a, b V) V { return Cast[V](SiAndc(q(a), q(b))) }

// Or returns a|b.
func Or[V Vector](a, b V) V { return Cast[V](SiOr(q(a), q(b))) }

// Orc returns a|^b.
func Orc[V Vector](a, b V) V { return Cast[V](SiOrc(q(a), q(b))) }

// Xor returns a^b.
func Xor[V Vector](a, b V) V { return Cast[V](SiXor(q(a), q(b))) }

// Nand returns ^(a&b).
func Nand[V Vector](a, b V) V { return Cast[V](SiNand(q(a), q(b))) }

// Nor returns ^(a|b).
func Nor[V Vector](a, b V) V { return Cast[V](SiNor(q(a), q(b))) }

// Eqv returns ^(a^b).
func Eqv[V Vector](a, b V) V { return Cast[V](SiEqv(q(a), q(b))) }

// Orx returns a vector whose element 0 is the bitwise OR of the four elements of a. The other elements are zero.
func Orx[V Words](a V) V { return Cast[V](SiOrx(q(a))) }

// Sel takes each bit from b where the mask has a one, and from a elsewhere.
func Sel[V, M Vector](a, b V, mask M) V { return Cast[V](SiSelb(q(a), q(b), q(mask))) }

// Shuffle returns the bytes that pattern selects. A pattern byte from 0 to 15 selects that byte of a, and one from 16
// to 31 selects a byte of b. The pattern bytes 0x80, 0xc0 and 0xe0 give the constants 0, 0xff and 0x80.
func Shuffle[V Vector](a, b V, pattern Uchar16) V { return Cast[V](SiShufb(q(a), q(b), pattern)) }

// Cmpeq returns all ones in each element where a == b, and zero elsewhere. Unlike in C, the result has the type of the
// operands.
func Cmpeq[V Bytes | Halves | Words | Float4](a, b V) V {
	switch {
	case len(a) == byteLanes:
		return Cast[V](SiCeqb(q(a), q(b)))
	case len(a) == halfwordLanes:
		return Cast[V](SiCeqh(q(a), q(b)))
	case kindOf[V]() == floating:
		return Cast[V](SiFceq(q(a), q(b)))
	}
	return Cast[V](SiCeq(q(a), q(b)))
}

// Cmpgt is like Cmpeq, for a > b.
func Cmpgt[V Bytes | Halves | Words | Float4](a, b V) V {
	x, y := q(a), q(b)
	k := kindOf[V]()
	switch {
	case k == floating:
		return Cast[V](SiFcgt(x, y))
	case k == signed && len(a) == byteLanes:
		return Cast[V](SiCgtb(x, y))
	case k == signed && len(a) == halfwordLanes:
		return Cast[V](SiCgth(x, y))
	case k == signed:
		return Cast[V](SiCgt(x, y))
	case len(a) == byteLanes:
		return Cast[V](SiClgtb(x, y))
	case len(a) == halfwordLanes:
		return Cast[V](SiClgth(x, y))
	}
	return Cast[V](SiClgt(x, y))
}

// Cmpabseq returns all ones in each element where |a| == |b|, and zero elsewhere.
func Cmpabseq(a, b Float4) Uint4 { return Cast[Uint4](SiFcmeq(q(a), q(b))) }

// Cmpabsgt returns all ones in each element where |a| > |b|, and zero elsewhere.
func Cmpabsgt(a, b Float4) Uint4 { return Cast[Uint4](SiFcmgt(q(a), q(b))) }

// Cntb counts the ones in each byte.
func Cntb[V Bytes](a V) Uchar16 { return SiCntb(q(a)) }

// Cntlz counts the leading zeros of each element.
func Cntlz[V Words | Float4](a V) Uint4 { return Cast[Uint4](SiClz(q(a))) }

// Gather packs the low bit of each element of a into element 0 of the result. The last element of a gives the least
// significant bit.
func Gather[V Bytes | Halves | Words | Float4](a V) Uint4 {
	switch len(a) {
	case byteLanes:
		return Cast[Uint4](SiGbb(q(a)))
	case halfwordLanes:
		return Cast[Uint4](SiGbh(q(a)))
	}
	return Cast[Uint4](SiGb(q(a)))
}

// Maskb expands each of the low 16 bits of bits to a byte of all ones or zero. Gather recovers those bits.
func Maskb(bits int) Uchar16 { return SiFsmb(preferred(int32(bits))) }

// Maskh is like Maskb, but expands 8 bits to halfwords.
func Maskh(bits int) Ushort8 { return Cast[Ushort8](SiFsmh(preferred(int32(bits)))) }

// Maskw is like Maskb, but expands 4 bits to words.
func Maskw(bits int) Uint4 { return Cast[Uint4](SiFsm(preferred(int32(bits)))) }
