package main

import (
	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// drainType must match dwt's drain, which the compiler checks.
const drainType = "struct{ to, from [2]*byte; next *byte; n int; cached bool }"

// lag is how many samples a drain keeps behind its routine. It covers the
// drain's offset, and lets the stores reach the cache before they are read askew.
const lag = 128

// A drain is the copying that a routine does on the side, given by its parameter d.
type drain struct {
	w        avogen.Width
	to, from [2]reg.Register
	next, n  reg.Register
	i        reg.GPVirtual
	cached   reg.Register
}

func newDrain(w avogen.Width) drain {
	p := build.Param("d")
	d := drain{w: w, i: avogen.Get(operand.I32(-lag))}
	for j := range d.to {
		d.to[j] = build.Load(p.Field("to").Index(j), build.GP64())
		d.from[j] = build.Load(p.Field("from").Index(j), build.GP64())
	}
	d.next, d.n = build.Load(p.Field("next"), build.GP64()), build.Load(p.Field("n"), build.GP64())
	d.cached = build.Load(p.Field("cached"), build.GP8())
	return d
}

// step copies a vector of each array, if one is due.
func (d drain) step(name string) {
	at := func(array reg.Register) operand.Mem { return operand.Mem{Base: array, Index: d.i, Scale: 4} }
	build.CMPQ(d.i, d.n)
	build.JCC(operand.LabelRef(name + "_done")) // unsigned, so also while i is negative
	build.PREFETCHT1(at(d.next))
	build.VMOVNTPS(load(d.w, at(d.from[1])), at(d.to[1]))
	v := load(d.w, at(d.from[0]))
	build.TESTB(d.cached, d.cached)
	build.JZ(operand.LabelRef(name + "_bypass"))
	build.VMOVUPS(v, at(d.to[0]))
	build.JMP(operand.LabelRef(name + "_done"))
	build.Label(name + "_bypass")
	build.VMOVNTPS(v, at(d.to[0]))
	build.Label(name + "_done")
	build.ADDQ(operand.Imm(uint64(d.w.Lanes(4))), d.i)
}

// finish copies what is left when the routine's loop has ended.
func (d drain) finish() {
	build.TESTQ(d.n, d.n)
	build.JZ(operand.LabelRef("drained"))
	build.Label("drain")
	d.step("rest")
	build.CMPQ(d.i, d.n)
	build.JLT(operand.LabelRef("drain"))
	build.Label("drained")
}
