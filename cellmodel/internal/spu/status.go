package spu

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The floating-point status register holds the double-precision rounding modes, and exception flags. The instruction
// fscrrd reads it and fscrwr writes it, and a flag stays raised until fscrwr clears it. Computing the flags is slow and
// few programs read them, so a core starts to do so only once it has seen an fscrrd in its code.

// These are the single-precision flags. Each word of the register holds the flags of the corresponding lane.
const (
	singleDiffers   = 1 << 0 // IEEE arithmetic might have given another result
	singleUnderflow = 1 << 1
	singleOverflow  = 1 << 2

	dividedByZero = 1 << 8 // shifted left by the lane; unlike the others, all four are in status[0]
)

// firstDoubleWord is the index of the word that holds the double-precision flags of lane 0. The next word holds the
// flags of lane 1.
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

// These masks cover each group of flags.
const (
	singleFlags   = singleDiffers | singleUnderflow | singleOverflow
	divisionFlags = 0b1111 * dividedByZero // of all four lanes
	doubleFlags   = denormalOperand | nanOperand | invalidOperation | inexact | doubleUnderflow | doubleOverflow
)

// statusBits are the bits of the register that exist.
var statusBits = Quad{
	0:                   singleFlags | divisionFlags,
	firstDoubleWord:     singleFlags | doubleFlags,
	firstDoubleWord + 1: singleFlags | doubleFlags,
	Preferred:           singleFlags | roundingModes,
}

// LoadCode is like Write, for a program or a routine. If the code contains an fscrrd, the core computes the
// floating-point flags from then on.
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

// keepFlags makes floating-point instructions raise their flags from now on.
func (c *Core) keepFlags() {
	if !c.keepsFlags {
		c.keepsFlags = true
		c.dropBlocks() // they were decoded without RaisesFlags
	}
}

// readStatus implements fscrrd. It returns FlagsUnknown if earlier instructions may have failed to raise their flags.
func (c *Core) readStatus(t *Quad) Reason {
	*t = c.status
	c.keepFlags()
	if c.missedFlags {
		return FlagsUnknown
	}
	return Running
}

// writeStatus implements fscrwr.
func (c *Core) writeStatus(a *Quad) {
	operations[isa.And](&c.status, a, &statusBits, nil)
	if c.keepsFlags { // otherwise the blocks that are already decoded go on missing flags
		c.missedFlags = false
	}
}

// flagRaisers holds, by Meaning, the function that raises an instruction's flags in status. The function must be called
// before the instruction executes. Conversions to integers and comparisons raise no flags.
var flagRaisers = [256]func(status, t, a, b, c *Quad){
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

// raiseSingle raises the single-precision flags of a*b + addendSign*c. Its negation has the same flags.
func raiseSingle(status, a, b, c *Quad, addendSign float64) {
	for lane := range status {
		x, y, z := a[lane], b[lane], c[lane]
		status[lane] |= operandFlags(x) | operandFlags(y) | operandFlags(z)
		status[lane] |= resultFlags(add(widen(x)*widen(y), addendSign*widen(z)))
	}
}

// operandFlags returns singleDiffers if IEEE would read x differently from the SPU: as a denormal, an infinity or a
// NaN.
func operandFlags(x uint32) uint32 {
	isDenormal := x&exponent == 0 && x&fraction != 0
	if isDenormal || x&exponent == exponent {
		return singleDiffers
	}
	return 0
}

// resultFlags returns the flags that truncating v to a single raises.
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

// raiseEstimate raises the flags of frest and frsqest: division by zero, for an operand that is zero or a denormal.
func raiseEstimate(status, _, a, _, _ *Quad) {
	for lane, x := range a {
		if x&exponent == 0 {
			status[0] |= dividedByZero << lane
		}
	}
}

// raiseDouble raises the double-precision flags of a*b + addendSign*c. Its negation has the same flags.
func raiseDouble(status, a, b, c *Quad, addendSign float64) {
	for lane := range 2 {
		flags := fusedFlags(a.float(lane), b.float(lane), addendSign*c.float(lane), status.rounding(lane))
		for _, operand := range [...]*Quad{a, b, c} {
			flags |= doubleOperandFlags(operand.doubles()[lane])
		}
		status[firstDoubleWord+lane] |= flags
	}
}

// doubleOperandFlags returns the flags that a double raises as an operand, if it is a NaN or a denormal.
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
	if excess == 0 {
		return 0
	}
	rounded := reround(v, x, y, z, mode)
	truncated := math.Nextafter(v, towardsZero.toward(v, excess))
	// A directed rounding keeps even a value of 2¹⁰²⁴ or more finite, but that is still an overflow.
	beyondRange := math.IsInf(v, 0) && exactFMA(x, y, z).MantExp(nil) > doubleBias+1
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

// narrowFlags returns the flags that frds raises by rounding v to a single.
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
