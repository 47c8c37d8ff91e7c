package asmtext

import (
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/suggest"
)

// aliases are GNU's other names for the conditional indirect branches.
var aliases = strings.NewReplacer("bif", "biz", "bit", "binz", "bihf", "bihz", "biht", "bihnz")

func (a *assembler) instruction(mnemonic, rest string) {
	offset, word := len(a.section.data), uint32(0)
	if offset%4 != 0 {
		a.fail("this instruction is not at a multiple of 4: put .align 2 before it")
	}
	if a.passes > 1 { // before that, only its size matters
		word = a.encode(mnemonic, rest)
	}
	a.fill(1, 4, int64(word))
	a.section.code = append(a.section.code, instruction{offset, a.statement.line})
}

func (a *assembler) encode(mnemonic, rest string) uint32 {
	if mnemonic == "lr" {
		mnemonic, rest = "ori", rest+",0"
	}
	in, ok := isa.Lookup(mnemonic)
	if !ok {
		in, ok = isa.Lookup(aliases.Replace(mnemonic))
	}
	if !ok {
		a.unknown(mnemonic)
		return 0
	}
	var buffer [4]string
	if !a.setOperands(&in, a.here(), operands(buffer[:0], rest)) {
		return 0
	}
	word, err := in.Encode()
	if err != nil {
		a.fail("%v", err)
	}
	return word
}

func (a *assembler) unknown(mnemonic string) {
	switch {
	case a.err != nil:
	case a.statement.separated:
		a.fail("%s is not an instruction: a semicolon separates statements, and a comment starts with #", quote(a.statement.text))
	case mnemonic == "":
		a.fail("%s is not a label, an instruction or a directive", quote(a.statement.text))
	default:
		var names []string
		for _, op := range isa.Ops() {
			names = append(names, op.String())
		}
		a.fail("unknown instruction %s: %s", quote(mnemonic), suggest.Or(mnemonic, names, "a label needs a colon after it"))
	}
}

var operandNames = map[isa.Operand]string{
	isa.RT: "rt", isa.RA: "ra", isa.RB: "rb", isa.RC: "rc", isa.Base: "(ra)", isa.FalseRT: "[rt]", isa.FalseRA: "[ra]",
	isa.ToInt: "scale", isa.FromInt: "scale", isa.Disp: "offset", isa.Absolute: "address", isa.Relative: "label",
	isa.Channel: "channel", isa.Special: "spr", isa.Signal: "[code]", isa.Hinted: "branch",
}

func syntax(form *isa.Form) string {
	var names []string
	for _, o := range form.Operands {
		name, ok := operandNames[o]
		if !ok {
			name = "number"
		}
		names = append(names, name)
	}
	if names == nil {
		return "no operands"
	}
	return strings.Replace(strings.Join(names, ","), ",(", "(", 1)
}

func (a *assembler) setOperands(in *isa.Inst, pc int64, texts []string) bool {
	form := in.Op.Info().Form
	wanted := form.Operands
	switch n := len(wanted); {
	case len(texts) == 0 && (in.Op == isa.Stop || in.Op == isa.Stopd || in.Op == isa.Hbr && in.Flags == isa.Prefetch):
		return true
	case n > 0 && wanted[n-1] == isa.Base:
		if len(texts) != 2 {
			texts = nil
		} else if displacement, base, ok := cutBase(texts[1]); ok {
			texts = append(texts[:1], displacement, base)
		}
	case len(texts) == n-1 && (wanted[0] == isa.FalseRT || wanted[0] == isa.FalseRA):
		wanted = wanted[1:]
	}
	if len(texts) != len(wanted) {
		a.fail("%s takes %s", in.Mnemonic(), syntax(form))
		return false
	}
	for i, o := range wanted {
		if o.IsRegister() {
			*in.Register(o) = a.register(texts[i])
		} else if v := a.immediate(in, o, pc, texts[i]); o == isa.Hinted {
			in.Hinted = v
		} else {
			in.Imm = v
		}
	}
	return true
}

// cutBase splits "offset(register)".
func cutBase(text string) (displacement, base string, ok bool) {
	depth := 0
	for i := len(text) - 1; i >= 0 && strings.HasSuffix(text, ")"); i-- {
		if text[i] == ')' {
			depth++
		} else if text[i] == '(' {
			depth--
		}
		if depth == 0 {
			if displacement = text[:i]; displacement == "" {
				displacement = "0"
			}
			return displacement, strings.TrimSpace(text[i+1 : len(text)-1]), true
		}
	}
	return "", "", false
}

// named reads a register or a channel: by its name, with or without the $, or
// as an expression.
func (a *assembler) named(text string) value {
	bare, marked := strings.CutPrefix(text, "$")
	if n, ok := registerNumber(bare); ok && (marked || a.symbols[text] == nil) {
		return value{n: n}
	}
	return a.evaluate(text)
}

func (a *assembler) register(text string) uint8 {
	v := a.named(text)
	if v.labels != 0 || v.n < 0 || v.n >= isa.NumRegs {
		a.fail("%s is not a register: they are $0 to $127", quote(text))
	}
	return uint8(v.n)
}

func (a *assembler) immediate(in *isa.Inst, o isa.Operand, pc int64, text string) int32 {
	p := parser{assembler: a, called: in.Op == isa.Brsl || in.Op == isa.Brasl}
	var v value
	if o == isa.Channel || o == isa.Special {
		v = a.named(text)
	} else if v = p.parse(text); strings.HasPrefix(text, "$") {
		a.fail("%s takes %s, and %s is a register", in.Mnemonic(), syntax(in.Op.Info().Form), quote(text))
	}
	n := v.n
	switch {
	case v.unknown && o == isa.Relative:
		n = int64(a.end+15)&^15 - pc // just outside the image
	case v.unknown:
		n = 0
	case (o == isa.Relative || o == isa.Hinted) && v.labels != 0:
		n -= pc
	case o == isa.I16 && p.half != 0:
		n = int64(int16(n))
	}
	// Like GNU as, drop the bits that the instruction would ignore. GCC relies on it.
	switch flow := in.Op.Info().Form.Flow; {
	case o == isa.Disp:
		n &^= 15
	case flow == isa.Load || flow == isa.Store:
		n &^= 3
	case o == isa.I7 && slices.Contains(wrapping, in.Op):
		n = int64(int8(n<<1) >> 1)
	case o == isa.Relative && v.unknown:
		n = min(n, isa.LocalStore/2-4)
	}
	if o == isa.Relative && (n < -isa.Reach || n >= isa.Reach) {
		a.needsWrap(quote(text) + " is over 128 KiB away")
	}
	if n < -1<<31 || n >= 1<<32 {
		a.fail("%s: %d does not fit", in.Mnemonic(), n)
	}
	if o == isa.Hinted && (n < -1024 || n > 1020) {
		a.fail("the branch %s is %d instructions away, and a hint reaches 255: move the hint closer", quote(text), n/4)
	}
	return int32(n)
}

// needsWrap notes something that works only in a program of up to 256 KiB.
func (a *assembler) needsWrap(problem string) {
	if a.end > isa.LocalStore && a.passes > 1 && a.unlinked == nil {
		a.unlinked = a.errorf("%s, which a program of over 256 KiB cannot allow", problem)
	}
}

// wrapping are the instructions whose immediate counts round a circle.
var wrapping = []isa.Op{isa.Cbd, isa.Chd, isa.Cwd, isa.Cdd, isa.Roti, isa.Rothi, isa.Rotqbyi, isa.Rotqbii}

// padding is the instruction that does nothing, on the pipe for its address.
func padding(address int64) uint32 {
	word, _ := isa.Inst{Op: [...]isa.Op{isa.Nop, isa.Lnop}[address/4%2]}.Encode()
	return word
}
