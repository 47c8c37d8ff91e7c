package opt

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A cell is a scalar in a local variable, or a quadword of one.
type cell struct {
	object *ir.Object
	offset int
}

func (c cell) quadword() cell { return cell{c.object, c.offset &^ (isa.Quadword - 1)} }

// A promotion knows how each cell of the variables that can live in registers is used.
type promotion struct {
	promoted map[*ir.Object]bool
	scalars  map[cell]ir.Memory
	vectors  map[cell]bool // the quadwords that are used whole, whose scalars are then their elements
	// variables hold the cells. An integer of 64 bits has one for each word.
	variables map[cell]*ir.Variable
}

// Promote keeps in registers each local variable that is only loaded and stored, at constant offsets. It also marks the
// other local variables to which no pointer is made.
func Promote(f *ir.Func) {
	const largest = 2048 // bytes
	p := promotion{
		promoted:  map[*ir.Object]bool{},
		scalars:   map[cell]ir.Memory{},
		vectors:   map[cell]bool{},
		variables: map[cell]*ir.Variable{},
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
		if c, ok := p.cellOf(v); ok {
			p.note(c, v)
		}
	}
	if len(p.promoted) == 0 {
		return
	}
	for _, b := range f.Blocks {
		values, builder := b.Values, f.At(b)
		b.Values = nil
		for _, v := range values {
			builder.Pos = v.Pos
			c, ok := p.cellOf(v)
			switch {
			case !ok:
				b.Append(v)
			case v.Op == ir.Load:
				v.ReplaceWith(p.load(builder, c, v.Memory))
			default:
				p.store(builder, c, v.Memory, v.Args[1].Resolved())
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
		slot := ir.PreferredOffset(l.Size)
		distance := b.WithConst(ir.Add, offset, start.Int+int32(l.Offset-slot))
		whole := b.Load(b.Address(l.Object, 0), ir.Memory{Size: isa.Quadword, Whole: true})
		return b.Extract(b.WideInst(isa.Rotqby, 0, whole, distance), slot, v.Memory)
	})
	f.RemoveDeadValues()
	Promote(f)
}

// cellOf returns the cell that a value loads or stores, if that is to be promoted.
func (p *promotion) cellOf(v *ir.Value) (cell, bool) {
	if (v.Op != ir.Load && v.Op != ir.Store) || v.Args[0].Op != ir.Address {
		return cell{}, false
	}
	return cell{v.Args[0].Object, int(v.Args[0].Int)}, p.promoted[v.Args[0].Object]
}

// note records how a load or a store uses a cell. One that is out of bounds or unaligned keeps its object in memory.
func (p *promotion) note(c cell, v *ir.Value) {
	size := v.Memory.Size
	switch {
	case c.offset < 0 || c.offset+size > c.object.Size || c.offset%size != 0:
		delete(p.promoted, c.object)
	case size < isa.Quadword:
		p.scalars[c] = v.Memory
	case v.Op == ir.Load || !v.Args[1].Is(0): // a store of zeros can set scalars instead
		p.vectors[c] = true
	}
}

func (p *promotion) variable(c cell, m ir.Memory) *ir.Variable {
	if p.variables[c] == nil {
		p.variables[c] = &ir.Variable{Wide: m.Size > 4, Range: m.Range()}
	}
	return p.variables[c]
}

func (p *promotion) vector(c cell) *ir.Variable {
	return p.variable(c.quadword(), ir.Memory{Size: isa.Quadword})
}

// words returns the variables of an integer of 64 bits.
func (p *promotion) words(c cell) (high, low *ir.Variable) {
	return p.variable(c, ir.Memory{Size: 4}), p.variable(cell{c.object, c.offset + 4}, ir.Memory{Size: 4})
}

func (p *promotion) load(b *ir.Builder, c cell, m ir.Memory) *ir.Value {
	switch {
	case m.Size == isa.Quadword:
		return b.Get(p.vector(c))
	case p.vectors[c.quadword()]:
		return b.Extract(b.Get(p.vector(c)), c.offset%isa.Quadword, m)
	case m.Class == ir.Int64:
		high, low := p.words(c)
		return b.Join(b.Get(high), b.Get(low))
	}
	return b.Get(p.variable(c, m))
}

func (p *promotion) store(b *ir.Builder, c cell, m ir.Memory, x *ir.Value) {
	switch {
	case m.Size == isa.Quadword && p.vectors[c]:
		b.Set(p.vector(c), x)
	case m.Size == isa.Quadword:
		for offset := range isa.Quadword {
			scalar := cell{c.object, c.offset + offset}
			if m, ok := p.scalars[scalar]; ok {
				p.store(b, scalar, m, x)
			}
		}
	case p.vectors[c.quadword()]:
		b.Set(p.vector(c), b.Insert(b.Get(p.vector(c)), x, c.offset%isa.Quadword, m.Size))
	case m.Class == ir.Int64:
		highVariable, lowVariable := p.words(c)
		high, low := b.Split(x)
		b.Set(highVariable, high)
		b.Set(lowVariable, low)
	default:
		b.Set(p.variable(c, m), x)
	}
}
