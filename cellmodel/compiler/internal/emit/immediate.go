package emit

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An immediateForm is a variant of an instruction that holds its second operand as a constant in the instruction word.
type immediateForm struct {
	op   isa.Op
	lane int // the size in bytes of the vector elements, each of which gets a copy of the immediate
}

// These tables map an instruction to its immediate forms. useImmediate takes the first form that can hold the constant.
var (
	commutativeForms = map[isa.Op][]immediateForm{
		isa.A: {{isa.Ai, 4}}, isa.Ah: {{isa.Ahi, 2}},
		isa.Mpy: {{isa.Mpyi, 4}}, isa.Mpyu: {{isa.Mpyui, 4}},
		isa.And: {{isa.Andi, 4}, {isa.Andhi, 2}, {isa.Andbi, 1}},
		isa.Or:  {{isa.Ori, 4}, {isa.Orhi, 2}, {isa.Orbi, 1}},
		isa.Xor: {{isa.Xori, 4}, {isa.Xorhi, 2}, {isa.Xorbi, 1}},
		isa.Ceq: {{isa.Ceqi, 4}}, isa.Ceqh: {{isa.Ceqhi, 2}}, isa.Ceqb: {{isa.Ceqbi, 1}},
		isa.Heq: {{isa.Heqi, 4}},
	}
	orderedForms = map[isa.Op][]immediateForm{
		isa.Sf: {{isa.Sfi, 4}}, isa.Sfh: {{isa.Sfhi, 2}},
		isa.Cgt: {{isa.Cgti, 4}}, isa.Cgth: {{isa.Cgthi, 2}}, isa.Cgtb: {{isa.Cgtbi, 1}},
		isa.Clgt: {{isa.Clgti, 4}}, isa.Clgth: {{isa.Clgthi, 2}}, isa.Clgtb: {{isa.Clgtbi, 1}},
		isa.Hgt: {{isa.Hgti, 4}}, isa.Hlgt: {{isa.Hlgti, 4}},
	}
	// Shifts and rotations use at most the low six bits of their count, so any constant count can be cut down to fit.
	shiftForms = map[isa.Op][]immediateForm{
		isa.Shl: {{isa.Shli, 4}}, isa.Rot: {{isa.Roti, 4}},
		isa.Rotm: {{isa.Rotmi, 4}}, isa.Rotma: {{isa.Rotmai, 4}},
		isa.Shlh: {{isa.Shlhi, 2}}, isa.Roth: {{isa.Rothi, 2}},
		isa.Rothm: {{isa.Rothmi, 2}}, isa.Rotmah: {{isa.Rotmahi, 2}},
		isa.Shlqbi: {{isa.Shlqbii, 4}}, isa.Shlqby: {{isa.Shlqbyi, 4}},
		isa.Rotqbi: {{isa.Rotqbii, 4}}, isa.Rotqby: {{isa.Rotqbyi, 4}},
		isa.Rotqmbi: {{isa.Rotqmbii, 4}}, isa.Rotqmby: {{isa.Rotqmbyi, 4}},
	}
)

// useImmediate turns an instruction whose operand is a small constant into its immediate form, if it has one.
func useImmediate(v *ir.Value) {
	const (
		countLimit = 1 << 6   // a shift's signed 7-bit field holds -countLimit to countLimit-1
		countMask  = 0b111111 // the bits of its count that a shift may use
	)
	if commutativeForms[v.Inst] != nil && v.Args[0].Op == ir.Const {
		slices.Reverse(v.Args)
	}
	isShift := shiftForms[v.Inst] != nil
	for _, form := range slices.Concat(commutativeForms[v.Inst], orderedForms[v.Inst], shiftForms[v.Inst]) {
		n, ok := laneOf(v.Args[1], form.lane)
		if !ok {
			continue
		}
		if isShift && !fitsSigned(n, countLimit) {
			n &= countMask
		}
		if fitsSigned(n, isa.ImmediateLimit) {
			v.Inst = form.op
			v.Int = n
			v.Args = v.Args[:1]
			return
		}
	}
}

// fitsSigned reports whether n fits a signed field that holds -limit to limit-1.
func fitsSigned(n, limit int32) bool { return -limit <= n && n < limit }

// laneOf views v as a vector whose elements (lanes) are size bytes wide. If v is a Const and all its lanes are equal,
// laneOf returns their sign-extended value and true.
func laneOf(v *ir.Value, size int) (n int32, ok bool) {
	laneBits := ir.ByteBits * size
	word := uint32(v.Int)
	lanesAlike := bits.RotateLeft32(word, laneBits) == word
	otherBits := ir.WordBits - laneBits
	n = (v.Int << otherBits) >> otherBits // the lowest lane, sign-extended
	return n, v.Op == ir.Const && lanesAlike
}
