package spu

// The Si functions take their operands in the instructions' order, which is not always the intrinsics'. An integer
// subtraction or borrow subtracts its first operand from its second. An instruction that accumulates into its target
// register, such as dfma or addx, has that register first.

// Add returns a+b.
func Add[V Halves | Words | Floating](a, b V) V {
	switch {
	case len(a) == halfwordLanes:
		return Cast[V](SiAh(q(a), q(b)))
	case len(a) == doublewordLanes:
		return Cast[V](SiDfa(q(a), q(b)))
	case kindOf[V]() == floating:
		return Cast[V](SiFa(q(a), q(b)))
	}
	return Cast[V](SiA(q(a), q(b)))
}

// Sub returns a-b.
func Sub[V Halves | Words | Floating](a, b V) V {
	switch {
	case len(a) == halfwordLanes:
		return Cast[V](SiSfh(q(b), q(a)))
	case len(a) == doublewordLanes:
		return Cast[V](SiDfs(q(a), q(b)))
	case kindOf[V]() == floating:
		return Cast[V](SiFs(q(a), q(b)))
	}
	return Cast[V](SiSf(q(b), q(a)))
}

// Mul returns a*b.
func Mul[V Floating](a, b V) V {
	if len(a) == doublewordLanes {
		return Cast[V](SiDfm(q(a), q(b)))
	}
	return Cast[V](SiFm(q(a), q(b)))
}

// Madd returns a*b+c, rounded once. F and V must be the same floating-point type, or else Short8 and Int4, in which
// case it multiplies the odd elements.
func Madd[F Floating | Short8, V Floating | Int4](a, b F, c V) V {
	switch len(a) {
	case halfwordLanes:
		return Cast[V](SiMpya(q(a), q(b), q(c)))
	case doublewordLanes:
		return Cast[V](SiDfma(q(c), q(a), q(b)))
	}
	return Cast[V](SiFma(q(a), q(b), q(c)))
}

// Msub returns a*b-c.
func Msub[V Floating](a, b, c V) V {
	if len(a) == doublewordLanes {
		return Cast[V](SiDfms(q(c), q(a), q(b)))
	}
	return Cast[V](SiFms(q(a), q(b), q(c)))
}

// Nmsub returns c-a*b. In double precision it computes -(a*b-c), and so gives -0 where the terms cancel.
func Nmsub[V Floating](a, b, c V) V {
	if len(a) == doublewordLanes {
		return Cast[V](SiDfnms(q(c), q(a), q(b)))
	}
	return Cast[V](SiFnms(q(a), q(b), q(c)))
}

// Nmadd returns -(a*b+c).
func Nmadd(a, b, c Double2) Double2 { return Cast[Double2](SiDfnma(q(c), q(a), q(b))) }

// Re estimates 1/a to 12 bits, by a table look-up (frest) and an interpolation (fi).
func Re(a Float4) Float4 { return Cast[Float4](SiFi(q(a), SiFrest(q(a)))) }

// Rsqrte is like Re, for 1/sqrt(|a|).
func Rsqrte(a Float4) Float4 { return Cast[Float4](SiFi(q(a), SiFrsqest(q(a)))) }

// Mulo returns the products of the odd-numbered elements of a and b, as words of type W: Mulo[Int4](a, b).
func Mulo[W Words, V Halves](a, b V) W {
	if kindOf[V]() == signed {
		return Cast[W](SiMpy(q(a), q(b)))
	}
	return Cast[W](SiMpyu(q(a), q(b)))
}

// Mule is like Mulo, for the even elements.
func Mule[W Words, V Halves](a, b V) W {
	if kindOf[V]() == signed {
		return Cast[W](SiMpyhh(q(a), q(b)))
	}
	return Cast[W](SiMpyhhu(q(a), q(b)))
}

// Mhhadd adds the products of the even elements to c.
func Mhhadd[W Words, V Halves](a, b V, c W) W {
	if kindOf[V]() == signed {
		return Cast[W](SiMpyhha(q(c), q(a), q(b)))
	}
	return Cast[W](SiMpyhhau(q(c), q(a), q(b)))
}

// Mulh multiplies a's even elements by b's odd ones, and shifts the products left by 16.
func Mulh(a, b Short8) Int4 { return Cast[Int4](SiMpyh(q(a), q(b))) }

// Mulsr multiplies the odd elements, and shifts the products right by 16.
func Mulsr(a, b Short8) Int4 { return Cast[Int4](SiMpys(q(a), q(b))) }

// Genc returns the carry out of each element of a+b, as 0 or 1.
func Genc[V Words](a, b V) V { return Cast[V](SiCg(q(a), q(b))) }

// Gencx returns the carry out of each element of Addx(a, b, c), as 0 or 1.
func Gencx[V Words](a, b, c V) V { return Cast[V](SiCgx(q(c), q(a), q(b))) }

// Addx returns a+b plus the low bit of c.
func Addx[V Words](a, b, c V) V { return Cast[V](SiAddx(q(c), q(a), q(b))) }

// Genb returns 0 where a-b borrows, and 1 elsewhere.
func Genb[V Words](a, b V) V { return Cast[V](SiBg(q(b), q(a))) }

// Genbx is like Genb, for Subx.
func Genbx[V Words](a, b, c V) V { return Cast[V](SiBgx(q(c), q(b), q(a))) }

// Subx returns a-b, less 1 where the low bit of c is 0.
func Subx[V Words](a, b, c V) V { return Cast[V](SiSfx(q(c), q(b), q(a))) }

// Absd returns |a-b|.
func Absd(a, b Uchar16) Uchar16 { return SiAbsdb(a, b) }

// Avg returns (a+b+1)/2.
func Avg(a, b Uchar16) Uchar16 { return SiAvgb(a, b) }

// Sumb adds up each group of four bytes. The sums of b go to the even elements of the result, and the sums of a to the
// odd elements.
func Sumb(a, b Uchar16) Ushort8 { return Cast[Ushort8](SiSumb(a, b)) }

// Convtf converts a to floating point and divides it by 2 to the power of scale, which must be a constant.
func Convtf[V Words](a V, scale int) Float4 {
	if kindOf[V]() == signed {
		return Cast[Float4](SiCsflt(q(a), scale))
	}
	return Cast[Float4](SiCuflt(q(a), scale))
}

// Convts multiplies a by 2 to the power of scale, which must be a constant, and converts it to integers, with
// saturation.
func Convts(a Float4, scale int) Int4 { return Cast[Int4](SiCflts(q(a), scale)) }

// Convtu is like Convts, for unsigned integers.
func Convtu(a Float4, scale int) Uint4 { return Cast[Uint4](SiCfltu(q(a), scale)) }

// Extend widens the odd elements of an integer vector, or the even ones of a Float4, to twice their size. W must be the
// vector of those wider elements: Extend[Int4](a) for a Short8.
func Extend[W Short8 | Int4 | Llong2 | Double2, V Char16 | Short8 | Int4 | Float4](a V) W {
	switch {
	case len(a) == byteLanes:
		return Cast[W](SiXsbh(q(a)))
	case len(a) == halfwordLanes:
		return Cast[W](SiXshw(q(a)))
	case kindOf[V]() == floating:
		return Cast[W](SiFesd(q(a)))
	}
	return Cast[W](SiXswd(q(a)))
}

// Roundtf rounds the elements of a to single precision, and returns them as the even elements of the result.
func Roundtf(a Double2) Float4 { return Cast[Float4](SiFrds(q(a))) }
