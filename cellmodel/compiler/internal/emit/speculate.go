package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// speculate moves the first computations of a branch's likelier side, or of both sides if the odds are even, above the
// branch. The scheduler reorders only within a block, and can now run those computations in the cycles in which the
// branch waits for its condition.
func speculate(f *ir.Func) {
	const issueWidth = 2 // the most instructions that the SPU starts in a cycle
	f.Loops()            // sets Block.Loop and the probabilities of branches
	for _, b := range slices.Backward(f.Blocks) {
		if !b.EndsInBranch() {
			continue
		}
		condition := b.Controls[0]
		busy := len(b.Values) / issueWidth
		idle := readyAt(condition, b) - busy // estimated cycles
		room := idle                         // values to move; one for each idle cycle is a cautious choice
		for _, s := range b.Succs {
			onlyAfterB := len(s.Preds) == 1
			if onlyAfterB && s.Loop == b.Loop && b.Probability(s) >= ir.EvenOdds {
				room = moveUp(s, b, room)
			}
		}
	}
}

// readyAt estimates the cycles from the start of b until v is ready.
func readyAt(v *ir.Value, b *ir.Block) int {
	// The limit is a choice. Following longer chains gives a better estimate, but its cost can grow exponentially.
	const longestChain = 5 // values
	return chainLatency(v, b, longestChain)
}

// chainLatency returns the greatest sum of latencies along a chain of at most length values of b that ends in v. Each
// value of a chain is an argument of the next.
func chainLatency(v *ir.Value, b *ir.Block, length int) int {
	if v.Block != b || v.Op == ir.Phi || length == 0 {
		return 0
	}
	longest := 0
	for _, arg := range v.Args {
		longest = max(longest, chainLatency(arg, b, length-1))
	}
	return longest + latency(v)
}

// latency estimates the cycles that v takes on the first Cell, whichever chip the code is scheduled for. An operation
// that is not yet an instruction counts as an addition.
func latency(v *ir.Value) int {
	if v.Op == ir.Machine {
		return isa.CellBE.Latency(v.Inst.Info().Class)
	}
	return isa.CellBE.FixedLatency
}

// moveUp moves at most room pure computations from b to the end of its predecessor pred, and returns how much of room
// is left. A computation moves only if its arguments are ready before pred's branch. Double-precision instructions
// stay, since they stall the first Cell's pipeline.
func moveUp(b, pred *ir.Block, room int) int {
	branchReady := readyAt(pred.Controls[0], pred)
	comesTooLate := func(arg *ir.Value) bool { return arg.Block == b || readyAt(arg, pred) >= branchReady }
	canMove := func(v *ir.Value) bool {
		stalls := v.Op == ir.Machine && v.Inst.Info().Class == isa.Double
		return v.IsPure() && !stalls && !slices.ContainsFunc(v.Args, comesTooLate)
	}
	stay := b.Values[:0]
	for _, v := range b.Values {
		if room > 0 && canMove(v) {
			pred.Append(v)
			room--
		} else {
			stay = append(stay, v)
		}
	}
	b.Values = stay
	return room
}
