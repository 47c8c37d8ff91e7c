package asmtext

import (
	"strconv"
	"strings"
)

// A parser evaluates one expression as it reads it.
type parser struct {
	*assembler
	whole, rest string
	half        byte // 'h' or 'l', if the expression has @h or @l
	called      bool // it is the target of a call
	nesting     int
}

func (a *assembler) evaluate(expression string) value {
	p := parser{assembler: a}
	return p.parse(expression)
}

// number evaluates an expression to a plain integer.
func (a *assembler) number(expression string) int64 { return a.evaluate(expression).n }

func (p *parser) parse(expression string) value {
	p.whole, p.rest = expression, trimLeft(expression)
	v := p.binary(1)
	if p.rest != "" {
		p.reject()
	}
	switch p.half {
	case 'h':
		v.n, v.labels = v.n>>16&0xffff, 0
	case 'l':
		v.n, v.labels = v.n&0xffff, 0
	}
	return v
}

func (p *parser) reject() value {
	switch {
	case p.whole == "":
		p.fail("an operand is missing")
	case p.rest == "":
		p.fail("the expression %s is incomplete", quote(p.whole))
	default:
		p.fail("unexpected %s in the expression %s", quote(p.rest), quote(p.whole))
	}
	p.rest = ""
	return value{unknown: true}
}

func (p *parser) skip(n int) { p.rest = trimLeft(p.rest[n:]) }

// operators are GNU's, with its precedence, which is not C's. The longer come first.
var operators = []struct {
	text       string
	precedence int
	apply      func(x, y int64) int64
}{
	{"||", 1, func(x, y int64) int64 { return -truth(x != 0 || y != 0) }},
	{"&&", 2, func(x, y int64) int64 { return -truth(x != 0 && y != 0) }},
	{"<<", 6, func(x, y int64) int64 { return x << uint64(y) }},
	{">>", 6, func(x, y int64) int64 { return x >> uint64(y) }},
	{"==", 3, func(x, y int64) int64 { return truth(x == y) }},
	{"!=", 3, func(x, y int64) int64 { return truth(x != y) }},
	{"<>", 3, func(x, y int64) int64 { return truth(x != y) }},
	{"<=", 3, func(x, y int64) int64 { return truth(x <= y) }},
	{">=", 3, func(x, y int64) int64 { return truth(x >= y) }},
	{"<", 3, func(x, y int64) int64 { return truth(x < y) }},
	{">", 3, func(x, y int64) int64 { return truth(x > y) }},
	{"+", 4, func(x, y int64) int64 { return x + y }},
	{"-", 4, func(x, y int64) int64 { return x - y }},
	{"|", 5, func(x, y int64) int64 { return x | y }},
	{"&", 5, func(x, y int64) int64 { return x & y }},
	{"^", 5, func(x, y int64) int64 { return x ^ y }},
	{"*", 6, func(x, y int64) int64 { return x * y }},
	{"/", 6, func(x, y int64) int64 { return x / y }},
	{"%", 6, func(x, y int64) int64 { return x % y }},
}

// truth is the value of a comparison: all ones or zero.
func truth(holds bool) int64 {
	if holds {
		return -1
	}
	return 0
}

// binary reads operands joined by operators of at least a precedence.
func (p *parser) binary(least int) value {
	x := p.unary()
	for p.rest != "" {
		if p.rest[0] == '@' {
			half, rest := cutWord(p.rest[1:])
			if half = strings.ToLower(half); half != "h" && half != "l" {
				return p.reject()
			}
			p.half, p.rest = half[0], rest
			continue
		}
		i := 0
		for i < len(operators) && !strings.HasPrefix(p.rest, operators[i].text) {
			i++
		}
		if i == len(operators) || operators[i].precedence < least {
			break
		}
		op := &operators[i]
		p.skip(len(op.text))
		y := p.binary(op.precedence + 1)
		if y.n == 0 && (op.text == "/" || op.text == "%") {
			p.fail("%s divides by zero", quote(p.whole))
			y.n = 1
		}
		labels := 0
		if op.text == "+" || op.text == "-" {
			labels = int(op.apply(int64(x.labels), int64(y.labels)))
		}
		x = value{op.apply(x.n, y.n), labels, x.unknown || y.unknown}
	}
	return x
}

func (p *parser) unary() (v value) {
	if p.rest == "" || p.nesting == maxDepth {
		return p.reject()
	}
	p.nesting++
	defer func() { p.nesting-- }()
	switch c := p.rest[0]; c {
	case '-', '~', '!', '+':
		p.skip(1)
		v = p.unary()
		switch c {
		case '-':
			v.n, v.labels = -v.n, -v.labels
		case '~':
			v.n, v.labels = ^v.n, 0
		case '!':
			v.n, v.labels = -truth(v.n == 0), 0
		}
		return v
	case '(':
		p.skip(1)
		if v = p.binary(1); !strings.HasPrefix(p.rest, ")") {
			return p.reject()
		}
		p.skip(1)
		return v
	case '\'':
		n := literalLength(p.rest)
		if n == 0 {
			return p.reject()
		}
		v.n = int64(unescape(p.rest[1:n])[0])
		p.skip(n)
		return v
	case '$':
		p.rest = p.rest[1:]
		word, rest := cutWord(p.rest)
		if n, ok := registerNumber(word); ok {
			p.rest = rest
			return value{n: n}
		}
		return p.unary()
	}
	word, rest := cutWord(p.rest)
	if word == "" {
		return p.reject()
	}
	p.rest = rest
	if !isDigit(word[0]) {
		return p.lookUp(word, word, p.called)
	}
	number, direction := word[:len(word)-1], word[len(word)-1]|0x20
	if (direction == 'f' || direction == 'b') && strings.Trim(number, "0123456789") == "" {
		nth := p.locals[number]
		if direction == 'f' {
			nth++
		}
		return p.lookUp(localName(number, nth), word, false)
	}
	n, err := strconv.ParseUint(word, 0, 64)
	if err != nil {
		p.fail("%s is not a whole number of at most 64 bits", quote(word))
	}
	return value{n: int64(n)}
}

// registerNumber reads what follows the $ of a register, a channel or a
// special-purpose register.
func registerNumber(word string) (int64, bool) {
	switch word = strings.ToLower(word); word {
	case "lr", "rp":
		return 0, true
	case "sp":
		return 1, true
	case "fp":
		return 127, true
	}
	for _, prefix := range [...]string{"", "r", "ch", "sp"} {
		if digits, ok := strings.CutPrefix(word, prefix); ok && digits != "" && isDigit(digits[0]) {
			n, err := strconv.ParseInt(digits, 10, 32)
			return n, err == nil
		}
	}
	return 0, false
}
