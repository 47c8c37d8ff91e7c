package lower

import (
	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// startRange begins a range loop over a string. It creates a variable for the byte index, and returns the string's
// address and length.
func (l *lowerer) startRange(v *ssa.Range) []*ir.Value {
	l.checkType(v.X.Type()) // refuses a map
	index := &ir.Variable{Range: ir.AnyWord}
	l.cursors[v] = index
	l.Set(index, l.Const(0))
	return l.value(v.X)
}

// nextRune advances a range loop over a string. It returns three values: whether another character exists, the byte
// index of that character, and the character.
func (l *lowerer) nextRune(v *ssa.Next) []*ir.Value {
	text := l.value(v.Iter)
	address, length := text[addressPart], text[lengthPart]
	index := l.cursors[v.Iter]
	i := l.Get(index)
	decoded := l.runtime("DecodeRune", address, length, i) // safe at the end of the string too
	character, next := decoded[0], decoded[1]
	l.Set(index, next)
	exists := l.Op(ir.Less, i, length)
	return []*ir.Value{exists, i, character}
}
