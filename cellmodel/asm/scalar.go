package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// LoadScalar loads the word or doubleword at p+offset into the preferred slot: the leftmost bytes of a register, where
// the SPU keeps a scalar. The SPU loads only aligned quadwords (16 bytes), so this takes a load and a rotation, as in
// compiled code that does not know the address's alignment. The scalar must lie within one quadword.
func (b *Builder) LoadScalar(offset int, p Reg) Reg {
	fresh := b.To(noReg) // writes new registers, so that only the rotation writes a destination set by To
	if offset%isa.Quadword != 0 || !fitsDisplacement(offset) {
		p = fresh.Add(p, offset)
		offset = 0
	}
	quad := fresh.Lqd(offset, p)
	return b.Rotqby(quad, p) // rotates left by p%16 bytes, which an offset of whole quadwords does not change
}

// StoreScalar stores the scalar in the preferred slot of value at address p. The size is 1, 2, 4 or 8 bytes, and p
// must be a multiple of it.
//
// The SPU stores only whole quadwords, so this is a read-modify-write of the quadword around p. Two scalars may share a
// quadword, so these stores keep their order, even across the trips of a Pipeline. Under Restrict, stores with
// different base registers keep their order only if they come from the same call in the Go source.
func (b *Builder) StoreScalar(value Reg, size int, p Reg) {
	control, ok := isa.InsertionControls[size]
	if !ok {
		b.fail(here(), "a scalar has 1, 2, 4 or 8 bytes, not %d", size)
		return
	}
	old := b.emit(inst{op: isa.Lqd, ra: p, scalarStore: true})
	pattern := b.emit(inst{op: control, ra: p})
	merged := b.Shufb(value, old, pattern)
	b.emit(inst{op: isa.Stqd, rt: merged, ra: p, scalarStore: true})
}
