package asm

import "slices"

// A carry is a loop-carried register: each trip reads it, and then sets it for the next. While trips overlap, its value
// is in the copies of a local register instead, so that a trip can still read its own after later trips have set
// theirs.
type carry struct {
	reg  Reg // in the body, it stands for the copy of next that the trip before wrote
	next Reg // the local register that the body writes in its place
}

// findCarries makes a carry of each register from outside that one instruction of the body sets.
func (l *pipelinedLoop) findCarries() {
	for i := 0; i < len(l.body); i++ {
		in := l.body[i]
		r := in.result()
		if r == 0 || l.local[r] || in.form().ReadsRT || l.writes(r, 0) > 1 {
			continue
		}
		// A move is not needed if its source can be the carry's local register.
		redundant := in.move && l.local[in.ra] && l.writes(in.ra, i) == 0 && !l.isCarried(in.ra)
		next := in.ra
		if redundant {
			l.body = slices.Delete(l.body, i, i+1)
			i--
		} else {
			next = l.newReg(in.site, anyRegister)
			l.local[next] = true
			l.body[i].rt = next
		}
		for j := i + 1; j < len(l.body); j++ {
			l.body[j].rename(func(operand Reg) Reg {
				if operand == r {
					return next
				}
				return operand
			})
		}
		l.carries = append(l.carries, carry{reg: r, next: next})
	}
}

// writes counts the instructions of the body that write a register, from some index on.
func (l *pipelinedLoop) writes(r Reg, from int) (n int) {
	for _, in := range l.body[from:] {
		if in.result() == r {
			n++
		}
	}
	return n
}

// isCarried reports whether a local register takes a value to the next trip.
func (l *pipelinedLoop) isCarried(local Reg) bool {
	return slices.ContainsFunc(l.carries, func(c carry) bool { return c.next == local })
}

// carrier returns the local register that carries r from trip to trip, or zero.
func (l *pipelinedLoop) carrier(r Reg) Reg {
	for _, c := range l.carries {
		if c.reg == r {
			return c.next
		}
	}
	return 0
}

// carriedInto returns the register in which a trip finds what the one before left in a local register.
func (l *pipelinedLoop) carriedInto(trip int, local Reg) Reg {
	previous := (trip + l.copies - 1) % l.copies
	return l.nameOf(localCopy{reg: local, copy: previous})
}
