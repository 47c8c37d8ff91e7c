package ir

import "slices"

// RemoveDeadValues is dead code elimination. It removes each value that has no effect and on which no effect, branch or
// result depends.
func (f *Func) RemoveDeadValues() {
	live := make([]bool, f.NumValues())
	var pending []*Value // live, with arguments that may not be marked yet
	mark := func(values ...*Value) {
		for _, v := range values {
			if !live[v.ID] {
				live[v.ID] = true
				pending = append(pending, v)
			}
		}
	}
	for _, b := range f.Blocks {
		mark(b.Controls...)
		for _, v := range b.Values {
			if v.HasEffect() {
				mark(v)
			}
		}
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		mark(v.Args...)
	}
	dead := func(v *Value) bool { return !live[v.ID] }
	for _, b := range f.Blocks {
		b.Phis = slices.DeleteFunc(b.Phis, dead)
		b.Values = slices.DeleteFunc(b.Values, dead)
	}
}
