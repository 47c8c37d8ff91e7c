package emit

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// layOutFrame gathers the function's local variables that are still in memory into one object, the stack frame, and
// rewrites their addresses as offsets into the frame. Their sizes are multiples of 16, so each stays aligned.
func layOutFrame(f *ir.Func) {
	frame := &ir.Object{}
	placed := map[*ir.Object]int{} // each variable's offset in the frame, in bytes
	for operand := range f.Operands {
		address := *operand
		o := address.Object
		if !o.IsLocal() {
			continue
		}
		if _, ok := placed[o]; !ok {
			placed[o] = frame.Size
			frame.Size += max(o.Size, isa.Quadword) // even an empty variable gets an address of its own
		}
		*operand = f.Address(frame, placed[o]+int(address.Int))
	}
}
