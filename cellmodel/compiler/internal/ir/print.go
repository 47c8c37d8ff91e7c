package ir

import (
	"fmt"
	"slices"
	"strings"
)

var opNames = [numOps]string{
	Const:      "Const",
	Quad:       "Quad",
	Address:    "Address",
	FuncAddr:   "FuncAddr",
	Add:        "Add",
	Sub:        "Sub",
	Mul:        "Mul",
	MulHigh:    "MulHigh",
	Carry:      "Carry",
	Div:        "Div",
	DivU:       "DivU",
	Rem:        "Rem",
	RemU:       "RemU",
	And:        "And",
	Or:         "Or",
	Xor:        "Xor",
	Shl:        "Shl",
	Shr:        "Shr",
	Sar:        "Sar",
	Eq:         "Eq",
	Less:       "Less",
	LessU:      "LessU",
	Index:      "Index",
	SignExtend: "SignExtend",
	Select:     "Select",
	Expect:     "Expect",
	Join:       "Join",
	Extract:    "Extract",
	Insert:     "Insert",
	Machine:    "Machine",
	Phi:        "Phi",
	Param:      "Param",
	Result:     "Result",
	Get:        "Get",
	Load:       "Load",
	Set:        "Set",
	Store:      "Store",
	Check:      "Check",
	NilCheck:   "NilCheck",
	Call:       "Call",
	System:     "System",
	Trips:      "Trips",
}

func (op Op) String() string { return opNames[op] }

// String returns the text that stands for v where it is an argument: a constant's value, or a name such as v12.
func (v *Value) String() string {
	switch {
	case v.Op == Const:
		return fmt.Sprint(v.Int)
	case v.Op == Quad:
		return fmt.Sprintf("%x", *v.Bytes)
	case v.Op == FuncAddr:
		return v.Func.Symbol.Name
	case v.Op == Address && v.Object.Symbol != nil:
		return fmt.Sprintf("&%s+%d", v.Object.Symbol.Name, v.Int)
	case v.Op == Address:
		return fmt.Sprintf("&frame+%d", v.Int)
	}
	return fmt.Sprint("v", v.ID)
}

func (b *Block) String() string { return fmt.Sprint("b", b.ID) }

// String returns a listing of the function's blocks and values, for debugging.
func (f *Func) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "func %s\n", f.Symbol.Name)
	for _, b := range f.Blocks {
		fmt.Fprintf(&text, "%v: from %v\n", b, b.Preds)
		for _, v := range slices.Concat(b.Phis, b.Values) {
			name := v.Op.String()
			if v.Inst != NoInst {
				name = v.Inst.String()
			}
			fmt.Fprintf(&text, "\t%v = %s %v %d\n", v, name, v.Args, v.Int)
		}
		fmt.Fprintf(&text, "\tend %v to %v\n", b.Controls, b.Succs)
	}
	return text.String()
}
