package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file has the ways in which the thesis's routines address the terms of A and B.

// An operand emits the code that steps through the terms of A or of B. A trip must load each of its terms once, in
// order, and then advance past them all.
type operand struct {
	// load loads the term that is ahead terms past the current one. The term lands in the preferred slot: the
	// leftmost bytes of a register, where the SPU keeps a scalar.
	load    func(ahead int) asm.Reg
	advance func(terms int)
}

// walkA returns the operand for A's terms, starting at the given one. The source decides how A is addressed. A table
// serves only the scalar loop, which starts at term 0.
func (d dotWriter) walkA(from int, indexed bool) operand {
	switch {
	case d.transposed:
		return d.walk(d.a, d.firstA, from, indexed)
	case d.usesTable():
		return d.throughTable()
	case d.without == indexMultiply:
		return d.byColumnSteps(from, indexed)
	}
	return d.acrossColumns(from)
}

// walk returns an operand that goes down a column, starting at base[first+from]. The operand keeps an index if
// indexed is set, and otherwise a pointer.
func (d dotWriter) walk(base, first asm.Reg, from int, indexed bool) operand {
	if !indexed {
		return d.pointer(base, first, from)
	}
	index := d.Add(first, from)
	return operand{
		load:    func(ahead int) asm.Reg { return d.element(base, d.plus(index, ahead)) },
		advance: func(terms int) { kit.Advance(d.Builder, terms, index) },
	}
}

// pointer returns an operand that moves a pointer down a column, starting at base[first+from].
func (d dotWriter) pointer(base, first asm.Reg, from int) operand {
	start := d.plus(first, from)
	p := d.A(base, d.bytes(start))
	return operand{
		load:    func(ahead int) asm.Reg { return d.LoadScalar(ahead*kit.Double, p) },
		advance: func(terms int) { kit.Advance(d.Builder, terms*kit.Double, p) },
	}
}

// acrossColumns returns an operand that goes along a row of A. It reads a[firstA + l*lda] for each l from the given
// term on, with a multiplication for every element.
func (d dotWriter) acrossColumns(from int) operand {
	l := d.Il(from)
	return operand{
		load: func(ahead int) asm.Reg {
			column := d.timesLda(d.plus(l, ahead))
			return d.element(d.a, d.A(column, d.firstA))
		},
		advance: func(terms int) { kit.Advance(d.Builder, terms, l) },
	}
}

// byColumnSteps is acrossColumns after strength reduction: in place of the multiplication, each load adds the
// length of a column to an index or a pointer. The loads come in order, so they need neither ahead nor advance.
func (d dotWriter) byColumnSteps(from int, indexed bool) operand {
	column := d.timesLda(d.Il(from))
	at := d.A(column, d.firstA) // the next term's index
	step := d.lda
	load := func() asm.Reg { return d.element(d.a, at) }
	if !indexed { // at becomes the term's address, and step a count of bytes
		at = d.A(d.a, d.bytes(at))
		step = d.bytes(step)
		load = func() asm.Reg { return d.LoadScalar(0, at) }
	}
	return operand{
		load: func(int) asm.Reg {
			term := load()
			d.To(at).A(at, step)
			return term
		},
		advance: func(int) {},
	}
}

// throughTable returns an operand that reads a[l][firstA] from l = 0 on, where a is the table of the addresses of
// A's columns.
func (d dotWriter) throughTable() operand {
	entry := d.Copy(d.a)
	offset := d.bytes(d.firstA)
	return operand{
		load: func(ahead int) asm.Reg {
			column := d.LoadScalar(ahead*addressBytes, entry)
			return d.atOffset(column, offset)
		},
		advance: func(terms int) { kit.Advance(d.Builder, terms*addressBytes, entry) },
	}
}

func (d dotWriter) timesLda(x asm.Reg) asm.Reg { return kit.Multiply(d.Builder, x, d.lda) }

// bytes converts a count of doubles to a count of bytes.
func (d dotWriter) bytes(elements asm.Reg) asm.Reg {
	const log2DoubleBytes = 3
	return d.Shli(elements, log2DoubleBytes)
}

// element loads base[index].
func (d dotWriter) element(base, index asm.Reg) asm.Reg { return d.atOffset(base, d.bytes(index)) }

// atOffset loads the double at base+offset into the preferred slot.
func (d dotWriter) atOffset(base, offset asm.Reg) asm.Reg {
	quad := d.Lqx(base, offset)
	address := d.A(base, offset)
	return d.Rotqby(quad, address)
}

// plus returns r+n. It emits no instruction if n is 0.
func (d dotWriter) plus(r asm.Reg, n int) asm.Reg {
	if n == 0 {
		return r
	}
	return d.Add(r, n)
}
