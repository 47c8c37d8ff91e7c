package isa

import "fmt"

const (
	instBits      = 32                       // the width of an instruction's word
	maxOpcodeBits = 11                       // the opcode is up to this many of the word's top bits
	opcodeShift   = instBits - maxOpcodeBits // the position of those bits
	flagShift     = 18                       // the position of the three feature bits; see Flags
)

// byOpcode maps the top 11 bits of a word to its instruction. A shorter opcode fills
// every entry that begins with its bits.
var byOpcode = func() (ops [1 << maxOpcodeBits]Op) {
	for _, op := range Ops() {
		info := op.Info()
		operandBits := maxOpcodeBits - info.Form.opcodeBits
		entries := uint16(1) << operandBits
		for low := range entries {
			ops[info.Opcode|low] = op
		}
	}
	return ops
}()

const (
	registerBits = 7 // the width of a register's number
	registerMask = (1 << registerBits) - 1
)

// registerShift returns the position in the word of a register operand's lowest bit. From the bottom of the word
// up, the register fields are RT, RA and RB. In the ternary form they are RC, RA, RB and RT.
func (f *Form) registerShift(o Operand) uint8 {
	switch o {
	case RA, Base, FalseRA:
		return registerBits
	case RB:
		return 2 * registerBits
	case RT:
		if f == ternary {
			return 3 * registerBits
		}
	}
	return 0 // RC, or the target register of any other form
}

// The distance from a branch hint to its branch has nine bits, in two parts. The low seven are at the
// bottom of the word.
const (
	hintLowBits  = 7
	hintLowMask  = (1 << hintLowBits) - 1
	hintHighMask = 0b11
)

// hintShift returns the position of the upper two bits of a hint's distance.
func (f *Form) hintShift() uint8 {
	// They lie just above the operand that gives the branch's target, which lies just above the low bits.
	const (
		addressBits   = 16
		afterRegister = hintLowBits + registerBits
		afterAddress  = hintLowBits + addressBits
	)
	if f == hintI {
		return afterRegister
	}
	return afterAddress
}

// Encode returns the instruction's word, or says which operand does not fit.
func (in Inst) Encode() (uint32, error) {
	if in.Op == 0 || int(in.Op) >= len(table) {
		return 0, fmt.Errorf("no instruction has number %d", in.Op)
	}
	info := in.Op.Info()
	if !info.Form.accepts(in.Flags) {
		return 0, fmt.Errorf("%s does not take the feature bits %03b", in.Op, in.Flags)
	}
	word := (uint32(info.Opcode) << opcodeShift) | (uint32(in.Flags) << flagShift)
	for _, o := range info.Form.Operands {
		bits, err := in.encodeOperand(info.Form, o)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", in.Op, err)
		}
		word |= bits
	}
	return word, nil
}

// encodeOperand returns one operand's bits, in their place in the word.
func (in *Inst) encodeOperand(form *Form, o Operand) (uint32, error) {
	switch {
	case o.IsRegister():
		r := *in.Register(o)
		if r >= NumRegs {
			return 0, fmt.Errorf("there is no register $%d", r)
		}
		return uint32(r) << form.registerShift(o), nil
	case o == Hinted:
		distance, err := fields[o].encode(in.Hinted)
		if err != nil {
			return 0, err
		}
		low := distance & hintLowMask
		high := distance >> hintLowBits
		return (high << form.hintShift()) | low, nil
	}
	return fields[o].encode(in.Imm)
}

func (f field) mask() uint32 { return (1 << f.bits) - 1 }

// encode returns an immediate's bits in their place in the word, or says why it does not fit.
func (f field) encode(v int32) (uint32, error) {
	if v < f.min || v > f.max {
		return 0, fmt.Errorf("%d is outside %d to %d", v, f.min, f.max)
	}
	unit := int32(1) << f.scale
	if v%unit != 0 {
		return 0, fmt.Errorf("%d is not a multiple of %d", v, unit)
	}
	if f.bias != 0 {
		v = f.bias - v
	}
	bits := uint32(v>>f.scale) & f.mask()
	return bits << f.shift, nil
}

// decode returns the immediate in a word, as it is written in assembly.
func (f field) decode(word uint32) int32 {
	v := int32((word >> f.shift) & f.mask())
	switch {
	case f.signed:
		spare := instBits - f.bits
		v = (v << spare) >> spare // extends the sign
	case f.bias != 0:
		v = f.bias - v
	}
	return v << f.scale
}

// ByOpcode returns the instruction whose [Info.Opcode] is opcode, or zero if there is none. The opcode must fit in 11
// bits.
func ByOpcode(opcode uint16) Op { return byOpcode[opcode] }

// Decode returns the instruction in a word. Like the chip, it ignores reserved bits. The Op is zero if the opcode is
// unknown.
func Decode(word uint32) Inst {
	in := Inst{Op: byOpcode[word>>opcodeShift]}
	form := in.Op.Info().Form
	flags := Flags(word>>flagShift) & form.flagMask
	if form.accepts(flags) { // a branch that both enables and disables interrupts is decoded as doing neither
		in.Flags = flags
	}
	for _, o := range form.Operands {
		switch {
		case o.IsRegister():
			*in.Register(o) = uint8(word>>form.registerShift(o)) & registerMask
		case o == Hinted:
			low := word & hintLowMask
			high := (word >> form.hintShift()) & hintHighMask
			in.Hinted = fields[o].decode((high << hintLowBits) | low)
		default:
			in.Imm = fields[o].decode(word)
		}
	}
	return in
}

// DecodeExactly decodes a word, and reports whether the instruction encodes to the same bits again.
func DecodeExactly(word uint32) (Inst, bool) {
	in := Decode(word)
	again, err := in.Encode()
	return in, err == nil && again == word
}
