package ir

// Rewrite rebuilds every block, visiting a block after those that dominate it. Phis stay as they are, apart from their
// ranges. Each other value is taken out of its block and passed to replace, which may build other values and return the
// one to use instead. If replace is nil or returns nil, the original value is added again, and so goes through folding
// and common subexpression elimination.
func (f *Func) Rewrite(replace func(*Builder, *Value) *Value) {
	f.Analyse()
	f.known.reset(f.Size())
	b := &Builder{Func: f, known: &f.known}
	b.rewrite(f.Blocks[0], replace)
	f.Resolve()
}

// rewrite does the work of Rewrite for block, and then for the blocks that it dominates.
func (b *Builder) rewrite(block *Block, replace func(*Builder, *Value) *Value) {
	for _, phi := range block.Phis {
		resolveAll(phi.Args)
		phi.Range = phi.Bounds(staticRange)
	}
	values := block.Values
	block.Values = make([]*Value, 0, len(values))
	b.Block = block
	for _, v := range values {
		resolveAll(v.Args)
		b.Pos = v.Pos
		var replacement *Value
		if replace != nil {
			replacement = replace(b, v)
		}
		if replacement == nil {
			replacement = b.Add(v)
		}
		v.ReplaceWith(replacement)
	}
	for _, d := range block.Dominated {
		b.rewrite(d, replace)
	}
}
