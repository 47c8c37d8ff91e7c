package opt

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A slot is a scalar in a local variable, or a quadword of one.
type slot struct {
	object *ir.Object
	offset int
}

// quadword returns the slot of the quadword that holds this one.
func (s slot) quadword() slot { return slot{object: s.object, offset: s.offset &^ (isa.Quadword - 1)} }

// plus returns the slot that is some bytes further on.
func (s slot) plus(bytes int) slot { return slot{object: s.object, offset: s.offset + bytes} }

// A promotion knows how each slot of the variables that can live in registers is used.
type promotion struct {
	promoted map[*ir.Object]bool
	scalars  map[slot]ir.Memory
	vectors  map[slot]bool // the quadwords that are used whole, whose scalars are then their elements
	// variables hold the slots. An integer of 64 bits has one for each word.
	variables map[slot]*ir.Variable
}

// Promote keeps in registers each local variable that is only loaded and stored, at constant offsets. It also marks the
// other local variables to which no pointer is made.
func Promote(f *ir.Func) {
	const largest = 2048 // bytes
	p := promotion{
		promoted:  map[*ir.Object]bool{},
		scalars:   map[slot]ir.Memory{},
		vectors:   map[slot]bool{},
		variables: map[slot]*ir.Variable{},
	}
	all := usages{}
	all.add(f)
	for o, u := range all {
		if o.Symbol == nil && !u.exposed {
			o.Private = true
			if !u.indexed && o.Size <= largest {
				p.promoted[o] = true
			}
		}
	}
	for v := range f.Values {
		if s, ok := p.slotOf(v); ok {
			p.note(s, v)
		}
	}
	if len(p.promoted) == 0 {
		return
	}
	for _, b := range f.Blocks {
		builder := f.At(b)
		values := b.Values
		b.Values = nil
		for _, v := range values {
			builder.Pos = v.Pos
			s, ok := p.slotOf(v)
			switch {
			case !ok:
				b.Append(v)
			case v.Op == ir.Load:
				v.ReplaceWith(p.load(builder, s, v.Memory))
			default:
				p.store(builder, s, v.Memory, v.Args[1].Resolved())
			}
		}
	}
	f.BuildSSA()
}

// PromoteIndexedVectors keeps in a register each local vector that is read at an index that is not a constant, which
// becomes a rotation. It is for when no more indexes will turn out to be constants.
func PromoteIndexedVectors(f *ir.Func) {
	vectors := map[*ir.Object]bool{}
	for v := range f.Values {
		if v.Op != ir.Store || v.Memory.Size != isa.Quadword || v.Args[1].Is(0) {
			continue
		}
		o := v.Args[0].Root()
		if o != nil && o.Symbol == nil && o.Private && o.Size == isa.Quadword {
			vectors[o] = true
		}
	}
	if len(vectors) == 0 {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.Load || v.Memory.Size == isa.Quadword {
			return nil
		}
		l := v.Location()
		if l.Base == nil || l.Base.Op != ir.Index || l.Base.Args[0].Op != ir.Address || !vectors[l.Object] {
			return nil
		}
		start, offset := l.Base.Args[0], l.Base.Args[1]
		preferred := ir.PreferredOffset(l.Size)
		distance := b.WithConst(ir.Add, offset, start.Int+int32(l.Offset-preferred))
		whole := b.Load(b.Address(l.Object, 0), ir.Memory{Size: isa.Quadword, Whole: true})
		rotated := b.WideInst(isa.Rotqby, 0, whole, distance)
		return b.Extract(rotated, preferred, v.Memory)
	})
	f.RemoveDeadValues()
	Promote(f)
}

// slotOf returns the slot that a value loads or stores, if that is to be promoted.
func (p *promotion) slotOf(v *ir.Value) (slot, bool) {
	if !v.IsAccess() || v.Args[0].Op != ir.Address {
		return slot{}, false
	}
	address := v.Args[0]
	return slot{object: address.Object, offset: int(address.Int)}, p.promoted[address.Object]
}

// note records how a load or a store uses a slot. One that is out of bounds or unaligned keeps its object in memory.
func (p *promotion) note(s slot, v *ir.Value) {
	size := v.Memory.Size
	switch {
	case s.offset < 0 || s.offset+size > s.object.Size || s.offset%size != 0:
		delete(p.promoted, s.object)
	case size < isa.Quadword:
		p.scalars[s] = v.Memory
	case v.Op == ir.Load || !v.Args[1].Is(0): // a store of zeros can set scalars instead
		p.vectors[s] = true
	}
}

func (p *promotion) variable(s slot, m ir.Memory) *ir.Variable {
	if p.variables[s] == nil {
		p.variables[s] = &ir.Variable{Wide: m.Wide(), Range: m.Range()}
	}
	return p.variables[s]
}

func (p *promotion) vector(s slot) *ir.Variable {
	return p.variable(s.quadword(), ir.Memory{Size: isa.Quadword})
}

// words returns the variables of an integer of 64 bits.
func (p *promotion) words(s slot) (high, low *ir.Variable) {
	word := ir.Memory{Size: ir.Word}
	return p.variable(s, word), p.variable(s.plus(ir.Word), word)
}

// load returns what a slot's variables hold, in place of a load.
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

// store sets a slot's variables, in place of a store.
func (p *promotion) store(b *ir.Builder, s slot, m ir.Memory, x *ir.Value) {
	switch {
	case m.Size == isa.Quadword && p.vectors[s]:
		b.Set(p.vector(s), x)
	case m.Size == isa.Quadword:
		for offset := range isa.Quadword { // x is zero, and clears each scalar
			scalar := s.plus(offset)
			if m, ok := p.scalars[scalar]; ok {
				p.store(b, scalar, m, x)
			}
		}
	case p.vectors[s.quadword()]:
		vector := p.vector(s)
		b.Set(vector, b.Insert(b.Get(vector), x, s.offset%isa.Quadword, m.Size))
	case m.Class == ir.Int64:
		highVariable, lowVariable := p.words(s)
		high, low := b.Split(x)
		b.Set(highVariable, high)
		b.Set(lowVariable, low)
	default:
		b.Set(p.variable(s, m), x)
	}
}
