package asmtext

import (
	"strings"

	"github.com/cellbench/cellbench/internal/boolean"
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
// bounds their memory too. It is nominal: the real sizes are a few times larger.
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
	and    = &operator{"&", bitwise, func(x, y int64) int64 { return x & y }}
	equals = &operator{"==", comparison, func(x, y int64) int64 { return allOnesIf(x == y) }}
	// shiftRight shifts in zeros, even if x is negative.
	shiftRight = &operator{">>", multiplicative, func(x, y int64) int64 { return int64(uint64(x) >> uint64(y)) }}
)

// operators lists all the binary operators. operatorAt takes the first match, so "<<" must come before "<", and so on.
// As in GNU's assembler, a comparison gives -1 for true, but || and && give 1.
var operators = []*operator{
	plus, minus, xor, equals,
	{"||", logicalOr, func(x, y int64) int64 { return int64(boolean.OneIf(x != 0 || y != 0)) }},
	{"&&", logicalAnd, func(x, y int64) int64 { return int64(boolean.OneIf(x != 0 && y != 0)) }},
	{"<<", multiplicative, func(x, y int64) int64 { return x << uint64(y) }},
	shiftRight,
	{"!=", comparison, func(x, y int64) int64 { return allOnesIf(x != y) }},
	{"<>", comparison, func(x, y int64) int64 { return allOnesIf(x != y) }},
	{"<=", comparison, func(x, y int64) int64 { return allOnesIf(x <= y) }},
	{">=", comparison, func(x, y int64) int64 { return allOnesIf(x >= y) }},
	{"<", comparison, func(x, y int64) int64 { return allOnesIf(x < y) }},
	{">", comparison, func(x, y int64) int64 { return allOnesIf(x > y) }},
	{"|", bitwise, func(x, y int64) int64 { return x | y }},
	and,
	{"!!", bitwise, xor.apply}, // another spelling of ^
	{"!", bitwise, func(x, y int64) int64 { return x | ^y }}, // "or not"
	{"*", multiplicative, func(x, y int64) int64 { return x * y }},
	{"/", multiplicative, func(x, y int64) int64 { return x / y }},
	{"%", multiplicative, func(x, y int64) int64 { return x % y }},
}

// allOnesIf returns the value of a comparison: -1 or 0.
func allOnesIf(holds bool) int64 { return -int64(boolean.OneIf(holds)) }

// operatorAt returns the binary operator at the start of text, or nil.
func operatorAt(text string) *operator {
	for _, op := range operators {
		if strings.HasPrefix(text, op.text) {
			return op
		}
	}
	return nil
}

// apply returns op.apply(x, y), except that a division by zero fails instead of panicking.
func (a *assembler) apply(op *operator, x, y int64) int64 {
	divides := op.text == "/" || op.text == "%"
	if divides && y == 0 {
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

// selectHalf returns the expression for half h of e.
func (a *assembler) selectHalf(e expr, h half) expr {
	if h == highHalf {
		e = a.combine(e, shiftRight, expr{n: halfBits})
	}
	if h != wholeWord {
		e = a.combine(e, and, expr{n: halfMask})
	}
	return e
}
