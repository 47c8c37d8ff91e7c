package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// Forward eliminates redundant loads. It replaces each load with the value that an earlier load read, or an earlier
// store wrote, at the same location, and adds phis where paths meet. If only some paths have the value, it may add
// loads on the other paths; that also moves invariant loads out of loops.
func Forward(f *ir.Func) {
	// The most accesses, effects and blocks that the search for one load may visit. It is a choice, which keeps the
	// pass from taking quadratic time in a long function. A load whose value lies further back stays.
	const budget = 300
	f.Loops() // for the blocks' dominators and frequencies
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

// A search walks the control-flow graph backwards from a load, to find the value that the load will read. It does not
// change the function's blocks until commit is called.
type search struct {
	*ir.Func
	load     *ir.Value
	location ir.Location
	budget   int // how many more accesses, effects and blocks the search may visit

	phis    []*ir.Value // a new phi for each join (a block with several predecessors) reached so far
	reloads []*ir.Value // copies of the load, for the paths that lack its value
}

// before returns the value that the location holds just before b.Values[index], or nil if that is unknown.
func (s *search) before(b *ir.Block, index int) *ir.Value {
	for _, v := range slices.Backward(b.Values[:index]) {
		if v == s.location.Base {
			return nil // the address is computed here, so no earlier access can use it
		}
		if v.Op != ir.Load && !v.HasEffect() {
			continue
		}
		hasExactAddress := v.IsAccess() && !v.Memory.Raw // a raw access rounds its address down
		same := hasExactAddress && v.Location().Same(s.location)
		s.budget--
		switch {
		case same && v.Op == ir.Load:
			return v.Resolved()
		case same: // a store, whose second argument is the value stored
			return v.Args[1].Resolved()
		case s.budget < 0 || v.MayWrite(s.location):
			return nil
		}
	}
	return s.atStart(b)
}

// atStart returns the value that the location holds at the start of b, or nil if that is unknown.
func (s *search) atStart(b *ir.Block) *ir.Value {
	s.budget--
	isEntry := len(b.Preds) == 0
	base := s.location.Base
	baseIsOwnPhi := base != nil && base.Op == ir.Phi && base.Block == b // so the address differs before b
	switch {
	case s.budget < 0 || isEntry || baseIsOwnPhi:
		return nil
	case len(b.Preds) == 1:
		return s.atEnd(b.Preds[0])
	}
	return s.atJoin(b)
}

// atEnd returns the value that the location holds at the end of b, or nil if that is unknown.
func (s *search) atEnd(b *ir.Block) *ir.Value { return s.before(b, len(b.Values)) }

// atJoin returns a phi of the values that the location holds at the end of each of b's predecessors. It returns nil if
// some predecessor lacks the value and a reload there is impossible or too costly.
func (s *search) atJoin(b *ir.Block) *ir.Value {
	for _, phi := range s.phis {
		if phi.Block == b {
			return phi
		}
	}
	phi := s.NewValue(ir.Value{Op: ir.Phi, Wide: s.load.Wide, Range: s.load.Range, Pos: s.load.Pos})
	phi.Block = b
	phisBefore := len(s.phis)
	reloadsBefore := len(s.reloads)
	s.phis = append(s.phis, phi)
	// The reloads may run at most half as often as the load, and as the join. The half is a choice: a margin, since the
	// frequencies are only estimates.
	mostReloading := min(s.load.Block.Frequency, b.Frequency) / 2
	reloading := 0.0 // the estimated number of reloads that run in one call of the function
	for _, p := range b.Preds {
		arg := s.atEnd(p)
		if arg == nil && s.canReload(p, b) {
			arg = s.reload(p)
			reloading += p.Frequency
		}
		if arg == nil || reloading > mostReloading {
			s.phis = s.phis[:phisBefore]
			s.reloads = s.reloads[:reloadsBefore]
			return nil
		}
		phi.Args = append(phi.Args, arg)
	}
	return phi
}

// canReload reports whether a copy of the load may be put at the end of pred, a predecessor of join. The address must
// be available there, pred must lead only to join, and the copy must either be harmless or always be followed by the
// original load.
func (s *search) canReload(pred, join *ir.Block) bool {
	base := s.location.Base
	isConstant := base == nil || base.Block == nil
	available := isConstant || base.Block.Dominates(pred)
	if !available || pred.EndsInBranch() {
		return false
	}
	return join == s.load.Block || isSafe(s.location, pred)
}

// reload returns a copy of the load, which commit will append to the given block.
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
		if s.location.Base != nil { // only the base is sure to be available in v's block, so add the offset again
			offset := s.Int(s.location.Offset)
			address = s.At(v.Block).Op(ir.Index, s.location.Base, offset)
		}
		v.Args = []*ir.Value{address}
		v.Block.Append(v)
	}
}
