package ir

// tripsPerLoop is the assumed number of times that a loop's body runs each time the loop is entered. It is a choice: a
// larger number makes inlining, spilling and the placing of values favour loops more over the code around them.
const tripsPerLoop = 8

// EvenOdds is the probability of each side of a branch of which nothing is known.
const EvenOdds = 0.5

// estimateFrequencies guesses which way each branch goes, and from that how often each block runs. The blocks must
// be in reverse postorder and know their loops.
func (f *Func) estimateFrequencies() {
	// The bounds on a Frequency, in runs per call, are arbitrary. They keep it positive and finite, however deeply
	// branches and loops nest.
	const least, most = 1e-6, 1e12
	for _, b := range f.Blocks {
		b.Taken = b.guessBranch()
		b.Frequency = 0
		if b == f.Blocks[0] {
			b.Frequency = 1
		}
		for _, p := range b.Preds {
			if p.Before(b) { // not a back edge, for which tripsPerLoop accounts
				b.Frequency += p.EdgeFrequency(b)
			}
		}
		if b.IsHeader() {
			b.Frequency *= tripsPerLoop
		}
		b.Frequency = min(max(b.Frequency, least), most)
	}
}

// Probability returns the estimated probability that control passes from b to the given successor.
func (b *Block) Probability(to *Block) float64 {
	if b.Succs[0] == to {
		return b.Taken
	}
	return 1 - b.Taken
}

// EdgeFrequency estimates how many times per call of the function control passes from b to the given successor.
func (b *Block) EdgeFrequency(to *Block) float64 { return b.Frequency * b.Probability(to) }

// guessBranch returns the probability that b goes to its first successor. Unless b.Expected states it, the
// probability comes from the first of the branchRules that applies to exactly one of the two successors.
func (b *Block) guessBranch() float64 {
	if !b.EndsInBranch() {
		return 1
	}
	if b.Expected != Unstated {
		return b.Expected
	}
	for _, rule := range branchRules {
		first := rule.applies(b, b.Succs[0])
		second := rule.applies(b, b.Succs[1])
		if first && !second {
			return rule.probability
		}
		if second && !first {
			return 1 - rule.probability
		}
	}
	return EvenOdds
}

// branchRules are heuristics for static branch prediction, after Ball and Larus. Each gives the probability that an
// edge is taken if the rule's predicate applies to the edge. The probabilities are guesses, not measurements. They
// steer choices such as the order of blocks and the branch hints, so a wrong guess costs time but changes no result.
var branchRules = []struct {
	probability float64
	applies     func(from, to *Block) bool
}{
	{0.001, halts},
	{1.0 / tripsPerLoop, leavesLoop}, // so that a loop with one exit is left as often as it is entered
	{0.75, entersLoop},
	{0.3, returnsEarly},
	{0.3, takenIfEqual},
	{0.3, takenIfNegative},
}

// halts reports whether the edge leads to a check that always fails.
func halts(_, to *Block) bool { return to.Halts }

// returnsEarly reports whether the edge is the only way into a block that returns without making a call.
func returnsEarly(_, to *Block) bool { return len(to.Preds) == 1 && to.Returns() && !to.Calls() }

// leavesLoop reports whether the edge leaves the innermost loop that contains its source.
func leavesLoop(from, to *Block) bool { return from.Loop != nil && !from.Loop.Contains(to) }

// entersLoop reports whether the edge leads to the preheader of a loop, and is the only edge that does.
func entersLoop(_, to *Block) bool {
	if len(to.Preds) != 1 || len(to.Succs) != 1 {
		return false
	}
	next := to.Succs[0]
	return next.Loop != nil && next.Loop.Preheader == to
}

// takenIfEqual reports whether the edge is taken when two words are equal.
func takenIfEqual(from, to *Block) bool { return from.Controls[0].Op == Eq && from.Succs[0] == to }

// takenIfNegative reports whether the edge is taken when a word is less than zero.
func takenIfNegative(from, to *Block) bool {
	test := from.Controls[0]
	testsSign := test.Op == Less && test.Args[1].Is(0)
	return testsSign && from.Succs[0] == to
}
