package spu

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file computes which flags of the floating-point status register (status.go) each instruction raises.

// flagRaisers holds, by Meaning, the function that raises an instruction's flags in status. t is the target register,
// and a, b and c are the sources. The function must be called before the instruction executes, which may overwrite an
// operand. Comparisons and conversions to integers raise no flags.
var flagRaisers = [opTableSize]func(status, t, a, b, c *Quad){
	isa.Fa:   func(status, _, a, b, _ *Quad) { raiseSingle(status, a, &singleUnity, b, plus) },
	isa.Fs:   func(status, _, a, b, _ *Quad) { raiseSingle(status, a, &singleUnity, b, minus) },
	isa.Fm:   func(status, _, a, b, _ *Quad) { raiseSingle(status, a, b, &zero, plus) },
	isa.Fma:  func(status, _, a, b, c *Quad) { raiseSingle(status, a, b, c, plus) },
	isa.Fms:  func(status, _, a, b, c *Quad) { raiseSingle(status, a, b, c, minus) },
	isa.Fnms: func(status, _, a, b, c *Quad) { raiseSingle(status, a, b, c, minus) },

	isa.Frest:   raiseEstimate,
	isa.Frsqest: raiseEstimate,
	isa.Fi: func(status, _, a, b, _ *Quad) {
		for lane := range status {
			status[lane] |= operandFlags(a[lane]) | operandFlags(b[lane])
			underflows := exponentOf(b[lane]) != 0 && interpolate(a[lane], b[lane]) == 0
			if underflows {
				status[lane] |= singleUnderflow | singleDiffers
			}
		}
	},

	isa.Csflt: func(status, _, a, b, _ *Quad) {
		eachWord3(status, status, a, b, func(old, x, y uint32) uint32 { return old | resultFlags(fromSigned(x, y)) })
	},
	isa.Cuflt: func(status, _, a, b, _ *Quad) {
		eachWord3(status, status, a, b, func(old, x, y uint32) uint32 { return old | resultFlags(fromUnsigned(x, y)) })
	},

	isa.Dfa:   func(status, _, a, b, _ *Quad) { raiseDouble(status, a, &doubleUnity, b, plus) },
	isa.Dfs:   func(status, _, a, b, _ *Quad) { raiseDouble(status, a, &doubleUnity, b, minus) },
	isa.Dfm:   func(status, _, a, b, _ *Quad) { raiseDouble(status, a, b, &zero, plus) },
	isa.Dfma:  func(status, t, a, b, _ *Quad) { raiseDouble(status, a, b, t, plus) },
	isa.Dfms:  func(status, t, a, b, _ *Quad) { raiseDouble(status, a, b, t, minus) },
	isa.Dfnma: func(status, t, a, b, _ *Quad) { raiseDouble(status, a, b, t, plus) },
	isa.Dfnms: func(status, t, a, b, _ *Quad) { raiseDouble(status, a, b, t, minus) },

	isa.Fesd: func(status, _, a, _, _ *Quad) {
		for lane := range doubleLanes {
			upperWord := a[2*lane+1]
			status[doubleFlagsWord+lane] |= extendFlags(upperWord)
		}
	},
	isa.Frds: func(status, _, a, _, _ *Quad) {
		for lane := range doubleLanes {
			flags := narrowFlags(a.float(lane), status.rounding(lane))
			status[doubleFlagsWord+lane] |= flags | doubleOperandFlags(a.doublewords()[lane])
		}
	},
}

// raiseSingle raises the single-precision flags of a*b + addendSign*c. They are also those of the negated sum.
func raiseSingle(status, a, b, c *Quad, addendSign float64) {
	for lane := range status {
		status[lane] |= operandFlags(a[lane]) | operandFlags(b[lane]) | operandFlags(c[lane])
		product := widen(a[lane]) * widen(b[lane])
		result := add(product, addendSign*widen(c[lane]))
		status[lane] |= resultFlags(result)
	}
}

// operandFlags returns singleDiffers if IEEE would read x differently from the SPU: as a denormal, an infinity or a
// NaN.
func operandFlags(x uint32) uint32 {
	isInfOrNaN := x&ExponentMask == ExponentMask
	if isDenormalSingle(x) || isInfOrNaN {
		return singleDiffers
	}
	return 0
}

// isDenormalSingle reports whether IEEE would read x as a denormal.
func isDenormalSingle(x uint32) bool { return x&ExponentMask == 0 && x&FractionMask != 0 }

// isNaNSingle reports whether IEEE would read x as a NaN.
func isNaNSingle(x uint32) bool { return x&^SignMask > ExponentMask }

// These are the smallest magnitudes that are too large for each format. The SPU's range is wider because it treats the
// highest exponent as an ordinary one.
const (
	beyondIEEESingle = 0x1p128
	beyondSPUSingle  = 0x1p129
)

// resultFlags returns the flags that truncating v to a single raises.
func resultFlags(v float64) uint32 {
	magnitude := math.Abs(v)
	switch {
	case magnitude >= beyondSPUSingle:
		return singleOverflow | singleDiffers
	case magnitude >= beyondIEEESingle:
		return singleDiffers
	case magnitude < smallestSingle && magnitude != 0:
		return singleUnderflow | singleDiffers
	}
	return 0
}

// raiseEstimate raises the flags of frest and frsqest: division by zero, for an operand that is zero or a denormal.
func raiseEstimate(status, _, a, _, _ *Quad) {
	for lane, x := range a {
		if x&ExponentMask == 0 {
			status[divisionFlagsWord] |= dividedByZero << lane
		}
	}
}

// raiseDouble raises the double-precision flags of a*b + addendSign*c. They are also those of the negated sum.
func raiseDouble(status, a, b, c *Quad, addendSign float64) {
	for lane := range doubleLanes {
		flags := fusedFlags(a.float(lane), b.float(lane), addendSign*c.float(lane), status.rounding(lane))
		for _, operand := range [...]*Quad{a, b, c} {
			flags |= doubleOperandFlags(operand.doublewords()[lane])
		}
		status[doubleFlagsWord+lane] |= flags
	}
}

// doubleOperandFlags returns the flags that a double raises as an operand, if it is a NaN or a denormal.
func doubleOperandFlags(bits uint64) uint32 {
	switch {
	case bits&^doubleSign > doubleExponent:
		return nanFlags(bits&doubleQuietBit != 0)
	case isDenormalDouble(bits):
		return denormalOperand
	}
	return 0
}

// nanFlags returns the double-precision flags that a NaN raises as an operand.
func nanFlags(isQuiet bool) uint32 {
	if isQuiet {
		return nanOperand
	}
	return nanOperand | invalidOperation
}

// fusedFlags returns the flags that computing x*y + z raises, apart from those of doubleOperandFlags.
func fusedFlags(x, y, z float64, mode rounding) uint32 {
	v := math.FMA(x, y, z)
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return 0
	case math.IsNaN(x * y): // zero times infinity, whatever z is
		return invalidOperation
	case math.IsNaN(z):
		return 0
	case math.IsNaN(v): // infinities that cancel
		return invalidOperation
	}
	excess := excessOf(v, x, y, z)
	if excess == 0 { // v is exact
		return 0
	}
	rounded := reround(v, x, y, z, mode)
	truncated := math.Nextafter(v, towardsZero.toward(v, excess))
	// A directed rounding keeps even a value of 2¹⁰²⁴ or more finite, but that is still an overflow.
	const maxDoubleExponent = 1024 // of a finite double, as MantExp counts: with a mantissa from 0.5 up to 1
	beyondRange := math.IsInf(v, 0) && exactFMA(x, y, z).MantExp(nil) > maxDoubleExponent
	switch {
	case math.IsInf(rounded, 0) || beyondRange:
		return inexact | doubleOverflow
	case math.Abs(truncated) < smallestDouble:
		return inexact | doubleUnderflow
	}
	return inexact
}

// extendFlags returns the flags that fesd raises for x, which it reads as an IEEE single.
func extendFlags(x uint32) uint32 {
	switch {
	case isNaNSingle(x):
		return nanFlags(x&singleQuietBit != 0)
	case isDenormalSingle(x):
		return denormalOperand
	}
	return 0
}

// narrowFlags returns the flags that frds raises by rounding v to a single, apart from those of doubleOperandFlags.
func narrowFlags(v float64, mode rounding) uint32 {
	rounded := float64(math.Float32frombits(narrow(v, mode)))
	switch {
	case math.IsNaN(v) || rounded == v:
		return 0
	case math.IsInf(rounded, 0) || math.Abs(v) >= beyondIEEESingle:
		return inexact | doubleOverflow
	case math.Abs(v) < smallestSingle:
		return inexact | doubleUnderflow
	}
	return inexact
}
