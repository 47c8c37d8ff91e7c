package isa

import "fmt"

const flagShift = 18

// byOpcode finds an instruction from the top 11 bits of a word.
var byOpcode = func() (ops [1 << 11]Op) {
	for _, op := range Ops() {
		info := op.Info()
		for low := range uint16(1) << (11 - info.Form.opcodeBits) {
			ops[info.Opcode|low] = op
		}
	}
	return ops
}()

// registerShift is the position of a register's seven bits.
func (f *Form) registerShift(o Operand) uint8 {
	switch {
	case o == RA || o == Base || o == FalseRA:
		return 7
	case o == RB:
		return 14
	case o == RT && f == ternary:
		return 21
	}
	return 0
}

// hintShift is the position of the top two bits of a hint's distance.
func (f *Form) hintShift() uint8 {
	if f == hintI {
		return 14
	}
	return 23
}

// Encode returns the instruction's word, or says which operand does not fit.
func (in Inst) Encode() (uint32, error) {
	if in.Op == 0 || int(in.Op) >= len(table) {
		return 0, fmt.Errorf("no instruction has number %d", in.Op)
	}
	info := in.Op.Info()
	if _, ok := info.Form.suffixes[in.Flags]; in.Flags != 0 && !ok {
		return 0, fmt.Errorf("%s does not take the feature bits %03b", in.Op, in.Flags)
	}
	word := uint32(info.Opcode)<<21 | uint32(in.Flags)<<flagShift
	for _, o := range info.Form.Operands {
		if o.IsRegister() {
			r := *in.Register(o)
			if r >= NumRegs {
				return 0, fmt.Errorf("%s: there is no register $%d", in.Op, r)
			}
			word |= uint32(r) << info.Form.registerShift(o)
			continue
		}
		v := in.Imm
		if o == Hinted {
			v = in.Hinted
		}
		bits, err := fields[o].encode(v)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", in.Op, err)
		}
		if o == Hinted {
			bits = bits&0x7f | bits>>7<<info.Form.hintShift()
		}
		word |= bits
	}
	return word, nil
}

func (f field) encode(v int32) (uint32, error) {
	if v < f.min || v > f.max {
		return 0, fmt.Errorf("%d is outside %d to %d", v, f.min, f.max)
	}
	if unit := int32(1) << f.scale; v%unit != 0 {
		return 0, fmt.Errorf("%d is not a multiple of %d", v, unit)
	}
	if f.bias != 0 {
		v = f.bias - v
	}
	return uint32(v>>f.scale) & (1<<f.bits - 1) << f.shift, nil
}

func (f field) decode(word uint32) int32 {
	v := int32(word >> f.shift & (1<<f.bits - 1))
	switch {
	case f.signed:
		v = v << (32 - f.bits) >> (32 - f.bits)
	case f.bias != 0:
		v = f.bias - v
	}
	return v << f.scale
}

// Decode returns the instruction in a word. Like the chip, it ignores reserved
// bits. The Op is zero if the opcode is unknown.
func Decode(word uint32) Inst {
	in := Inst{Op: byOpcode[word>>21]}
	form := in.Op.Info().Form
	if form.suffixes != nil {
		if flags := Flags(word >> flagShift & 7); form.suffixes[flags] != "" {
			in.Flags = flags
		}
	}
	for _, o := range form.Operands {
		switch {
		case o.IsRegister():
			*in.Register(o) = uint8(word >> form.registerShift(o) & 0x7f)
		case o == Hinted:
			in.Hinted = fields[o].decode(word&0x7f | word>>form.hintShift()&3<<7)
		default:
			in.Imm = fields[o].decode(word)
		}
	}
	return in
}
