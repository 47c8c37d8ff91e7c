package ir

import "slices"

// CopyBlocks adds a copy of each of blocks to f, and returns a map from each original to its copy. An operand v that is
// not defined in blocks is replaced by outside(v). Edges that leave the set of blocks are copied, and edges that enter
// it are not. If there are edges of either kind, the caller must first call Isolate on the blocks.
func (f *Func) CopyBlocks(blocks []*Block, outside func(*Value) *Value) map[*Block]*Block {
	copies := map[*Block]*Block{}
	valueCopies := map[*Value]*Value{}
	copyValues := func(list []*Value, to *Block) []*Value {
		made := make([]*Value, len(list))
		for i, v := range list {
			made[i] = f.NewValue(*v)
			made[i].Block = to
			valueCopies[v] = made[i]
		}
		return made
	}
	for _, b := range blocks {
		c := f.NewBlock()
		c.Halts = b.Halts
		c.Expected = b.Expected
		c.Pos = b.Pos
		c.Phis = copyValues(b.Phis, c)
		c.Values = copyValues(b.Values, c)
		copies[b] = c
	}
	mapOperands := func(list []*Value) []*Value {
		mapped := make([]*Value, len(list))
		for i, v := range list {
			mapped[i] = valueCopies[v]
			if mapped[i] == nil {
				mapped[i] = outside(v)
			}
		}
		return mapped
	}
	for _, b := range blocks {
		c := copies[b]
		c.Controls = mapOperands(b.Controls)
		for _, v := range slices.Concat(c.Phis, c.Values) {
			v.Args = mapOperands(v.Args)
		}
		copyEdges(b, copies)
	}
	return copies
}

// copyEdges gives the copy of b an edge from each copied predecessor of b, and to each successor of b or to its copy.
// The edges keep their order, on which phis and branches depend.
func copyEdges(b *Block, copies map[*Block]*Block) {
	c := copies[b]
	for _, p := range b.Preds {
		if copies[p] != nil {
			c.Preds = append(c.Preds, copies[p])
		}
	}
	for _, s := range b.Succs {
		if copies[s] != nil {
			c.Succs = append(c.Succs, copies[s]) // the call for s records the other end
		} else {
			c.AddEdge(s)
		}
	}
}
