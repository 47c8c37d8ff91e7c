package asmtext

// A value is the result of an expression: a number, an address, or neither as yet.
type value struct {
	n     int64
	chunk *chunk // if set, the value is the address n bytes into it
	// awaits, if set, is a symbol that the value rests on, which is not defined or has no address yet.
	awaits *symbol
}

func (v value) isNumber() bool { return v.chunk == nil && v.awaits == nil }

// absolute returns the number or the address, once the sections are placed.
func (v value) absolute() int64 {
	if v.chunk != nil {
		return int64(v.chunk.address()) + v.n
	}
	return v.n
}

// An evaluator remembers symbols' values, since definitions may refer to each other many times over.
type evaluator struct {
	// epoch changes whenever a value that is remembered might no longer hold.
	epoch int
	chain int // of the definitions and operations being evaluated
}

// maxChain bounds the definitions and operations that a value can rest on, one after another.
const maxChain = 100_000

// anAddress is what a value awaits if only the sections' places are lacking.
var anAddress = &symbol{name: "an address"}

// evaluate returns an expression's value, as far as it is known yet.
func (a *assembler) evaluate(e expr) value {
	if e.isConstant() {
		return value{n: e.n}
	}
	if a.chain == maxChain {
		a.abort("a value rests on a chain of more than %d definitions and operations", maxChain)
	}
	if a.aborted {
		return value{}
	}
	a.charge(0, 1)
	a.chain++
	defer func() { a.chain-- }()
	if o := e.operation; o != nil {
		return a.operate(a.evaluate(o.x), o.operator, a.evaluate(o.y))
	}
	v := a.valueOf(e.symbol)
	v.n += e.n
	return v
}

// operate applies an operator. Before the sections are placed, it can add a number to an address, and compare or
// subtract two addresses of one chunk.
func (a *assembler) operate(x value, op *operator, y value) value {
	switch {
	case x.awaits != nil:
		return x
	case y.awaits != nil:
		return y
	case x.chunk == y.chunk && (x.chunk == nil || op == minus || op.precedence == comparison):
		return value{n: a.apply(op, x.n, y.n)}
	case y.chunk == nil && op.precedence == additive:
		return value{n: op.apply(x.n, y.n), chunk: x.chunk}
	case x.chunk == nil && op == plus:
		return value{n: x.n + y.n, chunk: y.chunk}
	case !a.placed:
		return value{awaits: anAddress}
	}
	return value{n: a.apply(op, x.absolute(), y.absolute())}
}

// valueOf returns a symbol's value, which it remembers for the rest of the epoch.
func (a *assembler) valueOf(s *symbol) value {
	switch {
	case s.kind == undefined:
		return value{awaits: s}
	case s.kind == label:
		return value{n: s.offset, chunk: s.chunk}
	case s.evaluating:
		a.fail("%s has no value: its definition, on line %d, is circular", quote(s.name), s.place.Line)
		return value{}
	case s.epoch != a.epoch:
		s.evaluating = true
		s.remembered = a.evaluate(s.value)
		s.evaluating = false
		s.epoch = a.epoch
	}
	return s.remembered
}

// resolve evaluates an expression for a fixup. Another file could define a symbol that is missing, so that only keeps
// the image from running.
func (a *assembler) resolve(e expr) value {
	v := a.evaluate(e)
	s := v.awaits
	switch {
	case s == nil:
	case s.isTemporary():
		a.fail("%s is not defined", quote(s.name))
	default:
		a.cannotRun("%s is not defined%s", quote(s.name), a.whereElse(s.name))
	}
	if v.chunk == stackTop {
		a.needsWrap("__stack is 0x3fff0")
	}
	return v
}

// require evaluates an expression for a guess, or for a register, which no other file could supply.
func (a *assembler) require(e expr) value {
	v := a.evaluate(e)
	if v.awaits != nil {
		a.fail("%s is not defined", quote(v.awaits.name))
		return value{}
	}
	return v
}

// number returns the value of an expression that is needed at once.
func (a *assembler) number(text string) int64 {
	e := a.parse(text)
	if e.isConstant() {
		return e.n
	}
	return a.guess(func() int64 { return a.require(e).absolute() })
}
