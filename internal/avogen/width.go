package avogen

import (
	"slices"
	"sync"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Width is the size of a vector register in bytes.
type Width int

// The widths that routines are generated for.
const (
	AVX2   Width = 32
	AVX512 Width = 64
)

func (w Width) String() string {
	if w == AVX2 {
		return "AVX2"
	}
	return "AVX512"
}

// Lanes returns how many elements of size bytes fit in a vector.
func (w Width) Lanes(size int) int { return int(w) / size }

// Registers returns the number of vector registers.
func (w Width) Registers() int {
	if w == AVX2 {
		return 16
	}
	return 32
}

// Func starts a routine, whose name is name followed by "AVX2" or "AVX512", and marks it //go:noescape. doc, if given,
// is the routine's doc comment without its first word, which is the routine's name.
func (w Width) Func(name, signature string, doc ...string) {
	name += w.String()
	build.TEXT(name, attr.NOSPLIT, signature)
	build.Pragma("noescape")
	if len(doc) > 0 {
		lines := slices.Clone(doc)
		lines[0] = name + " " + lines[0]
		build.Doc(lines...)
	}
}

// Return ends a routine. It clears the upper halves of the vector registers, which would otherwise slow Go's SSE code.
func Return() {
	build.VZEROUPPER()
	build.RET()
}

// Vec returns a new vector register.
func (w Width) Vec() reg.VecVirtual {
	if w == AVX2 {
		return build.YMM()
	}
	return build.ZMM()
}

// Vecs returns n new vector registers.
func (w Width) Vecs(n int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, n)
	for i := range v {
		v[i] = w.Vec()
	}
	return v
}

// Zero returns a new vector register that holds zeros.
func (w Width) Zero() reg.VecVirtual {
	v := w.Vec()
	build.VXORPS(v, v, v)
	return v
}

// laneSize is the size in bytes of a lane of a Mask or of LaneNumbers.
const laneSize = 4

// LaneNumbers returns the memory operand of a constant vector of the 32-bit integers 0, 1, 2 and so on.
func LaneNumbers() operand.Mem { return laneNumbers() }

// laneNumbers emits the table on its first call. The table is long enough for either width.
var laneNumbers = sync.OnceValue(func() operand.Mem {
	numbers := make([]uint32, AVX512.Lanes(laneSize))
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return Constant("laneNumbers", numbers...)
})

// Constant adds a vector of 32-bit lanes to the file's read-only data, and returns its address.
func Constant(name string, lanes ...uint32) operand.Mem {
	at := build.GLOBL(name, attr.RODATA|attr.NOPTR)
	for i, lane := range lanes {
		build.DATA(laneSize*i, operand.U32(lane))
	}
	return at
}

// Splat returns a new vector with the low 32 bits of r in every lane.
func (w Width) Splat(r reg.GPVirtual) reg.VecVirtual {
	v := w.Vec()
	if w == AVX2 {
		splatThroughLane0(r, v)
	} else {
		build.VPBROADCASTD(r.As32(), v)
	}
	return v
}

// SplatConstant is like Splat, for a constant. It emits the same instructions at either width.
func (w Width) SplatConstant(bits uint32) reg.VecVirtual {
	r := build.GP32()
	v := w.Vec()
	build.MOVL(operand.U32(bits), r)
	splatThroughLane0(r, v)
	return v
}

// splatThroughLane0 emits code that moves the low 32 bits of r to lane 0 of v, and from there to every lane. This
// works at either width, whereas only AVX-512 can broadcast straight from a general register.
func splatThroughLane0(r reg.GPVirtual, v reg.VecVirtual) {
	build.VMOVD(r.As32(), v.AsX())
	build.VPBROADCASTD(v.AsX(), v)
}
