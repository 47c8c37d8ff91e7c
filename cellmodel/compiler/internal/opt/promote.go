package opt

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// A slot identifies a scalar or a quadword in a local object, by its offset in bytes.
type slot struct {
	object *ir.Object
	offset int
}

// quadword returns the slot of the aligned quadword that contains s.
func (s slot) quadword() slot {
	return slot{object: s.object, offset: round.AlignDown(s.offset, isa.Quadword)}
}

// plus returns the slot that lies the given number of bytes after s.
func (s slot) plus(bytes int) slot { return slot{object: s.object, offset: s.offset + bytes} }

// A promotion is the state of one run of Promote.
type promotion struct {
	promoted map[*ir.Object]bool // the objects that will live in registers
	scalars  map[slot]ir.Memory  // the slots that are accessed as scalars, and how
	vectors  map[slot]bool       // the quadwords that are accessed whole; a scalar in one is a vector element
	// variables has the variable that replaces each slot, until BuildSSA turns it into values. A 64-bit integer has a
	// variable for each of its words.
	variables map[slot]*ir.Variable
}

// Promote moves local objects from memory to registers (scalar replacement of aggregates). An object qualifies if it
// is small enough and is only loaded and stored, at constant offsets. Promote also sets Private in every local object
// to which no pointer is made.
func Promote(f *ir.Func) {
	const largest = isa.NumRegs * isa.Quadword // in bytes; a larger object would not fit in all the registers together
	p := promotion{
		promoted:  map[*ir.Object]bool{},
		scalars:   map[slot]ir.Memory{},
		vectors:   map[slot]bool{},
		variables: map[slot]*ir.Variable{},
	}
	all := usages{}
	all.add(f)
	for o, u := range all {
		if o.IsLocal() && !u.exposed {
			o.Private = true
			if !u.indexed && o.Size <= largest {
				p.promoted[o] = true
			}
		}
	}
	for v := range f.Values {
		s, ok := p.slotOf(v)
		if ok {
			p.note(s, v)
		}
	}
	if len(p.promoted) == 0 {
		return
	}
	for _, b := range f.Blocks {
		p.rewrite(f.At(b))
	}
	f.BuildSSA()
}

// rewrite rebuilds b's block, with uses of variables in place of the loads and stores of promoted objects.
func (p *promotion) rewrite(b *ir.Builder) {
	values := b.Block.Values
	b.Block.Values = nil
	for _, v := range values {
		b.Pos = v.Pos
		s, ok := p.slotOf(v)
		switch {
		case !ok:
			b.Block.Append(v)
		case v.Op == ir.Load:
			v.ReplaceWith(p.load(b, s, v.Memory))
		default:
			stored := v.Args[1].Resolved()
			p.store(b, s, v.Memory, stored)
		}
	}
}

// slotOf returns the slot that v accesses, and reports whether v is a load or a store of an object that is to be
// promoted.
func (p *promotion) slotOf(v *ir.Value) (slot, bool) {
	if !v.IsAccess() || v.Args[0].Op != ir.Address {
		return slot{}, false
	}
	address := v.Args[0]
	return slot{object: address.Object, offset: int(address.Int)}, p.promoted[address.Object]
}

// note records how the load or store v uses s. An access that is out of bounds or unaligned cancels the promotion of
// its object.
func (p *promotion) note(s slot, v *ir.Value) {
	size := v.Memory.Size
	inBounds := s.offset >= 0 && s.offset+size <= s.object.Size
	aligned := s.offset%size == 0
	switch {
	case !inBounds || !aligned:
		delete(p.promoted, s.object)
	case size < isa.Quadword:
		p.scalars[s] = v.Memory
	case !storesZero(v): // a store of zeros need not make a vector: it can clear each scalar
		p.vectors[s] = true
	}
}

// storesZero reports whether v is a store of the constant zero.
func storesZero(v *ir.Value) bool { return v.Op == ir.Store && v.Args[1].Is(0) }

// variable returns the variable that replaces s, and creates it on first use.
func (p *promotion) variable(s slot, m ir.Memory) *ir.Variable {
	if p.variables[s] == nil {
		p.variables[s] = &ir.Variable{Wide: m.Wide(), Range: m.Range()}
	}
	return p.variables[s]
}

// vector returns the variable that replaces the quadword that contains s.
func (p *promotion) vector(s slot) *ir.Variable {
	return p.variable(s.quadword(), ir.Memory{Size: isa.Quadword})
}

// words returns the two variables that replace the 64-bit integer at s.
func (p *promotion) words(s slot) (high, low *ir.Variable) {
	word := ir.Memory{Size: ir.Word}
	return p.variable(s, word), p.variable(s.plus(ir.Word), word)
}

// load adds the code that replaces a load from s, and returns the loaded value.
func (p *promotion) load(b *ir.Builder, s slot, m ir.Memory) *ir.Value {
	switch {
	case m.Size == isa.Quadword:
		return b.Get(p.vector(s))
	case p.vectors[s.quadword()]:
		return b.Extract(b.Get(p.vector(s)), s.offset%isa.Quadword, m)
	case m.Class == ir.Int64:
		high, low := p.words(s)
		return b.Join(b.Get(high), b.Get(low))
	}
	return b.Get(p.variable(s, m))
}

// store adds the code that replaces a store of x to s.
func (p *promotion) store(b *ir.Builder, s slot, m ir.Memory, x *ir.Value) {
	switch {
	case m.Size == isa.Quadword && p.vectors[s]:
		b.Set(p.vector(s), x)
	case m.Size == isa.Quadword:
		for offset := range isa.Quadword { // x is zero, and clears each scalar
			scalar := s.plus(offset)
			if access, ok := p.scalars[scalar]; ok {
				p.store(b, scalar, access, x)
			}
		}
	case p.vectors[s.quadword()]:
		vector := p.vector(s)
		updated := b.Insert(b.Get(vector), x, s.offset%isa.Quadword, m.Size)
		b.Set(vector, updated)
	case m.Class == ir.Int64:
		highVariable, lowVariable := p.words(s)
		high, low := b.Split(x)
		b.Set(highVariable, high)
		b.Set(lowVariable, low)
	default:
		b.Set(p.variable(s, m), x)
	}
}
