package ir

import "slices"

// An ssaBuilder converts variables to static single assignment (SSA) form. It searches backwards from each use of a
// variable for the definitions that reach it, as in Braun et al., "Simple and Efficient Construction of Static Single
// Assignment Form".
type ssaBuilder struct {
	*Func
	atEnd, atStart map[blockVariable]*Value // a variable's value at a block's end and start, where known
	incomplete     []blockVariable          // keys in atStart of the phis that still need arguments
}

type blockVariable struct {
	*Block
	*Variable
}

// BuildSSA removes every Get and Set. Each Get is replaced by the value that its variable holds at that point, with
// phis where paths meet. A variable that has not been set holds zero.
func (f *Func) BuildSSA() {
	f.Analyse()
	s := ssaBuilder{Func: f, atEnd: map[blockVariable]*Value{}, atStart: map[blockVariable]*Value{}}
	onlySet := map[*Variable]*Value{} // each variable's one Set, or nil if it has several
	var upward []*Value               // the Gets that no Set precedes in their own block
	for v := range f.Values {
		key := blockVariable{Block: v.Block, Variable: v.Variable}
		switch {
		case v.Op == Set:
			s.atEnd[key] = v.Args[0]
			if _, again := onlySet[v.Variable]; again {
				onlySet[v.Variable] = nil
			} else {
				onlySet[v.Variable] = v
			}
		case v.Op == Get && s.atEnd[key] != nil:
			v.ReplaceWith(s.atEnd[key])
		case v.Op == Get:
			upward = append(upward, v)
		}
	}
	for _, get := range upward {
		set := onlySet[get.Variable]
		if set != nil && set.Block != get.Block && set.Block.Dominates(get.Block) {
			get.ReplaceWith(set.Args[0])
		} else {
			get.ReplaceWith(s.onEntry(get.Block, get.Variable))
		}
	}
	s.completePhis()
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == Set })
	}
	f.RemoveTrivialPhis()
}

// onExit returns a variable's value at the end of a block.
func (s *ssaBuilder) onExit(b *Block, x *Variable) *Value {
	if v := s.atEnd[blockVariable{b, x}]; v != nil {
		return v
	}
	return s.onEntry(b, x)
}

// onEntry returns a variable's value at the start of a block. If the block has several predecessors, the value is a new
// phi, whose arguments completePhis adds later.
func (s *ssaBuilder) onEntry(b *Block, x *Variable) *Value {
	key := blockVariable{b, x}
	v := s.atStart[key]
	switch {
	case v != nil:
		return v
	case len(b.Preds) == 0:
		v = s.Const(0)
	case len(b.Preds) == 1:
		v = s.onExit(b.Preds[0], x)
	default:
		v = s.NewPhi(b, x.Wide)
		v.Range = x.Range
		s.incomplete = append(s.incomplete, key)
	}
	s.atStart[key] = v
	return v
}

// completePhis gives the incomplete phis their arguments. Looking up an argument may add more phis to the list.
func (s *ssaBuilder) completePhis() {
	for i := 0; i < len(s.incomplete); i++ {
		key := s.incomplete[i]
		phi := s.atStart[key]
		for _, p := range key.Preds {
			phi.Args = append(phi.Args, s.onExit(p, key.Variable))
		}
	}
}

// RemoveTrivialPhis replaces each phi that can have only one value.
func (f *Func) RemoveTrivialPhis() {
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis {
				if phi.replacement != nil {
					continue
				}
				if only := phi.onlyArgument(); only != nil {
					phi.ReplaceWith(only)
					changed = true
				}
			}
		}
	}
	f.Resolve()
}

// onlyArgument returns the value that all the arguments of the phi v equal, ignoring v itself. It returns nil if the
// arguments differ.
func (v *Value) onlyArgument() *Value {
	var only *Value
	for _, arg := range v.Args {
		arg = arg.Resolved()
		switch {
		case arg == v || arg == only:
		case only != nil:
			return nil
		default:
			only = arg
		}
	}
	return only
}

// Isolate takes blocks out of SSA form, so that the caller can copy them and move their edges freely. The phis of the
// blocks and of their successors become variables, and so does each value of the blocks that another block uses. The
// caller must call BuildSSA afterwards.
func (f *Func) Isolate(blocks []*Block) {
	chosen := map[*Block]bool{}
	for _, b := range blocks {
		chosen[b] = true
		f.demotePhis(b)
		for _, s := range b.Succs {
			f.demotePhis(s)
		}
	}
	variables := map[*Value]*Variable{}
	var defined []*Value // the keys of variables, in a deterministic order
	viaVariable := func(user *Block, arg **Value) {
		v := *arg
		if v.Block == user || !chosen[v.Block] {
			return
		}
		if variables[v] == nil {
			variables[v] = variableFor(v)
			defined = append(defined, v)
		}
		*arg = f.NewValue(Value{Op: Get, Variable: variables[v], Wide: v.Wide, Range: v.Range})
		user.Append(*arg)
	}
	for _, b := range f.Blocks {
		values := b.Values
		b.Values = nil
		for _, v := range values {
			for i := range v.Args {
				viaVariable(b, &v.Args[i])
			}
			b.Append(v)
		}
		for i := range b.Controls {
			viaVariable(b, &b.Controls[i])
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			for i, p := range b.Preds {
				viaVariable(p, &phi.Args[i])
			}
		}
	}
	for _, v := range defined {
		v.Block.Append(f.NewValue(Value{Op: Set, Variable: variables[v], Args: []*Value{v}}))
	}
}

// variableFor returns a new variable that can hold v. Its range includes zero, which every variable holds at first.
func variableFor(v *Value) *Variable { return &Variable{Wide: v.Wide, Range: v.Range.Join(Range{})} }

// demotePhis makes each of a block's phis a Get of a variable, which its predecessors set.
func (f *Func) demotePhis(b *Block) {
	for _, phi := range b.Phis {
		phi.Op = Get
		phi.Variable = variableFor(phi)
		for i, p := range b.Preds {
			p.Append(f.NewValue(Value{Op: Set, Variable: phi.Variable, Args: []*Value{phi.Args[i]}}))
		}
		phi.Args = nil
	}
	b.Values = append(b.Phis, b.Values...)
	b.Phis = nil
}

// CopyBlocks adds a copy of each of blocks to f, and returns a map from each original to its copy. An operand v that is
// not defined in blocks is replaced by outside(v). Edges that leave the set of blocks are copied, and edges that enter
// it are not. If there are edges of either kind, the caller must first call Isolate on the blocks.
func (f *Func) CopyBlocks(blocks []*Block, outside func(*Value) *Value) map[*Block]*Block {
	copies := map[*Block]*Block{}
	values := map[*Value]*Value{}
	copyAll := func(list []*Value, to *Block) []*Value {
		made := make([]*Value, len(list))
		for i, v := range list {
			made[i] = f.NewValue(*v)
			made[i].Block = to
			values[v] = made[i]
		}
		return made
	}
	for _, b := range blocks {
		c := f.NewBlock()
		c.Halts = b.Halts
		c.Expected = b.Expected
		c.Pos = b.Pos
		c.Phis = copyAll(b.Phis, c)
		c.Values = copyAll(b.Values, c)
		copies[b] = c
	}
	mapAll := func(list []*Value) []*Value {
		mapped := make([]*Value, len(list))
		for i, v := range list {
			mapped[i] = values[v]
			if mapped[i] == nil {
				mapped[i] = outside(v)
			}
		}
		return mapped
	}
	for _, b := range blocks {
		c := copies[b]
		c.Controls = mapAll(b.Controls)
		for _, v := range slices.Concat(c.Phis, c.Values) {
			v.Args = mapAll(v.Args)
		}
		for _, p := range b.Preds {
			if copies[p] != nil {
				c.Preds = append(c.Preds, copies[p])
			}
		}
		for _, s := range b.Succs {
			if copies[s] != nil {
				c.Succs = append(c.Succs, copies[s])
			} else {
				c.AddEdge(s)
			}
		}
	}
	return copies
}
