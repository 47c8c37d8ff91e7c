package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// speculate moves the first computations of a branch's likelier side above the branch. The scheduler reorders only
// within a block, and can now run those computations in the cycles in which the branch waits for its condition.
func speculate(f *ir.Func) {
	f.Loops() // sets Block.Loop and the probabilities of branches
	for _, b := range slices.Backward(f.Blocks) {
		if len(b.Succs) != 2 {
			continue
		}
		// idle estimates the unused cycles before the branch, supposing that the block issues two values per cycle.
		idle := waitFor(b.Controls[0], b, 0) - len(b.Values)/2
		for _, s := range b.Succs {
			if len(s.Preds) == 1 && s.Loop == b.Loop && b.Probability(s) >= ir.EvenOdds {
				idle = moveUp(s, b, idle)
			}
		}
	}
}

// waitFor estimates the cycles from the start of b until v is ready, as the longest chain of latencies that leads to v.
// Callers pass a depth of zero.
func waitFor(v *ir.Value, b *ir.Block, depth int) int {
	const deepest = 5 // the longest chain of arguments to follow
	if v.Block != b || v.Op == ir.Phi || depth == deepest {
		return 0
	}
	longest := 0
	for _, arg := range v.Args {
		longest = max(longest, waitFor(arg, b, depth+1))
	}
	return longest + latency(v)
}

// latency estimates the cycles that v takes. An operation that is not yet an instruction counts as an addition.
func latency(v *ir.Value) int {
	if v.Op == ir.Machine {
		return isa.CellBE.Latency(v.Inst.Info().Class)
	}
	return isa.CellBE.FixedLatency
}

// moveUp moves up to room pure computations from the block from to the end of its predecessor to, and returns how much
// of room is left. A computation moves only if its arguments are ready before the predecessor's branch.
// Double-precision instructions stay, since they stall the pipeline.
func moveUp(from, to *ir.Block, room int) int {
	isLocal := func(v *ir.Value) bool { return v.Block == from }
	branchReady := waitFor(to.Controls[0], to, 0)
	isSlow := func(v *ir.Value) bool { return waitFor(v, to, 0) >= branchReady }
	canMove := func(v *ir.Value) bool {
		stalls := v.Op == ir.Machine && v.Inst.Info().Class == isa.Double
		return v.IsPure() && !stalls && !slices.ContainsFunc(v.Args, isLocal) && !slices.ContainsFunc(v.Args, isSlow)
	}
	stay := from.Values[:0]
	for _, v := range from.Values {
		if room > 0 && canMove(v) {
			to.Append(v)
			room--
		} else {
			stay = append(stay, v)
		}
	}
	from.Values = stay
	return room
}
