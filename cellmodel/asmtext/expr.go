package asmtext

import (
	"strconv"
	"strings"
)

// An expr is a parsed expression. Each symbol in it is bound to the definition that was current where it was read. It
// has one of three forms: the constant n, symbol + n, or an operation.
type expr struct {
	n         int64
	symbol    *symbol
	operation *operation
}

// An operation is the expression "x operator y".
type operation struct {
	operator *operator
	x, y     expr
}

// nodeBytes is the size that each operation, fixup or macro argument is charged against maxExpansion, so that the limit
// bounds their memory too.
const nodeBytes = 16

func (e expr) isConstant() bool { return e.symbol == nil && e.operation == nil }

// An operator is a binary operator. The parser rewrites unary operators in terms of binary ones.
type operator struct {
	text       string
	precedence int
	apply      func(x, y int64) int64
}

// The precedences are GNU's, which are not C's. A higher one binds tighter.
const (
	logicalOr = 1 + iota
	logicalAnd
	comparison
	additive
	bitwise
	multiplicative
)

var (
	plus   = &operator{"+", additive, func(x, y int64) int64 { return x + y }}
	minus  = &operator{"-", additive, func(x, y int64) int64 { return x - y }}
	xor    = &operator{"^", bitwise, func(x, y int64) int64 { return x ^ y }}
	equals = &operator{"==", comparison, func(x, y int64) int64 { return truth(x == y) }}
)

// operators lists all the binary operators. operatorAt takes the first match, so "<<" must come before "<", and so on.
// As in GNU's assembler, a comparison gives -1 for true, but || and && give 1.
var operators = []*operator{
	plus, minus, xor, equals,
	{"||", logicalOr, func(x, y int64) int64 { return -truth(x != 0 || y != 0) }},
	{"&&", logicalAnd, func(x, y int64) int64 { return -truth(x != 0 && y != 0) }},
	{"<<", multiplicative, func(x, y int64) int64 { return x << uint64(y) }},
	{">>", multiplicative, func(x, y int64) int64 { return int64(uint64(x) >> uint64(y)) }},
	{"!=", comparison, func(x, y int64) int64 { return truth(x != y) }},
	{"<>", comparison, func(x, y int64) int64 { return truth(x != y) }},
	{"<=", comparison, func(x, y int64) int64 { return truth(x <= y) }},
	{">=", comparison, func(x, y int64) int64 { return truth(x >= y) }},
	{"<", comparison, func(x, y int64) int64 { return truth(x < y) }},
	{">", comparison, func(x, y int64) int64 { return truth(x > y) }},
	{"|", bitwise, func(x, y int64) int64 { return x | y }},
	{"&", bitwise, func(x, y int64) int64 { return x & y }},
	{"!!", bitwise, xor.apply},
	{"!", bitwise, func(x, y int64) int64 { return x | ^y }},
	{"*", multiplicative, func(x, y int64) int64 { return x * y }},
	{"/", multiplicative, func(x, y int64) int64 { return x / y }},
	{"%", multiplicative, func(x, y int64) int64 { return x % y }},
}

// truth is the value of a comparison: all ones or zero.
func truth(holds bool) int64 {
	if holds {
		return -1
	}
	return 0
}

// apply returns op.apply(x, y), except that a division by zero fails instead of panicking.
func (a *assembler) apply(op *operator, x, y int64) int64 {
	if y == 0 && (op.text == "/" || op.text == "%") {
		a.fail("%s divides by zero", quote(a.statement.text))
		return 0
	}
	return op.apply(x, y)
}

// combine returns the expression "x op y". It folds constants, and folds a constant into symbol + n.
func (a *assembler) combine(x expr, op *operator, y expr) expr {
	switch {
	case x.isConstant() && y.isConstant():
		return expr{n: a.apply(op, x.n, y.n)}
	case x.operation == nil && y.isConstant() && op.precedence == additive:
		return expr{n: op.apply(x.n, y.n), symbol: x.symbol}
	}
	a.charge(0, nodeBytes)
	return expr{operation: &operation{operator: op, x: x, y: y}}
}

// A half says which 16 bits of a 32-bit value an expression selects: the high half (@h or %hi), the low half (@l or
// %lo), or the whole word. The choice applies to the whole expression, wherever in it the choice is written.
type half uint8

const (
	halfBits = 16
	halfMask = (1 << halfBits) - 1
)

const (
	wholeWord half = iota
	highHalf
	lowHalf
)

// A parser reads one expression.
type parser struct {
	*assembler
	text    string // the whole expression
	rest    string // what has not been read
	half    half   // the half that the text read so far selects
	nesting int    // the current depth of brackets, unary operators and .eqv formulas
}

// parse returns the expression in text. The result is a constant if its value is already known.
func (a *assembler) parse(text string) expr {
	return a.selectHalf(a.parseHalf(text))
}

// selectHalf returns the expression for half h of e.
func (a *assembler) selectHalf(e expr, h half) expr {
	if h == highHalf {
		e = a.combine(e, operatorAt(">>"), expr{n: halfBits})
	}
	if h != wholeWord {
		e = a.combine(e, operatorAt("&"), expr{n: halfMask})
	}
	return e
}

// parseHalf is like parse, but returns the whole value and the selected half separately, for the caller to apply.
func (a *assembler) parseHalf(text string) (expr, half) {
	p := parser{assembler: a, text: text, rest: trimLeft(text)}
	e := p.binary(logicalOr)
	if p.rest != "" {
		p.reject()
	}
	v := a.evaluate(e)
	if v.isNumber() {
		e = expr{n: v.n}
	}
	return e, p.half
}

// reject reports a syntax error at the current position, and discards the remaining text.
func (p *parser) reject() expr {
	switch {
	case p.text == "":
		p.fail("an operand is missing")
	case p.rest == "":
		p.fail("the expression %s is incomplete", quote(p.text))
	default:
		p.fail("unexpected %s in the expression %s", quote(p.rest), quote(p.text))
	}
	p.rest = ""
	return expr{}
}

// take consumes token, ignoring case, if it comes next. It reports whether it did.
func (p *parser) take(token string) bool {
	if len(p.rest) < len(token) || !strings.EqualFold(p.rest[:len(token)], token) {
		return false
	}
	p.rest = trimLeft(p.rest[len(token):])
	return true
}

// operatorAt returns the binary operator at the start of text, or nil.
func operatorAt(text string) *operator {
	for _, op := range operators {
		if strings.HasPrefix(text, op.text) {
			return op
		}
	}
	return nil
}

// binary reads operands joined by operators whose precedence is least or higher, by precedence climbing.
func (p *parser) binary(least int) expr {
	x := p.unary()
	for p.rest != "" && !p.aborted {
		switch {
		case p.take("@h"):
			p.half = highHalf
		case p.take("@l"):
			p.half = lowHalf
		default:
			op := operatorAt(p.rest)
			if op == nil || op.precedence < least {
				return x
			}
			p.take(op.text)
			x = p.combine(x, op, p.binary(op.precedence+1))
		}
	}
	return x
}

// unary reads an operand, with any prefixes.
func (p *parser) unary() expr {
	if p.rest == "" || p.nesting == maxDepth {
		return p.reject()
	}
	if inName(p.rest[0]) {
		return p.word()
	}
	p.nesting++
	defer func() { p.nesting-- }()
	switch {
	case p.take("("):
		return p.bracketed(")")
	case p.take("["):
		return p.bracketed("]")
	case p.take("+"):
		return p.unary()
	case p.take("-"):
		return p.combine(expr{}, minus, p.unary())
	case p.take("~"):
		return p.combine(p.unary(), xor, expr{n: -1})
	case p.take("!"): // !x is -(x == 0), since a comparison gives -1 for true
		isZero := p.combine(p.unary(), equals, expr{})
		return p.combine(expr{}, minus, isZero)
	case p.take("%pic("): // %pic changes nothing, since a program runs at the address that it was linked for
		return p.bracketed(")")
	case p.take("%hi("):
		p.half = highHalf
		return p.bracketed(")")
	case p.take("%lo("):
		p.half = lowHalf
		return p.bracketed(")")
	}
	return p.reject()
}

// bracketed reads an expression and then closer. The caller has consumed the opening bracket.
func (p *parser) bracketed(closer string) expr {
	e := p.binary(logicalOr)
	if !p.take(closer) {
		return p.reject()
	}
	return e
}

// word reads a number or a symbol.
func (p *parser) word() expr {
	var word string
	word, p.rest = cutWord(p.rest)
	switch {
	case isDigit(word[0]):
		return p.numeral(word)
	case word == ".":
		return p.here()
	case p.take("@ppu"):
		return expr{symbol: p.symbol(word + "@ppu")} // a symbol of the PPE's program, so it stays undefined
	case word == "$" && strings.HasPrefix(p.rest, "("): // a computed register, as in $(n+1)
		return p.unary()
	case word[0] == '$' && !p.isDefined(word):
		// GNU allows a register only as an operand. Here a register evaluates to its number in any expression, as in
		// ".set count,$5".
		if n, ok := registerNumber(word[1:]); ok {
			return expr{n: n}
		}
		if p.isDefined(word[1:]) { // $count is the register whose number is count
			word = word[1:]
		}
	}
	return p.use(p.symbol(word))
}

// use returns the expression for a use of s at this point in the source. The formula of an .eqv is parsed afresh, and a
// variable with a simple value is replaced by that value.
func (p *parser) use(s *symbol) expr {
	switch {
	case s.formula != "":
		p.charge(1, len(s.formula))
		inner := parser{assembler: p.assembler, text: s.formula, rest: s.formula, nesting: p.nesting + 1}
		e := inner.binary(logicalOr)
		return p.selectHalf(e, inner.half)
	case s.kind == variable && s.value.operation == nil:
		return s.value
	}
	return expr{symbol: s}
}

// numeral reads a number, or a reference such as 1f or 1b to a numeric label.
func (p *parser) numeral(word string) expr {
	last := len(word) - 1
	number, suffix := word[:last], word[last]
	if isNumber(number) && strings.IndexByte("fFbB", suffix) >= 0 {
		nth := p.numbered[trimZeros(number)] // the latest definition, which 1b refers to
		if suffix == 'f' || suffix == 'F' {
			nth++
		}
		s := p.symbol(numberedName(number, nth))
		s.name = word
		return expr{symbol: s}
	}
	// Constants from C headers may have suffixes such as UL, which are ignored.
	n, err := strconv.ParseUint(strings.TrimRight(word, "uUlL"), 0, 64)
	if err != nil {
		p.fail("%s is not a whole number of at most 64 bits", quote(word))
	}
	return expr{n: int64(n)}
}
