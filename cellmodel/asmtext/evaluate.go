package asmtext

// A value is the result of evaluating an expression. It is a plain number, an address relative to a chunk, or unknown.
type value struct {
	n     int64
	chunk *chunk // if set, the value is the address n bytes into this chunk
	// If awaits is set, the value is unknown. awaits is then an undefined symbol that it depends on, or anAddress.
	awaits *symbol
}

func (v value) isNumber() bool { return v.chunk == nil && v.awaits == nil }

// absolute returns v as a number. For an address, the result is valid only after the sections are placed.
func (v value) absolute() int64 {
	if v.chunk != nil {
		return int64(v.chunk.address()) + v.n
	}
	return v.n
}

// An evaluator holds the state for evaluating expressions. Each symbol caches its value, because definitions that use
// each other several times would otherwise take exponential time.
type evaluator struct {
	// epoch is incremented to invalidate all cached values: when a symbol is defined, and when the sections are placed.
	epoch       int
	chainLength int // the current depth of recursion in evaluate
}

// maxChain bounds the recursion in evaluate: the length of a chain of definitions and operations, each using the next.
// The value is a choice, which keeps the recursion well inside Go's limit on a stack.
const maxChain = 100_000

// anAddress is the placeholder in value.awaits when all symbols are defined but the sections are not placed yet.
var anAddress = &symbol{name: "an address"}

// evaluate returns the value of e. The result has awaits set if the value cannot be computed yet.
func (a *assembler) evaluate(e expr) value {
	if e.isConstant() {
		return value{n: e.n}
	}
	if a.chainLength == maxChain {
		a.abort("a value rests on a chain of more than %d definitions and operations", maxChain)
	}
	if a.aborted {
		return value{}
	}
	a.charge(0, 1) // each step counts as a byte, so that maxExpansion bounds the time too
	a.chainLength++
	defer func() { a.chainLength-- }()
	o := e.operation
	if o != nil {
		x := a.evaluate(o.x)
		y := a.evaluate(o.y)
		return a.operate(x, o.operator, y)
	}
	v := a.valueOf(e.symbol)
	v.n += e.n
	return v
}

// operate returns "x op y". Before the sections are placed, only two operations on addresses give a known result:
// adding or subtracting a number, and comparing or subtracting two addresses in the same chunk.
func (a *assembler) operate(x value, op *operator, y value) value {
	isRelative := op == minus || op.precedence == comparison // the result depends only on the distance from y to x
	switch {
	case x.awaits != nil:
		return x
	case y.awaits != nil:
		return y
	case x.isNumber() && y.isNumber(), x.chunk == y.chunk && isRelative:
		return value{n: a.apply(op, x.n, y.n)}
	case y.isNumber() && op.precedence == additive:
		return value{n: op.apply(x.n, y.n), chunk: x.chunk}
	case x.isNumber() && op == plus:
		return value{n: x.n + y.n, chunk: y.chunk}
	case !a.placed:
		return value{awaits: anAddress}
	}
	return value{n: a.apply(op, x.absolute(), y.absolute())}
}

// valueOf returns the value of s, and caches it until the epoch changes.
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
		s.cached = a.evaluate(s.value)
		s.evaluating = false
		s.epoch = a.epoch
	}
	return s.cached
}

// resolve evaluates e, which must be a constant unless the sections are placed. An undefined symbol is not an error,
// since a file that was not given could define it: the image is only marked as unable to run, and the result has awaits
// set. An undefined temporary label is an error.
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
	// __stack is fixed at the top of the standard local store. In a larger program, the stack would overwrite the
	// image.
	if v.chunk == stackTop {
		a.requireStandardStore("__stack is 0x3fff0")
	}
	return v
}

// require evaluates e once the sections are placed, and fails if it uses an undefined symbol. It is for guesses and
// register numbers, without which no image can be made.
func (a *assembler) require(e expr) value {
	v := a.evaluate(e)
	if v.awaits != nil {
		a.fail("%s is not defined", quote(v.awaits.name))
		return value{}
	}
	return v
}

// number returns the value of the expression text, for a caller that cannot wait for a fixup. If the value is not known
// yet, it returns a guess.
func (a *assembler) number(text string) int64 {
	e := a.parse(text)
	if e.isConstant() {
		return e.n
	}
	return a.guess(func() int64 { return a.require(e).absolute() })
}
