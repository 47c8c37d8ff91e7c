package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// A closingBranch says whether the branch at the end of a block will be written. It is omitted from the body of
// a loop that is to be software-pipelined.
type closingBranch int

const (
	branchKept closingBranch = iota
	branchOmitted
)

// withStepsLast returns b's values in the order in which to write them. If b is a loop's latch, each step (a
// computation such as i+1 of a loop variable's next value) is put as late as possible. The old value is then dead, and
// the step can reuse its register. A step that would delay the loop's branch stays where it is, unless the branch
// will be omitted. The branch's test is put late too, since it often reads a step.
func withStepsLast(b *ir.Block, branch closingBranch) []*ir.Value {
	if b.Loop == nil || b.Loop.Latch != b {
		return b.Values
	}
	late := map[*ir.Value]bool{}
	for _, phi := range b.Loop.Header.Phis {
		next := b.Loop.Next(phi)
		isStep := next.Block == b && next.IsPure() && slices.Contains(next.Args, phi)
		if isStep && (branch == branchOmitted || !delaysBranch(b, phi, next)) {
			late[next] = true
		}
	}
	if b.EndsInBranch() {
		test := b.Controls[0]
		if test.Block == b && test.IsPure() {
			late[test] = true
		}
	}
	return postpone(b.Values, late)
}

// postpone reorders values so that each value in the set late comes just before its first use, or at the end if nothing
// in values uses it. It empties late as it goes.
func postpone(values []*ir.Value, late map[*ir.Value]bool) []*ir.Value {
	var order []*ir.Value
	var add func(*ir.Value)
	add = func(v *ir.Value) {
		delete(late, v)
		for _, arg := range v.Args {
			if late[arg] {
				add(arg)
			}
		}
		order = append(order, v)
	}
	var postponed []*ir.Value
	for _, v := range values {
		if late[v] {
			postponed = append(postponed, v)
		} else {
			add(v)
		}
	}
	for _, v := range postponed {
		if late[v] {
			add(v)
		}
	}
	return order
}

// delaysBranch reports whether postponing next, the next value of phi, would make the latch's branch wait for a store.
// That happens if the branch tests next while a store still reads phi.
func delaysBranch(latch *ir.Block, phi, next *ir.Value) bool {
	if !latch.EndsInBranch() {
		return false
	}
	test := latch.Controls[0]
	testsNext := test == next || slices.Contains(test.Args, next)
	isStoreReadingPhi := func(v *ir.Value) bool {
		isStore := v.Access != nil && v.HasEffect()
		return isStore && slices.Contains(v.Args, phi)
	}
	return testsNext && slices.ContainsFunc(latch.Values, isStoreReadingPhi)
}
