package opt

import "github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"

// Inductions finds a loop's induction variables: the values that change by the same amount in each trip (iteration).
// Its Builder adds the code for their initial values and steps to the loop's preheader.
type Inductions struct {
	*ir.Builder
	loop *ir.Loop
	seen map[*ir.Value]*Induction // the results of Of; nil for no induction variable, or one not to be reduced
}

// An Induction describes a value that equals Initial in the first trip, and grows by Step in each later trip.
type Induction struct {
	Initial, Step *ir.Value
	multiplies    bool // true if computing the value from the loop's counters takes a multiplication or a shift
}

// isInvariant reports whether the value is known to be the same in every trip.
func (induction *Induction) isInvariant() bool { return induction.Step.Is(0) }

// NewInductions returns an Inductions for the loop l of f.
func NewInductions(f *ir.Func, l *ir.Loop) *Inductions {
	return &Inductions{Builder: f.At(l.Preheader), loop: l, seen: map[*ir.Value]*Induction{}}
}

// Of returns the Induction for the word v, or nil if v is not an induction variable. A loop-invariant value has a step
// of zero.
func (finder *Inductions) Of(v *ir.Value) *Induction {
	if !finder.loop.Contains(v.Block) {
		return &Induction{Initial: v, Step: finder.Const(0)}
	}
	found, ok := finder.seen[v]
	if !ok {
		found = finder.derive(v)
		finder.seen[v] = found
	}
	return found
}

// derive computes the Induction for v, a value inside the loop, from those of its arguments. It returns nil if there is
// none.
func (finder *Inductions) derive(v *ir.Value) *Induction {
	switch v.Op {
	case ir.Phi:
		return finder.basic(v)
	case ir.Add, ir.Sub, ir.Index, ir.Mul, ir.Shl: // handled below
	default:
		return nil
	}
	x, y := finder.Of(v.Args[0]), finder.Of(v.Args[1])
	if x == nil || y == nil {
		return nil
	}
	finder.Pos = v.Pos
	scales := v.Op == ir.Mul || v.Op == ir.Shl
	result := &Induction{multiplies: scales || x.multiplies || y.multiplies}
	switch {
	case v.Op == ir.Add || v.Op == ir.Index:
		result.Step = finder.Op(ir.Add, x.Step, y.Step)
	case v.Op == ir.Sub:
		result.Step = finder.Op(ir.Sub, x.Step, y.Step)
	case scales && y.isInvariant():
		result.Step = finder.Op(v.Op, x.Step, y.Initial)
	case v.Op == ir.Mul && x.isInvariant():
		result.Step = finder.Op(ir.Mul, x.Initial, y.Step)
	default:
		return nil
	}
	result.Initial = finder.Op(v.Op, x.Initial, y.Initial)
	return result
}

// basic returns the Induction for phi if it is a basic induction variable, that is, a phi of the header to which each
// trip adds an invariant. Otherwise it returns nil.
func (finder *Inductions) basic(phi *ir.Value) *Induction {
	l := finder.loop
	if phi.Block != l.Header {
		return nil
	}
	next := l.Next(phi)
	if next.Op != ir.Add && next.Op != ir.Index {
		return nil
	}
	base, step := next.Args[0], next.Args[1]
	if next.Op == ir.Add && step == phi { // a sum may have the phi second, but an Index has its pointer first
		base, step = step, base
	}
	if base != phi || l.Contains(step.Block) {
		return nil
	}
	return &Induction{Initial: l.Initial(phi), Step: step}
}

// ReduceStrength gives a phi of its own to each address or product that is an induction variable, so that the value
// costs one addition per trip. It leaves alone a loop that has a call.
func ReduceStrength(f *ir.Func) {
	// A reduced value costs an addition in every trip, even one that does not use it. So a block is left alone if it
	// runs in less than this share of the trips. The share is a choice; each side of an even branch exceeds it.
	const leastShare = 0.4
	for _, l := range f.Loops() {
		if l.Calls() {
			continue
		}
		finder := NewInductions(f, l)
		for _, b := range l.Blocks {
			if b.Loop != l || b.Frequency < leastShare*l.Header.Frequency {
				continue
			}
			for _, v := range b.Values {
				finder.reduce(v)
			}
		}
		f.Resolve()
	}
}

// reduce replaces v with a new phi of the loop's header, if v is an induction variable and the change saves work.
func (finder *Inductions) reduce(v *ir.Value) {
	isAddress := v.Op == ir.Index && v.Args[1].Op != ir.Const
	if !isAddress && v.Op != ir.Mul {
		return
	}
	induction := finder.Of(v)
	if induction == nil || induction.isInvariant() {
		return
	}
	// A fixed address plus an unscaled index gains nothing, because a load or a store can add the two itself.
	if !induction.multiplies && v.Args[0].Op == ir.Address {
		return
	}
	l := finder.loop
	add := ir.Add
	if isAddress {
		add = ir.Index
	}
	const wide = false // an induction variable is a word
	phi := finder.NewPhi(l.Header, wide)
	next := finder.NewValue(ir.Value{Op: add, Args: []*ir.Value{phi, induction.Step}, Range: ir.AnyWord, Pos: v.Pos})
	l.Latch.Append(next)
	phi.Args = make([]*ir.Value, len(l.Header.Preds))
	phi.Args[l.Header.PredIndex(l.Preheader)] = induction.Initial
	phi.Args[l.Header.PredIndex(l.Latch)] = next
	finder.seen[next] = nil // so that next is not reduced in its turn
	v.ReplaceWith(phi)
}
