package opt

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A slot identifies a scalar or a quadword in a local variable, by its offset in bytes.
type slot struct {
	object *ir.Object
	offset int
}

// quadword returns the slot of the aligned quadword that contains s.
func (s slot) quadword() slot { return slot{object: s.object, offset: s.offset &^ (isa.Quadword - 1)} }

// plus returns the slot that lies the given number of bytes after s.
func (s slot) plus(bytes int) slot { return slot{object: s.object, offset: s.offset + bytes} }

// A promotion is the state of one run of Promote.
type promotion struct {
	promoted map[*ir.Object]bool // the objects that will live in registers
	scalars  map[slot]ir.Memory  // the slots that are accessed as scalars, and how
	vectors  map[slot]bool       // the quadwords that are accessed whole; a scalar in one is a vector element
	// variables has the variable that replaces each slot. A 64-bit integer has a variable for each of its words.
	variables map[slot]*ir.Variable
}

// Promote moves local variables from memory to registers (scalar replacement of aggregates). A variable qualifies if it
// is only loaded and stored, at constant offsets. Promote also sets Private in every local variable to which no pointer
// is made.
func Promote(f *ir.Func) {
	const largest = 2048 // the size in bytes of the largest variable that is promoted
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

// PromoteIndexedVectors promotes local vectors that are read at a variable index. Each such read becomes a load of the
// whole vector and a rotation that brings the element to the preferred slot. The pass runs late, when no more indexes
// will turn out to be constants.
func PromoteIndexedVectors(f *ir.Func) {
	vectors := map[*ir.Object]bool{} // the private, one-quadword locals that are stored whole, other than to clear them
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
		indexesObject := l.Base != nil && l.Base.Op == ir.Index && l.Base.Args[0].Op == ir.Address
		if !indexesObject || !vectors[l.Object] {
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
	switch {
	case s.offset < 0 || s.offset+size > s.object.Size || s.offset%size != 0:
		delete(p.promoted, s.object)
	case size < isa.Quadword:
		p.scalars[s] = v.Memory
	case v.Op == ir.Load || !v.Args[1].Is(0): // a store of zeros need not make a vector: it can clear each scalar
		p.vectors[s] = true
	}
}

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
