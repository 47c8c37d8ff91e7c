package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// selectInstructions makes each operation an instruction. It goes from uses to definitions, so that a use still sees
// the operations of its arguments. Afterwards a block goes to its first successor if its control is not zero.
func selectInstructions(f *ir.Func) {
	f.Loops()
	for _, b := range slices.Backward(f.Blocks) {
		if len(b.Succs) == 2 {
			if test := b.Controls[0]; test.Op == ir.Eq && test.Args[1].Is(0) {
				b.Invert(test.Args[0])
			}
		}
		for _, v := range slices.Backward(b.Values) {
			selectFor(f, v)
			if v.LateImmediate {
				ir.Refuse(v.Pos, "the immediate or the channel of %v must be a constant", v.Inst)
			}
			useImmediate(v)
		}
	}
	f.RemoveDeadValues()
}

// The instruction for each operation that has one. Some take their operands the other way round.
var (
	direct = map[ir.Op]isa.Op{
		ir.Add: isa.A, ir.Index: isa.A, ir.Carry: isa.Cg, ir.And: isa.And, ir.Or: isa.Or, ir.Xor: isa.Xor,
		ir.Shl: isa.Shl, ir.Eq: isa.Ceq,
	}
	reversed     = map[ir.Op]isa.Op{ir.Sub: isa.Sf, ir.Less: isa.Cgt, ir.LessU: isa.Clgt, ir.Select: isa.Selb}
	complemented = map[ir.Op]isa.Op{ir.And: isa.Andc, ir.Or: isa.Orc}
	halts        = map[ir.Op]isa.Op{ir.Eq: isa.Heq, ir.Less: isa.Hgt, ir.LessU: isa.Hlgt}
)

func become(v *ir.Value, kind ir.Op, op isa.Op, args ...*ir.Value) {
	v.Op = kind
	v.Inst = op
	v.Args = args
}

func selectFor(f *ir.Func, v *ir.Value) {
	if op, ok := complemented[v.Op]; ok {
		for i, arg := range v.Args {
			if arg.Negated() != nil {
				become(v, ir.Machine, op, v.Args[1-i], arg.Negated())
				return
			}
		}
	}
	switch {
	case direct[v.Op] != 0:
		become(v, ir.Machine, direct[v.Op], v.Args...)
	case reversed[v.Op] != 0:
		slices.Reverse(v.Args)
		become(v, ir.Machine, reversed[v.Op], v.Args...)
	case v.Op == ir.Check && v.Args[0].Negated() != nil && halts[v.Args[0].Negated().Op] != 0:
		failure := v.Args[0].Negated()
		become(v, ir.System, halts[failure.Op], failure.Args[1], failure.Args[0])
	case v.Op == ir.Check || v.Op == ir.NilCheck:
		become(v, ir.System, isa.Heq, v.Args[0], f.Const(0))
	}
}

// An immediateForm can stand for an instruction whose second operand is a constant.
type immediateForm struct {
	op   isa.Op
	lane int // the bytes that the immediate is extended to
	// counts is set if the instruction heeds only the low six bits.
	counts      bool
	commutative bool
}

var immediateForms = map[isa.Op]immediateForm{
	isa.A: {isa.Ai, 4, false, true}, isa.Ah: {isa.Ahi, 2, false, true},
	isa.Sf: {isa.Sfi, 4, false, false}, isa.Sfh: {isa.Sfhi, 2, false, false},
	isa.Mpy: {isa.Mpyi, 4, false, true}, isa.Mpyu: {isa.Mpyui, 4, false, true},
	isa.And: {isa.Andi, 4, false, true}, isa.Or: {isa.Ori, 4, false, true}, isa.Xor: {isa.Xori, 4, false, true},
	isa.Ceq: {isa.Ceqi, 4, false, true}, isa.Cgt: {isa.Cgti, 4, false, false}, isa.Clgt: {isa.Clgti, 4, false, false},
	isa.Heq: {isa.Heqi, 4, false, true}, isa.Hgt: {isa.Hgti, 4, false, false}, isa.Hlgt: {isa.Hlgti, 4, false, false},
	isa.Shl: {isa.Shli, 4, true, false}, isa.Rot: {isa.Roti, 4, true, false},
	isa.Rotm: {isa.Rotmi, 4, true, false}, isa.Rotma: {isa.Rotmai, 4, true, false},
	isa.Shlh: {isa.Shlhi, 2, true, false}, isa.Roth: {isa.Rothi, 2, true, false},
	isa.Rothm: {isa.Rothmi, 2, true, false}, isa.Rotmah: {isa.Rotmahi, 2, true, false},
	isa.Shlqbi: {isa.Shlqbii, 4, true, false}, isa.Shlqby: {isa.Shlqbyi, 4, true, false},
	isa.Rotqbi: {isa.Rotqbii, 4, true, false}, isa.Rotqby: {isa.Rotqbyi, 4, true, false},
	isa.Rotqmbi: {isa.Rotqmbii, 4, true, false}, isa.Rotqmby: {isa.Rotqmbyi, 4, true, false},
}

// useImmediate saves an instruction's constant its register, if it can.
func useImmediate(v *ir.Value) {
	form, ok := immediateForms[v.Inst]
	if !ok {
		return
	}
	if form.commutative && v.Args[0].Op == ir.Const {
		slices.Reverse(v.Args)
	}
	constant := v.Args[1]
	n := constant.Int
	if constant.Op != ir.Const || form.lane == 2 && int16(n) != int16(n>>16) {
		return
	}
	if form.lane == 2 {
		n = int32(int16(n))
	}
	if form.counts && (n < -64 || n > 63) {
		n &= 63
	}
	if n >= -512 && n < 512 {
		v.Inst = form.op
		v.Int = n
		v.Args = v.Args[:1]
	}
}

// placeConstants gives each constant that an instruction reads a value that makes it. That goes before as many loops as
// make no call, unless the instruction is rarely run.
func placeConstants(f *ir.Func) {
	type placement struct {
		constant *ir.Value
		home     *ir.Block
	}
	made := map[placement]*ir.Value{}
	before := map[*ir.Block][]*ir.Value{}
	homes := constantHomes(f)
	place := func(b *ir.Block, operands []*ir.Value, user *ir.Value) {
		for i, constant := range operands {
			if !constant.IsConstant() {
				continue
			}
			key := placement{constant, homes[b]}
			if made[key] == nil {
				made[key] = f.NewValue(ir.Value{Op: ir.Machine, Args: []*ir.Value{constant}, Pos: user.Pos})
				made[key].Block = key.home
				before[key.home] = append(before[key.home], made[key])
			}
			operands[i] = made[key]
		}
	}
	for v := range f.Values {
		if (v.Op == ir.Machine || v.Op == ir.System) && v.Inst != isa.Stop && homes[v.Block] != v.Block {
			place(v.Block, v.Args, v)
		}
	}
	for b, constants := range before {
		b.Values = append(b.Values, constants...)
	}
}

// constantHomes returns, for each block, the one that makes its constants.
func constantHomes(f *ir.Func) map[*ir.Block]*ir.Block {
	calls := map[*ir.Loop]bool{}
	for _, b := range f.Blocks {
		for l := b.Loop; l != nil && b.Calls(); l = l.Parent {
			calls[l] = true
		}
	}
	homes := map[*ir.Block]*ir.Block{}
	for _, b := range f.Blocks {
		homes[b] = b
		for l := b.Loop; l != nil && !calls[l] && l.Preheader.Frequency < homes[b].Frequency; l = l.Parent {
			homes[b] = l.Preheader
		}
	}
	return homes
}
