package ir

import "slices"

// An ssaBuilder converts variables to static single assignment (SSA) form. It searches backwards from each use of a
// variable for the definitions that reach it, as in Braun et al., "Simple and Efficient Construction of Static Single
// Assignment Form".
type ssaBuilder struct {
	*Func
	atEnd, atStart map[blockVariable]*Value // a variable's value at a block's end and start, where known
	onlySet        map[*Variable]*Value     // each variable's one Set, or nil if it has several
	incomplete     []blockVariable          // keys in atStart of the phis that still need arguments
}

// A blockVariable names one variable in one block.
type blockVariable struct {
	*Block
	*Variable
}

// BuildSSA removes every Get and Set. Each Get is replaced by the value that its variable holds at that point, with
// phis where paths meet. A variable that has not been set holds zero.
func (f *Func) BuildSSA() {
	f.Analyse()
	s := ssaBuilder{
		Func:    f,
		atEnd:   map[blockVariable]*Value{},
		atStart: map[blockVariable]*Value{},
		onlySet: map[*Variable]*Value{},
	}
	upwardExposed := s.scanBlocks()
	for _, get := range upwardExposed {
		get.ReplaceWith(s.reachingValue(get))
	}
	s.completePhis()
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == Set })
	}
	f.RemoveTrivialPhis()
}

// scanBlocks records every Set, and replaces each Get that follows a Set of its variable in the same block. It returns
// the other Gets, which are called upward exposed.
func (s *ssaBuilder) scanBlocks() (upwardExposed []*Value) {
	for v := range s.Values {
		switch v.Op {
		case Set:
			s.recordSet(v)
		case Get:
			latest := s.atEnd[blockVariable{v.Block, v.Variable}] // from the Sets scanned so far
			if latest != nil {
				v.ReplaceWith(latest)
			} else {
				upwardExposed = append(upwardExposed, v)
			}
		}
	}
	return upwardExposed
}

// recordSet enters set in atEnd and onlySet. The Sets of a block must be recorded in order.
func (s *ssaBuilder) recordSet(set *Value) {
	s.atEnd[blockVariable{set.Block, set.Variable}] = set.Args[0]
	if _, again := s.onlySet[set.Variable]; again {
		s.onlySet[set.Variable] = nil
	} else {
		s.onlySet[set.Variable] = set
	}
}

// reachingValue returns the value that an upward-exposed Get reads.
func (s *ssaBuilder) reachingValue(get *Value) *Value {
	// If a variable's only Set dominates the Get, no search is needed.
	set := s.onlySet[get.Variable]
	if set != nil && set.Block != get.Block && set.Block.Dominates(get.Block) {
		return set.Args[0]
	}
	return s.valueAtStart(get.Block, get.Variable)
}

// valueAtEnd returns a variable's value at the end of a block.
func (s *ssaBuilder) valueAtEnd(b *Block, x *Variable) *Value {
	if v := s.atEnd[blockVariable{b, x}]; v != nil {
		return v
	}
	return s.valueAtStart(b, x)
}

// valueAtStart returns a variable's value at the start of a block. If the block has several predecessors, the value is
// a new phi, whose arguments completePhis adds later.
func (s *ssaBuilder) valueAtStart(b *Block, x *Variable) *Value {
	key := blockVariable{b, x}
	v := s.atStart[key]
	switch {
	case v != nil:
		return v
	case len(b.Preds) == 0: // the entry block, where no variable has been set
		v = s.Const(0)
	case len(b.Preds) == 1:
		v = s.valueAtEnd(b.Preds[0], x)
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
			phi.Args = append(phi.Args, s.valueAtEnd(p, key.Variable))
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
				only := phi.onlyArgument()
				if only != nil {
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
		if arg == v {
			continue
		}
		if only != nil && arg != only {
			return nil
		}
		only = arg
	}
	return only
}
