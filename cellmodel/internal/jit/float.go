package jit

import (
	"cmp"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The host's floating point gives the SPU's results if it is in the right mode, and they stay within a range. This file
// sees to both.

// The fields of a single.
const (
	sign     = 1 << 31
	exponent = 0xff << fractionBits
	fraction = 1<<fractionBits - 1
	bias     = 127

	fractionBits = 23
)

// A mode is a setting of the host's floating-point control register, MXCSR.
type mode uint32

const (
	// Every exception is masked, and denormal inputs read as zero. The flags start raised, because raising one is slow.
	doubleMode mode = 0x1fff
	// Results are also truncated, and flushed to zero if they are denormal.
	singleMode mode = doubleMode | 0xe000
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

func (t *translator) noteSingle(v value) {
	r := &t.results
	if r.maxSigned == none {
		r.maxSigned, r.maxUnsigned = v, v
		return
	}
	r.maxSigned = t.op(x86.PMAXSD, v, r.maxSigned)
	r.maxUnsigned = t.op(x86.PMAXUD, v, r.maxUnsigned)
}

func (t *translator) noteDouble(v value) {
	const unordered = 3 // this comparison gives all ones, which is itself a NaN, if either side is one
	t.results.nans = t.op(x86.CMPPD, v, cmp.Or(t.results.nans, v))
	t.Byte(unordered)
}

// excludeFlags asks for the side exit if a step might raise a status flag, and reports whether it could arrange that.
// In single-precision arithmetic, checkFloatRange already finds large numbers. All the other flags need an operand that
// is tiny but not zero.
func (t *translator) excludeFlags(s *spu.Step) bool {
	if s.Op.Info().Class != isa.Single {
		return false
	}
	// A product of two such numbers is a multiple of 2⁻¹²⁴, so no sum with it underflows.
	const smallestSafe = (bias - 39) << fractionBits
	for _, r := range s.Reads() {
		magnitude := t.with(x86.PAND, t.regs[r], sign-1)
		nonzero := t.with(x86.PCMPGTD, magnitude, 0)
		safe := t.with(x86.PCMPGTD, magnitude, smallestSafe-1)
		t.exitIfAnyLane(t.op(x86.PXOR, nonzero, safe))
	}
	return true
}

// checkFloatRange asks for the side exit if a result may not be the SPU's. Of doubles, only NaNs differ. So do singles
// that are infinities or NaNs, which any operand of exponent 255 causes, or the largest finite number, which overflow
// causes.
func (t *translator) checkFloatRange() {
	const largestFinite = exponent - 1
	r := t.results
	if r.maxSigned != none {
		magnitude := t.op(x86.PMAXSD, t.with(x86.PAND, r.maxUnsigned, sign-1), r.maxSigned)
		t.exitIfAnyLane(t.with(x86.PCMPGTD, magnitude, largestFinite-1))
	}
	if r.nans != none {
		t.exitIfAnyLane(r.nans)
	}
}

func (t *translator) exitIfAnyLane(mask value) {
	t.extractSigns(x86.MOVMSKPS, mask)
	t.exitUnlessZero(x86.Word, ax)
}

// normalizeZeros makes the zeros in an SPU register positive. Single-precision arithmetic does not care, so a chain of
// it is normalized only at its end.
func (t *translator) normalizeZeros(r uint8) {
	if t.values[t.regs[r]].signedZero {
		t.regs[r] = t.with(x86.ADDPS, t.regs[r], 0)
	}
}
