package asmtext

import (
	"strconv"
	"strings"
)

// A parser reads one expression.
type parser struct {
	*assembler
	text    string // the whole expression
	rest    string // what has not been read, without the spaces at its start
	half    half   // the half that the text read so far selects
	nesting int    // the current depth of brackets, unary operators and .eqv formulas
}

// parse returns the expression in text. The result is a constant if its value is already known.
func (a *assembler) parse(text string) expr {
	return a.selectHalf(a.parseHalf(text))
}

// parseHalf is like parse, but returns the whole value and the selected half separately, for the caller to apply.
func (a *assembler) parseHalf(text string) (expr, half) {
	p := parser{assembler: a, text: text, rest: trimLeft(text)}
	e := p.expression()
	if p.rest != "" {
		p.reject()
	}
	v := a.evaluate(e)
	if v.isNumber() {
		e = expr{n: v.n}
	}
	return e, p.half
}

// reject reports why the expression cannot go on at the current position, and discards the remaining text.
func (p *parser) reject() expr {
	switch {
	case p.text == "":
		p.fail("an operand is missing")
	case p.rest == "":
		p.fail("the expression %s is incomplete", quote(p.text))
	case p.nesting == maxDepth:
		p.fail("the expression %s nests more than %d deep: does an .eqv use itself?", quote(p.text), maxDepth)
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

// expression reads operands joined by any binary operators, of which logical OR binds most loosely.
func (p *parser) expression() expr { return p.binary(logicalOr) }

// binary reads operands joined by operators of at least minPrecedence, by precedence climbing. It also consumes any @h
// or @l after an operand.
func (p *parser) binary(minPrecedence int) expr {
	x := p.unary()
	for p.rest != "" && !p.aborted {
		switch {
		case p.take("@h"):
			p.half = highHalf
		case p.take("@l"):
			p.half = lowHalf
		default:
			op := operatorAt(p.rest)
			if op == nil || op.precedence < minPrecedence {
				return x
			}
			p.take(op.text)
			y := p.binary(op.precedence + 1) // only tighter operators, so that equal ones group from the left
			x = p.combine(x, op, y)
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
	zero := expr{n: 0}
	allOnes := expr{n: -1}
	switch {
	case p.take("("):
		return p.bracketed(")")
	case p.take("["):
		return p.bracketed("]")
	case p.take("+"):
		return p.unary()
	case p.take("-"):
		return p.combine(zero, minus, p.unary())
	case p.take("~"):
		return p.combine(p.unary(), xor, allOnes)
	case p.take("!"): // !x is -(x == 0), since a comparison gives -1 for true
		isZero := p.combine(p.unary(), equals, zero)
		return p.combine(zero, minus, isZero)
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
	e := p.expression()
	if !p.take(closer) {
		return p.reject()
	}
	return e
}

// word reads a number, a symbol, a register, or "." for the current address.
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
		bare := word[1:]
		if n, ok := registerNumber(bare); ok {
			return expr{n: n}
		}
		if p.isDefined(bare) { // $count is the register whose number is count
			word = bare
		}
	}
	return p.use(p.symbol(word))
}

// use returns the expression for a use of s at this point in the source. The formula of an .eqv is parsed afresh, and a
// variable whose value is a constant or symbol + n is replaced by that value.
func (p *parser) use(s *symbol) expr {
	switch {
	case s.formula != "":
		const statements = 1 // a formula counts as a statement towards the limits on expansion
		p.charge(statements, len(s.formula))
		inner := parser{assembler: p.assembler, text: s.formula, rest: s.formula, nesting: p.nesting + 1}
		e := inner.expression()
		return p.selectHalf(e, inner.half)
	case s.kind == variable && s.value.operation == nil:
		return s.value
	}
	return expr{symbol: s}
}

// numeral returns the expression for a word that starts with a digit. That is a number, or a reference to a numeric
// label: 1f is the next label 1, and 1b is the latest.
func (p *parser) numeral(word string) expr {
	last := len(word) - 1
	stem, suffix := word[:last], word[last]
	forward := suffix == 'f' || suffix == 'F'
	backward := suffix == 'b' || suffix == 'B'
	if allDigits(stem) && (forward || backward) {
		number := trimZeros(stem)
		nth := p.numbered[number] // the count of its definitions so far
		if forward {
			nth++
		}
		s := p.symbol(numberedName(number, nth))
		s.name = word // for error messages
		return expr{symbol: s}
	}
	// Constants from C headers may have suffixes such as UL, which are ignored.
	digits := strings.TrimRight(word, "uUlL")
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		p.fail("%s is not a whole number of at most 64 bits", quote(word))
	}
	return expr{n: int64(n)}
}
