package asmtext

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// encode evaluates an instruction's operands, and writes its word.
func (a *assembler) encode(in *instruction) {
	inst := in.inst
	for i := range in.count {
		o := &in.operands[i]
		switch {
		case o.kind.IsRegister():
			*inst.Register(o.kind) = uint8(a.registerValue(o.text, o.value))
		case o.isNamed(): // a channel or a special-purpose register
			inst.Imm = int32(a.registerValue(o.text, o.value))
		case o.kind == isa.Hinted:
			inst.Hinted = a.hintedBranch(in, o)
		case o.kind == isa.Relative:
			inst.Imm = a.distance(in, o)
		default:
			inst.Imm = a.immediate(in, o)
		}
	}
	word, err := inst.Encode()
	if err != nil {
		a.fail("%v", err)
	}
	binary.BigEndian.PutUint32(in.chunk.data[in.offset:], word)
}

// address returns the instruction's address in the image. It is valid only after the sections are placed.
func (in *instruction) address() int64 { return int64(in.chunk.address() + in.offset) }

// noteOutside records, for [object.Image.Outside], that an instruction's operand uses an undefined symbol.
func (a *assembler) noteOutside(in *instruction, o *operand) {
	if in.chunk.section.isLoaded() {
		a.outside[int(in.address())] = squeeze(o.text)
	}
}

// distance returns the offset in bytes from an instruction to the address that its operand names, rounded down to a
// word. As in GNU's assembler, an operand that is a plain number is taken as the offset itself.
func (a *assembler) distance(in *instruction, o *operand) int32 {
	if o.value.isConstant() {
		return round.AlignDown(a.toInt32(o, o.value.n), isa.InstSize)
	}
	v := a.resolve(o.value)
	if v.awaits != nil {
		a.noteOutside(in, o)
		// The target is undefined. Aim just past the end of the image, or as far forward as the instruction can reach.
		toOutside := int64(round.Up(a.end, isa.Quadword)) - in.address()
		return int32(min(toOutside, isa.Reach-isa.InstSize))
	}
	n := a.toInt32(o, v.absolute()-in.address())
	if n < -isa.Reach || n >= isa.Reach { // the target can be reached only the other way round the local store
		a.requireStandardStore(quote(o.text) + " is over 128 KiB away")
	}
	if n%isa.InstSize != 0 && in.inst.Op.Info().Form.Branches() {
		a.fail("%s is not at a multiple of 4: put .align 2 before it", quote(o.text))
	}
	return round.AlignDown(n, isa.InstSize)
}

// hintedBranch returns the offset in bytes from a branch hint to the branch that its operand o names, or 0 if o
// uses an undefined symbol. A hint is an instruction that tells the SPU in advance where a branch will go.
func (a *assembler) hintedBranch(in *instruction, o *operand) int32 {
	const reach = (isa.HintReach + 1) * isa.InstSize // the signed field holds offsets in [-reach, reach)
	v := a.resolve(o.value)
	if v.awaits != nil {
		return 0
	}
	n := a.distance(in, o)
	if n < -reach || n >= reach {
		a.fail("the branch %s is %d instructions away, and a hint reaches %d: move the hint closer",
			quote(o.text), n/isa.InstSize, isa.HintReach)
	}
	return n
}

// truncatingOps lists the instructions whose 7-bit immediate has no range check in GNU's assembler: any number is
// accepted, and cut to its low 7 bits.
var truncatingOps = []isa.Op{
	isa.Cbd, isa.Chd, isa.Cwd, isa.Cdd, isa.Roti, isa.Rothi, isa.Rotqbyi, isa.Rotqbii,
	isa.Rotqmbii, isa.Shlqbii, isa.Dftsv,
}

// immediate returns the value of an instruction's operand o, which is a number or an absolute address. It returns 0 if
// o uses an undefined symbol.
func (a *assembler) immediate(in *instruction, o *operand) int32 {
	v := a.resolve(o.value)
	if v.awaits != nil {
		a.noteOutside(in, o)
		return 0
	}
	n := a.toInt32(o, v.absolute())
	n = o.halfOf(n)
	// Silently drop the bits that the instruction cannot encode. GCC's output relies on this.
	switch {
	case o.kind == isa.Disp:
		return round.AlignDown(n, isa.Quadword)
	case o.kind == isa.Absolute:
		return round.AlignDown(n, isa.InstSize)
	case o.kind == isa.I7 && slices.Contains(truncatingOps, in.inst.Op):
		const sevenBits = 0x7f
		return n & sevenBits
	}
	return n
}

// halfOf returns the half of n that o selects, or n itself if o selects the whole word. The high half is signed,
// unless it goes in an unsigned 18-bit field. The low half is unsigned, unless it goes in a signed 16-bit field.
func (o *operand) halfOf(n int32) int32 {
	switch {
	case o.half == highHalf && o.kind == isa.U18:
		return (n >> halfBits) & halfMask
	case o.half == highHalf:
		return n >> halfBits
	case o.half == lowHalf && o.kind == isa.I16:
		return int32(int16(n))
	case o.half == lowHalf:
		return n & halfMask
	}
	return n
}

// toInt32 returns n, the value of the operand o, as 32 bits. It fails unless n fits as a signed or an unsigned number,
// or o selects only a half.
func (a *assembler) toInt32(o *operand, n int64) int32 {
	fits := math.MinInt32 <= n && n <= math.MaxUint32
	if !fits && o.half == wholeWord {
		a.fail("%s is %d, which does not fit", quote(o.text), n)
	}
	return int32(n)
}
