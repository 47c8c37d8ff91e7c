package opt

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// An invariant is what the prover assumes about a phi of a loop header.
type invariant struct {
	// The phi lies in the smallest range that contains both extent and the range of its initial value. Each end of
	// extent starts at the opposite limit of int32, where it adds nothing, and is widened when it proves too narrow.
	extent    ir.Range
	relations []relation // those that have not failed yet
}

// A relation says that phi <= other + slack if atMost is set, and otherwise that phi >= other + slack. The value other
// is defined outside the phi's loop.
type relation struct {
	other  *ir.Value
	slack  int64
	atMost bool
}

// farFromOverflow is half of the limit of int32, so a counter within it cannot overflow by any smaller step.
const farFromOverflow = 1 << 30

// These are the thresholds to which the ends of an invariant's extent are widened, in turn. Each keeps a fact that the
// next one loses. A counter within farFromOverflow can take a large step without overflow, and one below MaxInt32 a
// step of one. A counter that stays at 0 or above passes the lower half of a bounds check, and -1 is where one that
// counts down through 0 ends.
var (
	upperThresholds = []int64{farFromOverflow, math.MaxInt32 - 1, math.MaxInt32}
	lowerThresholds = []int64{0, -1, -farFromOverflow, math.MinInt32}
)

// guessInvariant returns the strongest invariant that is worth trying for phi. It guesses that a counter stays on one
// side of its initial value, and within the limit that the latch compares it with.
func guessInvariant(l *ir.Loop, phi *ir.Value) *invariant {
	guess := &invariant{extent: ir.Range{Min: math.MaxInt32, Max: math.MinInt32}}
	base, step := l.Next(phi).SplitConstant()
	isCounter := base == phi
	if isCounter {
		guess.relations = append(guess.relations, relation{other: l.Initial(phi), atMost: step < 0})
		if step > 0 { // a counter is sure to leave its initial range at this end, so widen it from the start
			guess.extent.Max = upperThresholds[0]
		} else {
			guess.extent.Min = lowerThresholds[0]
		}
	}
	guess.relations = append(guess.relations, guessLimits(l, phi)...)
	return guess
}

// guessLimits returns the relations that the latch's test suggests for phi. It finds one if the test compares phi's
// next value, give or take a constant, with a limit from outside the loop.
func guessLimits(l *ir.Loop, phi *ir.Value) []relation {
	if !l.Latch.EndsInBranch() {
		return nil
	}
	test := l.Latch.Controls[0]
	if test.Op != ir.Less && test.Op != ir.LessU {
		return nil
	}
	nextBase, step := l.Next(phi).SplitConstant()
	repeatsIfLess := l.Latch.Succs[0] == l.Header
	left, right := test.Args[0], test.Args[1]
	// Either operand may be the counter. An upper limit is one that the counter must not exceed if the loop is to
	// repeat.
	readings := []struct {
		counter, limit *ir.Value
		isUpper        bool
	}{
		{counter: right, limit: left, isUpper: !repeatsIfLess},
		{counter: left, limit: right, isUpper: repeatsIfLess},
	}
	var relations []relation
	for _, r := range readings {
		base, offset := r.counter.SplitConstant()
		if base != nextBase || l.Contains(r.limit.Block) {
			continue
		}
		// The latch tests base+offset, and the phi's next value is base+step. So the limit on that value is further on
		// by the difference.
		slack := int64(step - offset)
		if repeatsIfLess { // a strict comparison keeps the counter one short of its limit
			if r.isUpper {
				slack--
			} else {
				slack++
			}
		}
		relations = append(relations, relation{other: r.limit, slack: slack, atMost: r.isUpper})
	}
	return relations
}

// widen widens the extent, if need be, until the invariant allows next, and reports whether it had to. The ranges
// initial and next are those of the phi's value in the first trip and in the next trip.
func (assumed *invariant) widen(initial, next ir.Range) (widened bool) {
	next = next.Meet(ir.AnyWord)
	if next.Empty() {
		return false // the latch is never reached
	}
	allowed := initial.Join(assumed.extent)
	if next.Max > allowed.Max {
		i := slices.IndexFunc(upperThresholds, func(threshold int64) bool { return threshold >= next.Max })
		assumed.extent.Max = upperThresholds[i]
		widened = true
	}
	if next.Min < allowed.Min {
		i := slices.IndexFunc(lowerThresholds, func(threshold int64) bool { return threshold <= next.Min })
		assumed.extent.Min = lowerThresholds[i]
		widened = true
	}
	return widened
}

// dropRelations removes the relations that v, an argument of the phi, is not known to satisfy. It reports whether there
// were any.
func (assumed *invariant) dropRelations(k *facts, v *ir.Value) (dropped bool) {
	before := len(assumed.relations)
	fails := func(r relation) bool { return !k.satisfies(v, r) }
	assumed.relations = slices.DeleteFunc(assumed.relations, fails)
	return len(assumed.relations) < before
}

// satisfies reports whether v is known to satisfy r.
func (k *facts) satisfies(v *ir.Value, r relation) bool {
	if r.atMost {
		return k.atMost(v, r.other, r.slack)
	}
	return k.atMost(r.other, v, -r.slack)
}

// learnRelation records that v satisfies r.
func (k *facts) learnRelation(v *ir.Value, r relation) {
	if r.atMost {
		k.learnAtMost(v, r.other, r.slack)
	} else {
		k.learnAtMost(r.other, v, -r.slack)
	}
}
