package asmtext

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/suggest"
)

// synonyms are GNU's other names for the conditional indirect branches.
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
	half  half
}

// isNamed reports whether the operand is a register or a channel, which have names such as $5 and $ch5.
func (o *operand) isNamed() bool {
	return o.kind.IsRegister() || o.kind == isa.Channel || o.kind == isa.Special
}

// instruction emits the instruction mnemonic, whose operand text is rest. If an operand's value is not known yet, it
// reserves the word and leaves the encoding to a fixup.
func (a *assembler) instruction(mnemonic, rest string) {
	if mnemonic == "lr" { // GNU's name for a move
		mnemonic = "ori"
		rest += ",0"
	}
	inst, ok := lookUpMnemonic(mnemonic)
	if !ok {
		a.unknown(mnemonic)
		return
	}
	c := a.chunk
	in := instruction{inst: inst, chunk: c, offset: len(c.data)}
	if a.position()%isa.InstSize != 0 {
		a.fail("this instruction is not at a multiple of 4: put .align 2 before it")
	}
	known := a.parseOperands(&in, rest)
	if a.reserve(isa.InstSize) == nil {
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

// unknown reports an error for a mnemonic that names no instruction, and suggests the likeliest cause.
func (a *assembler) unknown(mnemonic string) {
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
		a.fail("unknown instruction %s: %s",
			quote(mnemonic), suggest.Or(mnemonic, names, "a label needs a colon after it"))
	}
}

// operandNames are the words that syntax uses for each kind of operand.
var operandNames = map[isa.Operand]string{
	isa.RT: "rt", isa.RA: "ra", isa.RB: "rb", isa.RC: "rc", isa.Base: "(ra)", isa.FalseRT: "[rt]", isa.FalseRA: "[ra]",
	isa.ToInt: "scale", isa.FromInt: "scale", isa.Disp: "offset", isa.Absolute: "address", isa.Relative: "label",
	isa.Channel: "channel", isa.Special: "spr", isa.Signal: "[code]", isa.Hinted: "branch",
}

// syntax describes the operands of in for an error message, as in "lqd takes rt,offset(ra)".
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
	return in.Mnemonic() + " takes " + strings.Replace(strings.Join(names, ","), ",(", "(", 1)
}

// parseOperands reads an instruction's operands, and reports whether all their values are known.
func (a *assembler) parseOperands(in *instruction, list string) (known bool) {
	var buffer [maxOperands]string
	kinds, texts := matchOperands(in.inst, operands(buffer[:0], list))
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
			if strings.HasPrefix(o.text, "$") && o.value.isConstant() && !a.isDefined(o.text) {
				a.fail("%s, and %s is a register", syntax(in.inst), quote(o.text))
			}
		}
		known = known && o.value.isConstant()
		in.operands[i] = o
	}
	return known
}

// matchOperands returns the kinds of operand that in takes and the text for each, given the operands as written. It
// omits optional operands that are absent, and splits "offset(register)" in two. If the written operands do not fit the
// instruction, the two results differ in length.
func matchOperands(in isa.Inst, written []string) (kinds []isa.Operand, texts []string) {
	kinds = in.Op.Info().Form.Operands
	allOptional := in.Op == isa.Stop || in.Op == isa.Stopd || (in.Op == isa.Hbr && in.Flags == isa.Prefetch)
	switch {
	case len(written) == 0 && allOptional:
		return nil, nil
	case slices.Contains(kinds, isa.Base):
		if len(written) != 2 {
			return kinds, nil
		}
		displacement, base, ok := cutBase(written[1])
		if ok {
			return kinds, append(written[:1], displacement, base)
		}
	case len(written) == len(kinds)-1 && (kinds[0] == isa.FalseRT || kinds[0] == isa.FalseRA):
		return kinds[1:], written
	}
	return kinds, written
}

// cutBase splits "offset(register)" into its two parts. A missing offset is returned as "0".
func cutBase(text string) (displacement, base string, ok bool) {
	if !strings.HasSuffix(text, ")") {
		return "", "", false
	}
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		switch text[i] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			return cmp.Or(text[:i], "0"), strings.TrimSpace(text[i+1 : len(text)-1]), true
		}
	}
	return "", "", false
}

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

func (in *instruction) address() int64 { return int64(in.chunk.address() + in.offset) }

// noteOutside records, for [object.Image.Outside], that the operand o of in uses a symbol that no source defines.
func (a *assembler) noteOutside(in *instruction, o *operand) {
	if in.chunk.section.isLoaded() {
		a.outside[int(in.address())] = squeeze(o.text)
	}
}

// Masks of the low bits of a number.
const (
	inWord     = isa.InstSize - 1 // a byte's offset within its word
	inQuadword = isa.Quadword - 1 // a byte's offset within its quadword
	sevenBits  = 0x7f
)

// distance returns the offset in bytes from the instruction in to the address in its operand o, rounded down to a word.
// As in GNU's assembler, an operand that is a plain number is taken as the offset itself.
func (a *assembler) distance(in *instruction, o *operand) int32 {
	if o.value.isConstant() {
		return a.word(o, o.value.n) &^ inWord
	}
	v := a.resolve(o.value)
	if v.awaits != nil {
		a.noteOutside(in, o)
		// The target is undefined. Aim just past the end of the image, or as far forward as the instruction can reach.
		toOutside := int64(alignUp(a.end, isa.Quadword)) - in.address()
		return int32(min(toOutside, isa.Reach-isa.InstSize))
	}
	n := a.word(o, v.absolute()-in.address())
	if n < -isa.Reach || n >= isa.Reach {
		a.needsWrap(quote(o.text) + " is over 128 KiB away")
	}
	if n%isa.InstSize != 0 && in.inst.Op.Info().Form.Branches() {
		a.fail("%s is not at a multiple of 4: put .align 2 before it", quote(o.text))
	}
	return n &^ inWord
}

// hintedBranch returns the offset in bytes from the branch hint in to the branch that its operand o names, or 0 if o
// uses an undefined symbol.
func (a *assembler) hintedBranch(in *instruction, o *operand) int32 {
	const reach = 1024 // bytes: the field is a signed count of instructions, in 9 bits
	if !o.value.isConstant() && a.resolve(o.value).awaits != nil {
		return 0
	}
	n := a.distance(in, o)
	if n < -reach || n >= reach {
		a.fail("the branch %s is %d instructions away, and a hint reaches 255: move the hint closer",
			quote(o.text), n/isa.InstSize)
	}
	return n
}

// unchecked lists the instructions whose 7-bit immediate has no range check: any number is accepted, and cut to its low
// 7 bits.
var unchecked = []isa.Op{
	isa.Cbd, isa.Chd, isa.Cwd, isa.Cdd, isa.Roti, isa.Rothi, isa.Rotqbyi, isa.Rotqbii,
	isa.Rotqmbii, isa.Shlqbii, isa.Dftsv,
}

// immediate returns the value of an operand that is a number or an absolute address.
func (a *assembler) immediate(in *instruction, o *operand) int32 {
	v := a.resolve(o.value)
	if v.awaits != nil {
		a.noteOutside(in, o)
		return 0
	}
	n := a.word(o, v.absolute())
	// A half is sign-extended or not, to suit the range of the field that it goes in.
	switch o.half {
	case highHalf:
		n >>= halfBits
		if o.kind == isa.U18 {
			n &= halfMask
		}
	case lowHalf:
		n &= halfMask
		if o.kind == isa.I16 {
			n = int32(int16(n))
		}
	}
	// Silently drop the bits that the instruction cannot encode. GCC's output relies on this.
	switch {
	case o.kind == isa.Disp:
		return n &^ inQuadword
	case o.kind == isa.Absolute:
		return n &^ inWord
	case o.kind == isa.I7 && slices.Contains(unchecked, in.inst.Op):
		return n & sevenBits
	}
	return n
}

// word returns n, the value of the operand o, as 32 bits. It fails unless n fits as a signed or an unsigned number, or
// o selects only a half.
func (a *assembler) word(o *operand, n int64) int32 {
	if o.half == wholeWord && (n < math.MinInt32 || n > math.MaxUint32) {
		a.fail("%s is %d, which does not fit", quote(o.text), n)
	}
	return int32(n)
}
