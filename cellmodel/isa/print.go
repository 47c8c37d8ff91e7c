package isa

import (
	"fmt"
	"strings"
)

// Mnemonic returns the instruction's name with its feature suffix, such as "bid".
func (in Inst) Mnemonic() string {
	info := in.Op.Info()
	return info.Name + info.Form.suffixes[in.Flags]
}

// IsHbrp reports whether the instruction is hbrp, the hint that only prefetches instructions and names no branch.
func (in Inst) IsHbrp() bool { return in.Op == Hbr && in.Flags == Prefetch }

// byMnemonic maps each mnemonic, with and without suffixes, to an instruction with no operands set.
var byMnemonic = func() map[string]Inst {
	insts := map[string]Inst{}
	for _, op := range Ops() {
		insts[op.String()] = Inst{Op: op}
		for flags, suffix := range op.Info().Form.suffixes {
			insts[op.String()+suffix] = Inst{Op: op, Flags: flags}
		}
	}
	return insts
}()

// Lookup returns the instruction with the given mnemonic, which must be in lower case, and reports whether the
// mnemonic is known. All the instruction's operands are zero.
func Lookup(mnemonic string) (Inst, bool) {
	in, ok := byMnemonic[mnemonic]
	return in, ok
}

// String prints the instruction in GNU syntax, with relative addresses
// counted from ".".
func (in Inst) String() string {
	return in.Format(func(distance int32) string { return fmt.Sprintf(".%+d", distance) })
}

// Format is like String, but asks label to name each relative address, given its distance in bytes from the
// instruction.
func (in Inst) Format(label func(distance int32) string) string {
	// An hbrp predicts no branch, so its operands are left out if they are zero.
	if in.IsHbrp() && in.Hinted == 0 && in.RA == 0 {
		return in.Mnemonic()
	}
	var operands []string
	for _, o := range in.Op.Info().Form.Operands {
		if o.IsUnusedRegister() && *in.Register(o) == 0 {
			continue
		}
		text := in.formatOperand(o, label)
		if o == Base { // it joins the displacement, which always comes just before it
			operands[len(operands)-1] += "(" + text + ")"
		} else {
			operands = append(operands, text)
		}
	}
	return strings.TrimSpace(in.Mnemonic() + " " + strings.Join(operands, ","))
}

// formatOperand returns the text of one operand. label names a relative address.
func (in Inst) formatOperand(o Operand, label func(distance int32) string) string {
	if o.IsRegister() {
		return fmt.Sprintf("$%d", *in.Register(o))
	}
	switch o {
	case Hinted:
		return label(in.Hinted)
	case Relative:
		return label(in.Imm)
	case Channel:
		return fmt.Sprintf("$ch%d", in.Imm)
	case Special:
		return fmt.Sprintf("$sp%d", in.Imm)
	case U16, Absolute, Signal:
		return fmt.Sprintf("%#x", in.Imm)
	}
	return fmt.Sprint(in.Imm)
}

// Disassemble returns text that assembles to the given word: an instruction if one encodes
// to exactly those bits, and otherwise a .long directive.
func Disassemble(word uint32) string {
	in, isExact := DecodeExactly(word)
	if !isExact {
		return fmt.Sprintf(".long %#08x", word)
	}
	return in.String()
}
