package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// Forward replaces each load by what an earlier load or store left at its location, through phis where paths meet.
// Where only some paths have the value it may load it on the others, which also takes invariant loads out of loops.
func Forward(f *ir.Func) {
	const budget = 300 // of each search, in accesses and blocks
	f.Loops()
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			if v.Op != ir.Load || v.Memory.Raw {
				continue
			}
			s := search{Func: f, load: v, location: v.Location(), budget: budget}
			found := s.before(b, i)
			if found != nil && found != v {
				s.commit()
				v.ReplaceWith(found)
			}
		}
	}
	f.RemoveTrivialPhis()
}

// A search goes back from a load to find its value. It changes nothing until commit.
type search struct {
	*ir.Func
	load     *ir.Value
	location ir.Location
	budget   int // of accesses and blocks to pass

	phis    []*ir.Value // one for each join that has been reached, in that order
	reloads []*ir.Value // copies of the load, for the paths that lack its value
}

// before returns what the location holds before a value of a block, or nil.
func (s *search) before(b *ir.Block, index int) *ir.Value {
	for _, v := range slices.Backward(b.Values[:index]) {
		if v == s.location.Base {
			return nil // further back, the address does not exist
		}
		if v.Op != ir.Load && !v.HasEffect() {
			continue
		}
		same := v.IsAccess() && !v.Memory.Raw && v.Location().Same(s.location)
		s.budget--
		switch {
		case same && v.Op == ir.Load:
			return v.Resolved()
		case same:
			return v.Args[1].Resolved()
		case s.budget < 0 || v.MayWrite(s.location):
			return nil
		}
	}
	s.budget--
	base := s.location.Base
	baseIsOwnPhi := base != nil && base.Op == ir.Phi && base.Block == b
	switch {
	case s.budget < 0 || len(b.Preds) == 0 || baseIsOwnPhi:
		return nil
	case len(b.Preds) == 1:
		return s.atEnd(b.Preds[0])
	}
	return s.atJoin(b)
}

func (s *search) atEnd(b *ir.Block) *ir.Value { return s.before(b, len(b.Values)) }

// atJoin returns a phi of what the location holds after each of a block's predecessors, or nil.
func (s *search) atJoin(b *ir.Block) *ir.Value {
	for _, phi := range s.phis {
		if phi.Block == b {
			return phi
		}
	}
	phi := s.NewValue(ir.Value{Op: ir.Phi, Wide: s.load.Wide, Range: s.load.Range, Pos: s.load.Pos})
	phi.Block = b
	phis := len(s.phis)
	reloads := len(s.reloads)
	s.phis = append(s.phis, phi)
	reloading := 0.0 // how often, per call
	for _, p := range b.Preds {
		arg := s.atEnd(p)
		if arg == nil && s.canReload(p, b) {
			arg = s.reload(p)
			reloading += p.Frequency
		}
		// To pay, reloading must be at most half as frequent as the load, and as the join.
		tooOften := reloading > min(s.load.Block.Frequency, b.Frequency)/2
		if arg == nil || tooOften {
			s.phis = s.phis[:phis]
			s.reloads = s.reloads[:reloads]
			return nil
		}
		phi.Args = append(phi.Args, arg)
	}
	return phi
}

// canReload reports whether the load may be repeated at the end of one of a join's predecessors.
func (s *search) canReload(pred, join *ir.Block) bool {
	base := s.location.Base
	if base != nil && base.Block != nil && !base.Block.Dominates(pred) {
		return false
	}
	return len(pred.Succs) == 1 && (join == s.load.Block || isSafe(s.location, pred))
}

func (s *search) reload(at *ir.Block) *ir.Value {
	v := s.NewValue(*s.load)
	v.Block = at
	s.reloads = append(s.reloads, v)
	return v
}

// commit adds the phis and the reloads to their blocks.
func (s *search) commit() {
	for _, phi := range s.phis {
		phi.Block.Phis = append(phi.Block.Phis, phi)
	}
	for _, v := range s.reloads {
		address := s.load.Args[0].Resolved()
		if s.location.Base != nil {
			address = s.At(v.Block).Op(ir.Index, s.location.Base, s.Int(s.location.Offset))
		}
		v.Args = []*ir.Value{address}
		v.Block.Append(v)
	}
}

// RemoveDeadStores drops each store that a later one of its block overwrites before anything can read it.
func RemoveDeadStores(f *ir.Func) {
	const remembered = 32 // locations
	for _, b := range f.Blocks {
		var overwritten []ir.Location
		for _, v := range slices.Backward(b.Values) {
			switch v.Op {
			case ir.Call, ir.System:
				overwritten = nil
			case ir.Load:
				overwritten = slices.DeleteFunc(overwritten, v.Location().MayOverlap)
			case ir.Store:
				if slices.ContainsFunc(overwritten, v.Location().Same) {
					v.ReplaceWith(f.Const(0)) // which drops it
				} else if len(overwritten) < remembered {
					overwritten = append(overwritten, v.Location())
				}
			}
		}
	}
	f.Resolve()
}
