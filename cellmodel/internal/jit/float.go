package jit

import (
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
)

// The host's floating point gives the same results as the SPU's provided that the host is in the right mode and the
// results stay within a certain range. This file sets the mode and checks the range.

// magnitudeMask selects all of a single but its sign.
const magnitudeMask = spu.ExponentMask | spu.FractionMask

// A mode is a setting of the host's floating-point control register, MXCSR.
type mode uint32

const (
	flagsRaised      mode = 0x003f // every exception flag is set in advance, because raising a flag is slow
	denormalsAreZero mode = 0x0040 // denormal operands count as zero
	exceptionsMasked mode = 0x1f80
	roundTowardsZero mode = 0x6000
	flushToZero      mode = 0x8000 // denormal results become zero

	// The SPU takes any denormal operand as zero. In single precision it also truncates, and gives no denormal result.
	doubleMode = flagsRaised | denormalsAreZero | exceptionsMasked
	singleMode = doubleMode | roundTowardsZero | flushToZero

	// noMode records that no mode has been set yet. It is never loaded into MXCSR.
	noMode mode = 0
)

// setMode emits code that puts the host in a mode. Loading MXCSR is slow, so the code skips the load if the frame shows
// that the mode is already set. The first load after entry from Go saves Go's mode. doubleMode rounds to nearest, so
// the code requests the side exit if the core has chosen another rounding mode for doubles.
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

	t.Imm(x86.Cmp, frameMode, int32(noMode))
	saved := t.Skip(x86.NotEqual)
	t.Vec(x86.STMXCSR, noReg, noReg, frameHostMode)
	t.Land(saved)

	t.Set(frameMode, uint32(m))
	t.Vec(x86.LDMXCSR, noReg, noReg, frameMode)
	t.Land(ready)
}

// A floatRange accumulates the extremes of a transaction's floating-point results, lane by lane.
// Each field is none until there is a result of its precision.
type floatRange struct {
	maxSigned   value // the maximum as signed integers: the largest positive single
	maxUnsigned value // the maximum as unsigned integers: the negative single of largest magnitude, if any
	nans        value // all ones in each lane in which some double was a NaN, and zero in the others
}

// noteSingle adds a vector of singles to the results that checkFloatRange will test.
func (t *translator) noteSingle(v value) {
	r := &t.results
	if r.maxSigned == none {
		r.maxSigned, r.maxUnsigned = v, v
		return
	}
	r.maxSigned = t.op(x86.PMAXSD, v, r.maxSigned)
	r.maxUnsigned = t.op(x86.PMAXUD, v, r.maxUnsigned)
}

// noteDouble adds a vector of doubles to the results that checkFloatRange will test.
func (t *translator) noteDouble(v value) {
	const unordered = 3 // this comparison gives all ones, itself a NaN, if either side is a NaN
	earlier := t.results.nans
	if earlier == none {
		earlier = v // the first result is compared with itself
	}
	t.results.nans = t.compareDoubles(v, earlier, unordered)
}

// excludeFlags requests the side exit if a step of single-precision arithmetic might raise a status flag. It only tests
// for operands that are tiny but not zero, because checkFloatRange already catches the flags that large numbers raise.
func (t *translator) excludeFlags(s *spu.Step) {
	// A single from 2⁻³⁹ up is a multiple of 2⁻⁶², as it has 23 bits of fraction. So products of two, and their sums,
	// are multiples of 2⁻¹²⁴. None can underflow, which takes a result between zero and 2⁻¹²⁶.
	const smallestSafe = (spu.Bias - 39) << spu.FractionBits
	for _, r := range s.Reads() {
		magnitude := t.opSplat(x86.PAND, t.regs[r], magnitudeMask)
		nonzero := t.opSplat(x86.PCMPGTD, magnitude, 0)
		safe := t.atLeast(magnitude, smallestSafe)
		tiny := t.op(x86.PXOR, nonzero, safe) // a safe lane is never zero
		t.exitIfAnyLane(tiny)
	}
}

// checkFloatRange requests the side exit if a result may differ from the SPU's. A double can differ only if it is a
// NaN. A single can differ if it is an infinity or a NaN, because the SPU treats exponent 255 as an ordinary number.
// It can also differ if it is the largest finite number, which is what an overflow gives when rounding towards zero.
func (t *translator) checkFloatRange() {
	const largestFinite = spu.ExponentMask - 1 // the bits of the single just below infinity
	r := t.results
	if r.maxSigned != none {
		magnitude := t.opSplat(x86.PAND, r.maxUnsigned, magnitudeMask)
		largest := t.op(x86.PMAXSD, magnitude, r.maxSigned)
		t.exitIfAnyLane(t.atLeast(largest, largestFinite))
	}
	if r.nans != none {
		t.exitIfAnyLane(r.nans)
	}
}

// exitIfAnyLane requests the side exit if any word of a mask has its top bit set.
func (t *translator) exitIfAnyLane(mask value) {
	t.extractSigns(x86.MOVMSKPS, mask)
	t.exitUnlessZero(x86.Word, ax)
}

// normalizeZeros turns any -0 in an SPU register into +0. The sign of a zero operand makes no other difference to
// single-precision arithmetic, so a chain of such arithmetic is normalized only at its end.
func (t *translator) normalizeZeros(r uint8) {
	if t.values[t.regs[r]].signedZero {
		t.regs[r] = t.opSplat(x86.ADDPS, t.regs[r], 0) // -0 + 0 is +0
	}
}
