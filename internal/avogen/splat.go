package avogen

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Splat32 returns a new vector register with bits in every 32-bit lane.
func (w Width) Splat32(bits uint32) reg.VecVirtual {
	r, v := build.GP32(), w.Vec()
	build.MOVL(operand.U32(bits), r)
	build.VMOVD(r, v.AsX())
	build.VPBROADCASTD(v.AsX(), v)
	return v
}
