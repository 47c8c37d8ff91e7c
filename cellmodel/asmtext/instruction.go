package asmtext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/suggest"
)

// synonyms replaces GNU's other names for the conditional indirect branches, and keeps any suffix: bifd becomes bizd.
var synonyms = strings.NewReplacer("bif", "biz", "bit", "binz", "bihf", "bihz", "biht", "bihnz")

// lookUpMnemonic is like isa.Lookup, but also accepts the synonyms.
func lookUpMnemonic(mnemonic string) (isa.Inst, bool) {
	if in, ok := isa.Lookup(mnemonic); ok {
		return in, true
	}
	return isa.Lookup(synonyms.Replace(mnemonic))
}

// maxOperands is the most operands that any instruction has.
const maxOperands = 4

// An instruction is a parsed instruction statement. The values of its operands may not be known yet.
type instruction struct {
	inst     isa.Inst
	operands [maxOperands]operand
	count    int // how many of operands are in use
	chunk    *chunk
	offset   int // where the instruction's word lies in chunk, in bytes
}

// An operand is one operand of an instruction, both as written and as parsed.
type operand struct {
	kind  isa.Operand
	text  string
	value expr
	half  half // which 16 bits of value to encode, if the text selects a half
}

// isNamed reports whether the operand is a register, a channel or a special-purpose register. These have names such
// as $5, $ch5 and $sp5.
func (o *operand) isNamed() bool {
	return o.kind.IsRegister() || o.kind == isa.Channel || o.kind == isa.Special
}

// instruction emits the instruction mnemonic, whose operand text is rest. If an operand's value is not known yet, it
// reserves the word and leaves the encoding to a fixup.
func (a *assembler) instruction(mnemonic, rest string) {
	if mnemonic == "lr" { // GNU's name for a move: lr rt,ra is ori rt,ra,0
		mnemonic = "ori"
		rest += ",0"
	}
	inst, ok := lookUpMnemonic(mnemonic)
	if !ok {
		a.failUnknown(mnemonic)
		return
	}
	c := a.chunk
	in := instruction{inst: inst, chunk: c, offset: len(c.data)}
	position := a.position()
	if position%isa.InstSize != 0 {
		a.fail("this instruction is not at a multiple of 4: put .align 2 before it")
	}
	known := a.parseOperands(&in, rest)
	space := a.reserve(isa.InstSize)
	if space == nil { // reserve has recorded an error
		return
	}
	c.section.align = max(c.section.align, isa.InstSize)
	c.code = append(c.code, codeWord{offset: in.offset, place: a.statement.place})
	if known {
		a.encode(&in)
		return
	}
	// The closure captures a copy, so that in does not escape to the heap for instructions that need no fixup.
	waiting := in
	a.later(func() { a.encode(&waiting) })
}

// failUnknown reports an error for a mnemonic that names no instruction, and suggests the likeliest cause.
func (a *assembler) failUnknown(mnemonic string) {
	switch {
	case a.err != nil: // only the first error is reported, so skip the search for a suggestion
	case mnemonic == "":
		a.fail("%s is not a label, an instruction or a directive", quote(a.statement.text))
	case a.statement.separated:
		a.fail("%s is not an instruction: a semicolon separates statements, and a comment starts with #",
			quote(a.statement.text))
	default:
		var names []string
		for _, op := range isa.Ops() {
			names = append(names, op.String())
		}
		advice := suggest.Or(mnemonic, names, "a label needs a colon after it")
		a.fail("unknown instruction %s: %s", quote(mnemonic), advice)
	}
}

// operandNames are the words that syntax uses for the kinds of operand. Any other kind is a "number".
var operandNames = map[isa.Operand]string{
	isa.RT: "rt", isa.RA: "ra", isa.RB: "rb", isa.RC: "rc", isa.Base: "(ra)", isa.FalseRT: "[rt]", isa.FalseRA: "[ra]",
	isa.ToInt: "scale", isa.FromInt: "scale", isa.Disp: "offset", isa.Absolute: "address", isa.Relative: "label",
	isa.Channel: "channel", isa.Special: "spr", isa.Signal: "[code]", isa.Hinted: "branch",
}

// syntax describes an instruction's operands for an error message, as in "lqd takes rt,offset(ra)".
func syntax(in isa.Inst) string {
	var names []string
	for _, o := range in.Op.Info().Form.Operands {
		name, ok := operandNames[o]
		if !ok {
			name = "number"
		}
		names = append(names, name)
	}
	if names == nil {
		return in.Mnemonic() + " takes no operands"
	}
	list := strings.Join(names, ",")
	list = strings.Replace(list, ",(ra)", "(ra)", 1) // a base register joins the operand before it
	return in.Mnemonic() + " takes " + list
}

// parseOperands reads an instruction's operands, and reports whether all their values are known.
func (a *assembler) parseOperands(in *instruction, list string) (known bool) {
	var buffer [maxOperands]string
	written := operands(buffer[:0], list)
	kinds, texts := matchOperands(in.inst, written)
	if len(texts) != len(kinds) {
		a.fail("%s", syntax(in.inst))
		return true // there are no operands to wait for
	}
	known = true
	in.count = len(kinds)
	for i, kind := range kinds {
		o := operand{kind: kind, text: texts[i]}
		if o.isNamed() {
			o.value = a.parseRegister(kind, o.text)
		} else {
			o.value, o.half = a.parseHalf(o.text)
			// A symbol's name may start with $ too. If no symbol has this name, the text was read as a register.
			isRegister := strings.HasPrefix(o.text, "$") && o.value.isConstant() && !a.isDefined(o.text)
			if isRegister {
				a.fail("%s, and %s is a register", syntax(in.inst), quote(o.text))
			}
		}
		known = known && o.value.isConstant()
		in.operands[i] = o
	}
	return known
}

// matchOperands returns the kinds of operand that an instruction takes and the text for each, given the operands as
// written. It omits optional operands that are absent, and splits "offset(register)" in two. If the written operands do
// not fit the instruction, the two results differ in length.
func matchOperands(in isa.Inst, written []string) (kinds []isa.Operand, texts []string) {
	kinds = in.Op.Info().Form.Operands
	switch {
	case len(written) == 0 && mayOmitAllOperands(in):
		return nil, nil
	case slices.Contains(kinds, isa.Base):
		if len(written) != 2 { // rt and offset(ra)
			return kinds, nil
		}
		displacement, base, ok := cutBase(written[1])
		if !ok {
			return kinds, nil
		}
		return kinds, append(written[:1], displacement, base)
	case len(written) == len(kinds)-1 && kinds[0].IsUnusedRegister():
		return kinds[1:], written
	}
	return kinds, written
}

// mayOmitAllOperands reports whether an instruction may be written with no operands, as stop, stopd and hbrp may.
func mayOmitAllOperands(in isa.Inst) bool {
	return in.Op == isa.Stop || in.Op == isa.Stopd || in.IsHbrp()
}

// cutBase splits "offset(register)" into its two parts. A missing offset is returned as "0".
func cutBase(text string) (displacement, base string, ok bool) {
	if !strings.HasSuffix(text, ")") {
		return "", "", false
	}
	// Search back for the parenthesis that the last one closes, since either part may have parentheses of its own.
	last := len(text) - 1
	depth := 0
	for i := last; i >= 0; i-- {
		switch text[i] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			displacement = cmp.Or(text[:i], "0")
			base = strings.TrimSpace(text[i+1 : last])
			return displacement, base, true
		}
	}
	return "", "", false
}
