package jit

import (
	"cmp"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
)

// The host's floating point gives the SPU's results if it is in the right mode, and they stay within a range. This file
// sees to both.

// The fields of a single.
const (
	sign     = 1 << 31
	exponent = 0xff << fractionBits
	fraction = (1 << fractionBits) - 1
	bias     = 127

	magnitudeBits = exponent | fraction

	fractionBits = 23
)

// A mode is a setting of the host's floating-point control register, MXCSR.
type mode uint32

const (
	flagsRaised      mode = 0x003f // from the start, because raising one is slow
	denormalsAreZero mode = 0x0040 // as operands
	exceptionsMasked mode = 0x1f80
	roundTowardsZero mode = 0x6000
	flushToZero      mode = 0x8000 // a denormal result

	doubleMode = flagsRaised | denormalsAreZero | exceptionsMasked
	singleMode = doubleMode | roundTowardsZero | flushToZero
)

// setMode puts the host in a mode. Loading MXCSR is slow, so the code first looks at the mode that it last loaded.
func (t *translator) setMode(m mode) {
	if t.mode == m {
		return
	}
	t.mode = m
	if m == doubleMode {
		t.exitUnlessZero(x86.Word, frameDirected)
	}
	t.Imm(x86.Cmp, frameMode, int32(m))
	ready := t.Skip(x86.Equal)

	t.Imm(x86.Cmp, frameMode, 0)
	saved := t.Skip(x86.NotEqual)
	t.Vec(x86.STMXCSR, 0, 0, frameHostMode)
	t.Land(saved)

	t.Set(frameMode, uint32(m))
	t.Vec(x86.LDMXCSR, 0, 0, frameMode)
	t.Land(ready)
}

// A floatRange sums up a transaction's floating-point results, lane by lane. Its values are none until there is one.
type floatRange struct {
	maxSigned   value // the greatest single, read as a signed integer: the largest positive one
	maxUnsigned value // likewise as an unsigned one: the largest negative one, if any is negative
	nans        value // a NaN in each lane in which a double was one
}

// noteSingle has checkFloatRange look at a vector of singles.
func (t *translator) noteSingle(v value) {
	r := &t.results
	if r.maxSigned == none {
		r.maxSigned, r.maxUnsigned = v, v
		return
	}
	r.maxSigned = t.op(x86.PMAXSD, v, r.maxSigned)
	r.maxUnsigned = t.op(x86.PMAXUD, v, r.maxUnsigned)
}

// noteDouble does the same for doubles.
func (t *translator) noteDouble(v value) {
	const unordered = 3 // this comparison gives all ones, which is itself a NaN, if either side is one
	t.results.nans = t.op(x86.CMPPD, v, cmp.Or(t.results.nans, v))
	t.Byte(unordered)
}

// excludeFlags asks for the side exit if a step of single-precision arithmetic might raise a status flag. Large numbers
// are already found by checkFloatRange. All the other flags need an operand that is tiny but not zero.
func (t *translator) excludeFlags(s *spu.Step) {
	// A product of two numbers from 2⁻³⁹ up is a multiple of 2⁻¹²⁴, so no sum with it underflows.
	const smallestSafe = (bias - 39) << fractionBits
	for _, r := range s.Reads() {
		magnitude := t.with(x86.PAND, t.regs[r], magnitudeBits)
		nonzero := t.with(x86.PCMPGTD, magnitude, 0)
		safe := t.with(x86.PCMPGTD, magnitude, smallestSafe-1)
		t.exitIfAnyLane(t.op(x86.PXOR, nonzero, safe))
	}
}

// checkFloatRange asks for the side exit if a result may not be the SPU's. A double can differ only if it is a NaN. A
// single can differ if it is an infinity or a NaN, as after any operand of exponent 255. It can also differ if it is
// the largest finite number, as after an overflow.
func (t *translator) checkFloatRange() {
	const largestFinite = exponent - 1
	r := t.results
	if r.maxSigned != none {
		magnitude := t.op(x86.PMAXSD, t.with(x86.PAND, r.maxUnsigned, magnitudeBits), r.maxSigned)
		t.exitIfAnyLane(t.with(x86.PCMPGTD, magnitude, largestFinite-1))
	}
	if r.nans != none {
		t.exitIfAnyLane(r.nans)
	}
}

// exitIfAnyLane asks for the side exit if any word of a mask has its top bit set.
func (t *translator) exitIfAnyLane(mask value) {
	t.extractSigns(x86.MOVMSKPS, mask)
	t.exitUnlessZero(x86.Word, ax)
}

// normalizeZeros makes the zeros in an SPU register positive. Single-precision arithmetic does not care, so a chain of
// it is normalized only at its end.
func (t *translator) normalizeZeros(r uint8) {
	if t.values[t.regs[r]].signedZero {
		t.regs[r] = t.with(x86.ADDPS, t.regs[r], 0) // -0 + 0 is +0
	}
}
