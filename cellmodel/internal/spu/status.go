package spu

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The floating-point status register holds the rounding modes of double precision, and flags that stay raised until
// fscrwr clears them. Working the flags out is slow and few programs read them, so a core does it only once its code
// has an fscrrd.

// The flags of single precision. Each word of the register has those of its own lane.
const (
	singleDiffers   = 1 << 0 // IEEE arithmetic might have given another result
	singleUnderflow = 1 << 1
	singleOverflow  = 1 << 2

	dividedByZero = 1 << 8 // of lane 0; those of all four lanes are side by side in the register's last word
)

// firstDoubleWord is the index of the word with the double-precision flags of lane 0. The next has those of lane 1.
const firstDoubleWord = 1

// The flags of double precision.
const (
	denormalOperand = 0x100 << iota
	nanOperand
	invalidOperation
	inexact
	doubleUnderflow
	doubleOverflow
)

// statusBits are the bits of the register that exist.
var statusBits = Quad{0x0f07, 0x3f07, 0x3f07, 0x0f07}

// LoadCode is like Write, for a program or a routine. If the code can read the status flags, the core keeps them from
// now on.
func (c *Core) LoadCode(address int, code []byte) {
	c.Write(address, code)
	const targetBits = isa.NumRegs - 1                             // all set, so that any target register matches
	fscrrd, _ := isa.Inst{Op: isa.Fscrrd, RT: targetBits}.Encode() // the operand is in range
	wholeWords := code[:len(code)-len(code)%isa.InstSize]
	for word := range slices.Chunk(wholeWords, isa.InstSize) {
		if binary.BigEndian.Uint32(word)|targetBits == fscrrd {
			c.keepFlags()
			return
		}
	}
}

// KeepsFlags reports whether floating-point instructions raise their flags.
func (c *Core) KeepsFlags() bool { return c.keepsFlags }

func (c *Core) keepFlags() {
	if !c.keepsFlags {
		c.keepsFlags = true
		c.dropBlocks() // their steps raise none
	}
}

// readStatus is fscrrd.
func (c *Core) readStatus(t *Quad) Reason {
	*t = c.status
	c.keepFlags()
	if c.missedFlags {
		return FlagsUnknown
	}
	return Running
}

// writeStatus is fscrwr.
func (c *Core) writeStatus(a *Quad) {
	operations[isa.And](&c.status, a, &statusBits, nil)
	if c.keepsFlags {
		c.missedFlags = false
	}
}

// exceptions raise each instruction's flags in status, given its operands before it executes. Conversions to integers
// and comparisons have none.
var exceptions = [256]func(status, t, a, b, c *Quad){
	isa.Fa:   func(status, _, a, b, _ *Quad) { raiseSingle(status, a, &singleUnity, b, 1) },
	isa.Fs:   func(status, _, a, b, _ *Quad) { raiseSingle(status, a, &singleUnity, b, -1) },
	isa.Fm:   func(status, _, a, b, _ *Quad) { raiseSingle(status, a, b, &zero, 1) },
	isa.Fma:  func(status, _, a, b, c *Quad) { raiseSingle(status, a, b, c, 1) },
	isa.Fms:  func(status, _, a, b, c *Quad) { raiseSingle(status, a, b, c, -1) },
	isa.Fnms: func(status, _, a, b, c *Quad) { raiseSingle(status, a, b, c, -1) },

	isa.Frest:   raiseEstimate,
	isa.Frsqest: raiseEstimate,
	isa.Fi: func(status, _, a, b, _ *Quad) {
		for lane := range status {
			status[lane] |= operandFlags(a[lane]) | operandFlags(b[lane])
			if exponentOf(b[lane]) != 0 && interpolate(a[lane], b[lane]) == 0 {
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

	isa.Dfa:   func(status, _, a, b, _ *Quad) { raiseDouble(status, a, &doubleUnity, b, 1) },
	isa.Dfs:   func(status, _, a, b, _ *Quad) { raiseDouble(status, a, &doubleUnity, b, -1) },
	isa.Dfm:   func(status, _, a, b, _ *Quad) { raiseDouble(status, a, b, &zero, 1) },
	isa.Dfma:  func(status, t, a, b, _ *Quad) { raiseDouble(status, a, b, t, 1) },
	isa.Dfms:  func(status, t, a, b, _ *Quad) { raiseDouble(status, a, b, t, -1) },
	isa.Dfnma: func(status, t, a, b, _ *Quad) { raiseDouble(status, a, b, t, 1) },
	isa.Dfnms: func(status, t, a, b, _ *Quad) { raiseDouble(status, a, b, t, -1) },

	isa.Fesd: func(status, _, a, _, _ *Quad) {
		for lane := range 2 {
			upperWord := a[2*lane+1]
			status[firstDoubleWord+lane] |= extendFlags(upperWord)
		}
	},
	isa.Frds: func(status, _, a, _, _ *Quad) {
		for lane := range 2 {
			flags := narrowFlags(a.float(lane), status.rounding(lane))
			status[firstDoubleWord+lane] |= flags | doubleOperandFlags(a.doubles()[lane])
		}
	},
}

// raiseSingle raises the flags of a*b + factor*c, which are also those of its negative.
func raiseSingle(status, a, b, c *Quad, factor float64) {
	for lane := range status {
		x := a[lane]
		y := b[lane]
		z := c[lane]
		status[lane] |= operandFlags(x) | operandFlags(y) | operandFlags(z)
		status[lane] |= resultFlags(add(widen(x)*widen(y), factor*widen(z)))
	}
}

// operandFlags marks a single that IEEE would read otherwise: as a denormal, an infinity or a NaN.
func operandFlags(x uint32) uint32 {
	isDenormal := x&exponent == 0 && x&fraction != 0
	if isDenormal || x&exponent == exponent {
		return singleDiffers
	}
	return 0
}

// resultFlags are those of a value that is about to be truncated to a single.
func resultFlags(v float64) uint32 {
	magnitude := math.Abs(v)
	switch {
	case magnitude >= 0x1p129: // beyond the SPU's range
		return singleOverflow | singleDiffers
	case magnitude >= 0x1p128: // beyond only IEEE's
		return singleDiffers
	case magnitude < smallestSingle && magnitude != 0:
		return singleUnderflow | singleDiffers
	}
	return 0
}

// raiseEstimate raises the flags of frest and frsqest, to which a denormal is zero.
func raiseEstimate(status, _, a, _, _ *Quad) {
	for lane, x := range a {
		if x&exponent == 0 {
			status[0] |= dividedByZero << lane
		}
	}
}

// raiseDouble raises the flags of a*b + factor*c, which are also those of its negative.
func raiseDouble(status, a, b, c *Quad, factor float64) {
	for lane := range 2 {
		flags := fusedFlags(a.float(lane), b.float(lane), factor*c.float(lane), status.rounding(lane))
		for _, operand := range [...]*Quad{a, b, c} {
			flags |= doubleOperandFlags(operand.doubles()[lane])
		}
		status[firstDoubleWord+lane] |= flags
	}
}

// doubleOperandFlags marks a double that is a NaN or a denormal.
func doubleOperandFlags(bits uint64) uint32 {
	const quiet = 1 << (doubleFractionBits - 1) // clear in a signalling NaN
	magnitude := bits &^ doubleSign
	switch {
	case magnitude > doubleExponent && bits&quiet == 0:
		return nanOperand | invalidOperation
	case magnitude > doubleExponent:
		return nanOperand
	case magnitude != 0 && bits&doubleExponent == 0:
		return denormalOperand
	}
	return 0
}

// fusedFlags are those of the arithmetic in x*y + z.
func fusedFlags(x, y, z float64, mode rounding) uint32 {
	v := math.FMA(x, y, z)
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return 0
	case math.IsNaN(x * y): // zero times infinity, whatever z is
		return invalidOperation
	case math.IsNaN(z):
		return 0
	case math.IsNaN(v):
		return invalidOperation
	}
	excess := excessOf(v, x, y, z)
	if excess == 0 {
		return 0
	}
	rounded := redirect(v, x, y, z, mode)
	truncated := math.Nextafter(v, towardsZero.toward(v, excess))
	// A directed rounding keeps even a value of 2¹⁰²⁴ or more finite, but that is still an overflow.
	beyondRange := math.IsInf(v, 0) && exactly(x, y, z).MantExp(nil) > doubleBias+1
	switch {
	case math.IsInf(rounded, 0) || beyondRange:
		return inexact | doubleOverflow
	case math.Abs(truncated) < smallestDouble:
		return inexact | doubleUnderflow
	}
	return inexact
}

// extendFlags are those of fesd, which reads its word as an IEEE single.
func extendFlags(x uint32) uint32 {
	const quiet = 1 << (fractionBits - 1) // clear in a signalling NaN
	magnitude := x &^ sign
	switch {
	case magnitude > exponent && x&quiet == 0:
		return nanOperand | invalidOperation
	case magnitude > exponent:
		return nanOperand
	case magnitude != 0 && x&exponent == 0:
		return denormalOperand
	}
	return 0
}

// narrowFlags are those of the rounding in frds.
func narrowFlags(v float64, mode rounding) uint32 {
	rounded := float64(math.Float32frombits(narrow(v, mode)))
	switch {
	case math.IsNaN(v) || rounded == v:
		return 0
	case math.IsInf(rounded, 0) || math.Abs(v) >= 0x1p128:
		return inexact | doubleOverflow
	case math.Abs(v) < smallestSingle:
		return inexact | doubleUnderflow
	}
	return inexact
}
