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

// The sizes of lanes, in bytes.
const (
	byteLane     = 1
	halfwordLane = ir.Halfword
	wordLane     = ir.Word
)

// These tables map an instruction to its immediate forms. useImmediate takes the first form that can hold the constant.
var (
	// The operands of these may be swapped, so the constant may be either one.
	commutativeForms = map[isa.Op][]immediateForm{
		isa.A:    {{isa.Ai, wordLane}},
		isa.Ah:   {{isa.Ahi, halfwordLane}},
		isa.Mpy:  {{isa.Mpyi, wordLane}},
		isa.Mpyu: {{isa.Mpyui, wordLane}},
		isa.And:  {{isa.Andi, wordLane}, {isa.Andhi, halfwordLane}, {isa.Andbi, byteLane}},
		isa.Or:   {{isa.Ori, wordLane}, {isa.Orhi, halfwordLane}, {isa.Orbi, byteLane}},
		isa.Xor:  {{isa.Xori, wordLane}, {isa.Xorhi, halfwordLane}, {isa.Xorbi, byteLane}},
		isa.Ceq:  {{isa.Ceqi, wordLane}},
		isa.Ceqh: {{isa.Ceqhi, halfwordLane}},
		isa.Ceqb: {{isa.Ceqbi, byteLane}},
		isa.Heq:  {{isa.Heqi, wordLane}},
	}
	// For these, only the second operand can become the immediate.
	orderedForms = map[isa.Op][]immediateForm{
		isa.Sf:    {{isa.Sfi, wordLane}},
		isa.Sfh:   {{isa.Sfhi, halfwordLane}},
		isa.Cgt:   {{isa.Cgti, wordLane}},
		isa.Cgth:  {{isa.Cgthi, halfwordLane}},
		isa.Cgtb:  {{isa.Cgtbi, byteLane}},
		isa.Clgt:  {{isa.Clgti, wordLane}},
		isa.Clgth: {{isa.Clgthi, halfwordLane}},
		isa.Clgtb: {{isa.Clgtbi, byteLane}},
		isa.Hgt:   {{isa.Hgti, wordLane}},
		isa.Hlgt:  {{isa.Hlgti, wordLane}},
	}
	// Shifts and rotations use at most the low six bits of their count, so any constant count can be cut down to fit.
	shiftForms = map[isa.Op][]immediateForm{
		isa.Shl:     {{isa.Shli, wordLane}},
		isa.Rot:     {{isa.Roti, wordLane}},
		isa.Rotm:    {{isa.Rotmi, wordLane}},
		isa.Rotma:   {{isa.Rotmai, wordLane}},
		isa.Shlh:    {{isa.Shlhi, halfwordLane}},
		isa.Roth:    {{isa.Rothi, halfwordLane}},
		isa.Rothm:   {{isa.Rothmi, halfwordLane}},
		isa.Rotmah:  {{isa.Rotmahi, halfwordLane}},
		isa.Shlqbi:  {{isa.Shlqbii, wordLane}},
		isa.Shlqby:  {{isa.Shlqbyi, wordLane}},
		isa.Rotqbi:  {{isa.Rotqbii, wordLane}},
		isa.Rotqby:  {{isa.Rotqbyi, wordLane}},
		isa.Rotqmbi: {{isa.Rotqmbii, wordLane}},
		isa.Rotqmby: {{isa.Rotqmbyi, wordLane}},
	}
)

// useImmediate turns an instruction whose operand is a small constant into its immediate form, if it has one.
func useImmediate(v *ir.Value) {
	const (
		countLimit = 1 << 6              // a shift's signed 7-bit field holds -countLimit to countLimit-1
		countMask  = ir.ShiftModulus - 1 // the bits of its count that a shift may use
	)
	if commutativeForms[v.Inst] != nil && v.Args[0].Op == ir.Const {
		slices.Reverse(v.Args)
	}
	isShift := shiftForms[v.Inst] != nil
	forms := slices.Concat(commutativeForms[v.Inst], orderedForms[v.Inst], shiftForms[v.Inst])
	for _, form := range forms {
		n, ok := laneOf(v.Args[1], form.lane)
		if !ok {
			continue
		}
		if isShift && !isa.FitsSigned(n, countLimit) {
			n &= countMask
		}
		if isa.FitsSigned(n, isa.ImmediateLimit) {
			v.Inst = form.op
			v.Int = n
			v.Args = v.Args[:1]
			return
		}
	}
}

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
