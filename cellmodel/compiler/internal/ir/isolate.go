package ir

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
	f.demoteValues(chosen)
}

// demoteValues passes through a variable each value of a chosen block that another block uses. The value's own block
// ends with a Set, and each use in another block gets a Get.
func (f *Func) demoteValues(chosen map[*Block]bool) {
	variables := map[*Value]*Variable{}
	var defined []*Value // the keys of variables, in a deterministic order
	// viaVariable replaces *arg, if need be, by a Get that it appends to the block user.
	viaVariable := func(user *Block, arg **Value) {
		v := *arg
		if v.Block == user || !chosen[v.Block] {
			return
		}
		if variables[v] == nil {
			variables[v] = variableFor(v)
			defined = append(defined, v)
		}
		get := f.NewValue(Value{Op: Get, Variable: variables[v], Wide: v.Wide, Range: v.Range})
		user.Append(get)
		*arg = get
	}
	for _, b := range f.Blocks {
		values := b.Values
		b.Values = nil // rebuilt, so that each Get comes just before its use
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
				viaVariable(p, &phi.Args[i]) // a phi's argument is used at the end of the predecessor
			}
		}
	}
	for _, v := range defined {
		f.At(v.Block).Set(variables[v], v)
	}
}

// variableFor returns a new variable that can hold v. Its range includes zero, which every variable holds at first.
func variableFor(v *Value) *Variable {
	zero := Range{Min: 0, Max: 0}
	return &Variable{Wide: v.Wide, Range: v.Range.Join(zero)}
}

// demotePhis makes each of a block's phis a Get of a variable, which its predecessors set.
func (f *Func) demotePhis(b *Block) {
	for _, phi := range b.Phis {
		phi.Op = Get
		phi.Variable = variableFor(phi)
		for i, p := range b.Preds {
			f.At(p).Set(phi.Variable, phi.Args[i])
		}
		phi.Args = nil
	}
	b.Values = append(b.Phis, b.Values...)
	b.Phis = nil
}
