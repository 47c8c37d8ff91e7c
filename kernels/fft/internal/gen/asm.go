package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// elemSize is the bytes in a float, or in an entry of a table.
const elemSize = 4

// An assembler is the [backend] for x86. It writes the loops and the addressing, and leaves each loop's body to an
// allocator. Its methods whole, leaf, merge and last each emit a routine, and return its name and the number of
// instructions in that body.
type assembler struct {
	width     avogen.Width
	constants constantPool // shared by all widths, whose routines go in one file
}

// start begins a routine, and returns its full name and its allocator. The routine is not NOSPLIT, because its spills
// can exceed what such a frame may hold.
func (asm assembler) start(name string, lanes int, signature string) (string, *allocator) {
	name = fmt.Sprintf("%sx%d%v", name, lanes, asm.width)
	build.TEXT(name, 0, "func"+signature)
	build.Pragma("noescape")
	return name, newAllocator(lanes, asm.width.Registers(), asm.constants)
}

// whole emits a complete transform, which has no loop.
func (asm assembler) whole(shape wholeShape, dir direction) (string, int) {
	name, alloc := asm.start(fmt.Sprint("whole", dir, shape.n), shape.lanes, wholeSignature)
	src, dst := avogen.Arg("src"), avogen.Arg("dst")
	cost := alloc.emit(wholeGraph(shape, dir), func(at address) operand.Mem {
		if at.space == output {
			return avogen.At(dst, elemSize*at.offset)
		}
		return avogen.At(src, elemSize*at.offset)
	})
	if shape.lanes > lanesPer128 {
		avogen.Return()
	} else {
		build.RET() // the registers' upper halves are still clear
	}
	return name, cost
}

// leaf emits a first pass: a loop over the groups of columns.
func (asm assembler) leaf(shape leafShape, dir direction) (string, int) {
	name, alloc := asm.start(shape.name(dir), shape.lanes, leafSignature)
	work, src := avogen.Arg("work"), avogen.Arg("src")
	table, groups := avogen.Arg("table"), avogen.Arg("groups")
	in := newLegs(build.GP64(), "stride")
	var factor operand.Mem // scale, in every lane
	if dir == inverse {
		factor = alloc.newSlot()
		build.Load(build.Param("scale"), reg.X0)
		build.VBROADCASTSS(reg.X0, alloc.vector(0))
		build.VMOVUPS(alloc.vector(0), factor)
	}

	build.Label("group")
	lookUp(table, src, in.bases[0])
	column := -1        // the column whose row was looked up last; none yet
	row := build.GP64() // that row's offset in work, in floats
	cost := alloc.emit(leafGraph(shape, dir), func(at address) operand.Mem {
		switch at.space {
		case scale:
			return factor
		case rows:
			if at.leg != column {
				column = at.leg
				row = build.GP64()
				// Entry 0 of the group's table is for src, and the columns' entries follow.
				entry := avogen.At(table, elemSize*(1+column))
				build.MOVL(entry, row.As32())
			}
			return avogen.At(work, elemSize*at.offset).Idx(row, elemSize)
		}
		return in.at(at)
	})
	advance(table, 1+shape.columns())
	repeat("group", groups)
	avogen.Return()
	return name, cost
}

// merge emits a middle pass, which combines radix transforms at a time into a larger one. The outer loop is over the
// larger transforms, and the inner one over the blocks of their [legs].
func (asm assembler) merge(lanes, radix int) (string, int) {
	name, alloc := asm.start(fmt.Sprint("merge", radix), lanes, mergeSignature)
	work, count := avogen.Arg("work"), avogen.Arg("count")
	in := newLegs(build.GP64(), "stride")
	size := build.GP64() // of a transform, in bytes
	build.IMUL3Q(operand.U8(radix), in.stride, size)

	build.Label("transform")
	twiddle, blocks := avogen.Arg("twiddles"), avogen.Arg("blocks")
	build.MOVQ(work, in.bases[0])
	build.Label("block")
	cost := alloc.emit(mergeGraph(lanes, radix), func(at address) operand.Mem {
		if at.space == twiddles {
			return avogen.At(twiddle, elemSize*at.offset)
		}
		return in.at(at)
	})
	advance(in.bases[0], blockFloats(lanes))
	advance(twiddle, (radix-1)*blockFloats(lanes))
	repeat("block", blocks)
	build.ADDQ(size, work)
	repeat("transform", count)
	avogen.Return()
	return name, cost
}

// last emits the final pass: a loop over the blocks of the final transform's legs.
func (asm assembler) last(lanes, radix int, dir direction) (string, int) {
	name, alloc := asm.start(fmt.Sprint("last", dir, radix), lanes, lastSignature)
	twiddle := avogen.Arg("twiddles")
	table, blocks := avogen.Arg("table"), avogen.Arg("blocks")
	in := newLegs(avogen.Arg("work"), "stride")
	out := newLegs(build.GP64(), "dstStride")

	build.Label("block")
	lookUp(table, avogen.Arg("dst"), out.bases[0])
	cost := alloc.emit(lastGraph(lanes, radix, dir), func(at address) operand.Mem {
		switch at.space {
		case twiddles:
			return avogen.At(twiddle, elemSize*at.offset)
		case output:
			return out.at(at)
		}
		return in.at(at)
	})
	advance(in.bases[0], blockFloats(lanes))
	advance(twiddle, (radix-1)*blockFloats(lanes))
	advance(table, 1)
	repeat("block", blocks)
	avogen.Return()
	return name, cost
}

// lookUp emits dst = &base[table[0]], where base points to floats and table to uint32s.
func lookUp(table, base reg.Register, dst reg.GPVirtual) {
	build.MOVL(avogen.At(table, 0), dst.As32())
	element := avogen.At(base, 0).Idx(dst, elemSize)
	build.LEAQ(element, dst)
}

// advance moves a pointer on by a number of floats or table entries.
func advance(pointer reg.Register, elems int) { build.ADDQ(operand.U32(elemSize*elems), pointer) }

// repeat ends a loop: it counts down, and goes back to the label until the counter is zero.
func repeat(label string, counter reg.Register) {
	build.DECQ(counter)
	build.JNZ(operand.LabelRef(label))
}

// legs addresses the legs of a butterfly, which are its equally spaced inputs or outputs, within one trip of a loop.
// Scaled indexing reaches five legs from each base register.
type legs struct {
	bases           []reg.GPVirtual // the addresses of legs 0, 5, 10 and so on, as far as they have been needed
	stride, stride3 reg.GPVirtual   // the distance between legs in bytes, and three times that
}

// newLegs returns the legs that start at base, and lie as many floats apart as the named parameter says. It emits the
// code that loads the stride. The caller may set base later, and moves it on after each trip.
func newLegs(base reg.GPVirtual, strideParam string) *legs {
	l := &legs{bases: []reg.GPVirtual{base}, stride: avogen.Arg(strideParam), stride3: build.GP64()}
	const elemShift = 2 // log₂ elemSize
	build.SHLQ(operand.U8(elemShift), l.stride)
	tripled := avogen.At(l.stride, 0).Idx(l.stride, 2)
	build.LEAQ(tripled, l.stride3)
	return l
}

// at returns an operand for a, and first emits any base register that it needs.
func (l *legs) at(a address) operand.Mem {
	const legsPerBase = 5
	base := a.leg / legsPerBase
	step := a.leg % legsPerBase
	for len(l.bases) <= base {
		// x86 cannot scale an index by 5, so add four strides and then one.
		previous := l.bases[len(l.bases)-1]
		fourLegsOn := avogen.At(previous, 0).Idx(l.stride, 4)
		next := build.GP64()
		build.LEAQ(fourLegsOn, next)
		build.ADDQ(l.stride, next)
		l.bases = append(l.bases, next)
	}
	m := avogen.At(l.bases[base], elemSize*a.offset)
	switch step {
	case 0:
		return m
	case 3: // x86 cannot scale an index by 3
		return m.Idx(l.stride3, 1)
	default:
		return m.Idx(l.stride, uint8(step))
	}
}

// A constantPool holds each constant once.
type constantPool map[pattern]operand.Mem

// at returns a constant's address, and emits it the first time.
func (p constantPool) at(k pattern) operand.Mem {
	if m, ok := p[k]; ok {
		return m
	}
	name := fmt.Sprint("constant", len(p))
	p[k] = build.GLOBL(name, attr.RODATA|attr.NOPTR)
	for i := 0; i < len(k); i += 2 { // two lanes at a time
		low := uint64(math.Float32bits(k[i]))
		high := uint64(math.Float32bits(k[i+1]))
		build.DATA(elemSize*i, operand.U64((high<<32)|low))
	}
	return p[k]
}
