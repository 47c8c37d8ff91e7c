package avogen

import (
	"log"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Width is the size of a vector register in bytes.
type Width int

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

// Lanes is the number of elements of the given size in bytes that a vector holds.
func (w Width) Lanes(size int) int { return int(w) / size }

// Registers is the number of vector registers.
func (w Width) Registers() int { return int(w) / 2 }

// Func starts the routine nameAVX2 or nameAVX512, whose pointers do not escape.
// The doc, if any, continues a sentence that begins with the routine's name.
func (w Width) Func(name, signature string, doc ...string) {
	name += w.String()
	build.TEXT(name, attr.NOSPLIT, signature)
	build.Pragma("noescape")
	if len(doc) > 0 {
		build.Doc(append([]string{name + " " + doc[0]}, doc[1:]...)...)
	}
}

// Return ends a routine, leaving the vector unit clean for Go's SSE code.
func Return() {
	build.VZEROUPPER()
	build.RET()
}

// Arg loads a 64-bit integer or pointer parameter into a new register.
func Arg(name string) reg.GPVirtual {
	r := build.GP64()
	build.Load(build.Param(name), r)
	return r
}

// At addresses memory at a byte offset from base.
func At(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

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

// A Mask selects 32-bit lanes of a vector. It takes a mask register
// under AVX-512 and a vector register under AVX2.
type Mask struct {
	w   Width
	Reg reg.Register
}

var laneNumbers *operand.Mem

// LaneNumbers addresses a constant vector of the 32-bit integers 0, 1, 2 and so on.
func LaneNumbers() operand.Mem {
	if laneNumbers == nil {
		m := build.GLOBL("laneNumbers", attr.RODATA|attr.NOPTR)
		for i := range AVX512.Lanes(4) {
			build.DATA(4*i, operand.U32(i))
		}
		laneNumbers = &m
	}
	return *laneNumbers
}

// Splat returns a new vector with the low 32 bits of r in every lane.
func (w Width) Splat(r reg.GPVirtual) reg.VecVirtual {
	v := w.Vec()
	if w == AVX2 {
		build.VMOVD(r.As32(), v.AsX())
		build.VPBROADCASTD(v.AsX(), v)
	} else {
		build.VPBROADCASTD(r.As32(), v)
	}
	return v
}

// Less returns the mask of the lanes in which a < b, as signed 32-bit integers.
func (w Width) Less(a operand.Op, b reg.VecVirtual) Mask { return w.less(a, b, w.Vec()) }

// less may keep the mask in spare.
func (w Width) less(a operand.Op, b, spare reg.VecVirtual) Mask {
	m := Mask{w, spare}
	if w == AVX512 {
		m.Reg = build.K()
	}
	build.VPCMPGTD(a, b, m.Reg)
	return m
}

// Within returns the mask of the lanes in which v is from 0 to last.
func (w Width) Within(v, last reg.VecVirtual) Mask {
	clamped := w.Vec()
	build.VPMINUD(last, v, clamped)
	m := Mask{w, clamped}
	if w == AVX512 {
		m.Reg = build.K()
	}
	build.VPCMPEQD(v, clamped, m.Reg)
	return m
}

// FirstLanes returns the mask of the first n 32-bit lanes: none when n <= 0,
// and all when the vector has no more. n must fit in 32 bits, and is preserved.
func (w Width) FirstLanes(n reg.GPVirtual) Mask {
	v := w.Splat(n)
	return w.less(LaneNumbers(), v, v)
}

// Load reads the selected lanes into dst and zeroes the rest. The other lanes'
// memory is not touched, and need not exist.
func (m Mask) Load(src operand.Mem, dst reg.VecVirtual) {
	if m.w == AVX2 {
		build.VMASKMOVPS(src, m.Reg, dst)
	} else {
		build.VMOVUPS_Z(src, m.Reg, dst)
	}
}

// Store writes the selected lanes of src.
func (m Mask) Store(src reg.VecVirtual, dst operand.Mem) {
	if m.w == AVX2 {
		build.VMASKMOVPS(src, m.Reg, dst)
	} else {
		build.VMOVUPS(src, m.Reg, dst)
	}
}

// Permute sets the selected lanes of dst to the lanes of src that index names, and zeroes the rest.
func (m Mask) Permute(src, index, dst reg.VecVirtual) {
	if m.w == AVX2 {
		build.VPERMPS(src, index, dst)
		build.VANDPS(m.Reg, dst, dst)
	} else {
		build.VPERMPS_Z(src, index, m.Reg, dst)
	}
}

// Fields gives the addresses of the fields of the struct that a pointer
// parameter points to. A slice's address is that of its data pointer, and
// "outer.inner" names a field of a field.
func Fields(param string) func(path string) operand.Mem {
	s := build.Dereference(build.Param(param))
	return func(path string) operand.Mem {
		c := s
		for name := range strings.SplitSeq(path, ".") {
			c = c.Field(name)
		}
		b, err := c.Resolve()
		if err != nil {
			b, err = c.Base().Resolve()
			if err != nil {
				log.Fatalf("field %s: %v", path, err)
			}
		}
		return b.Addr
	}
}

// Get copies a 64-bit operand into a new register.
func Get(src operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(src, r)
	return r
}

// CountDown emits a loop that runs body while n >= step, taking step from n
// each time. Its labels begin with name.
func CountDown(name string, n operand.Op, step int, body func()) {
	build.CMPQ(n, operand.U32(step))
	build.JL(operand.LabelRef(name + "_end"))
	build.Label(name)
	body()
	build.SUBQ(operand.U32(step), n)
	build.CMPQ(n, operand.U32(step))
	build.JGE(operand.LabelRef(name))
	build.Label(name + "_end")
}
