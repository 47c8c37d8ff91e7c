package asm

import "slices"

// A carry is a loop-carried register: each trip reads the value that the previous trip left, and sets it for the next
// trip. While trips overlap, the value is kept in the copies of a local register instead, so that a trip can still read
// its own value after later trips have produced theirs.
type carry struct {
	reg  Reg // the original register; a read of it in the body means the previous trip's copy of next
	next Reg // the local register that the body now writes in place of reg
}

// findCarries makes a carry of each register that was made outside the loop and that exactly one instruction of the
// body sets. It rewrites that instruction, and the reads after it, to use the carry's local register. If the
// instruction is a redundant move, it is deleted instead.
func (l *pipelinedLoop) findCarries() {
	for i := 0; i < len(l.body); {
		in := l.body[i]
		if !l.setsCarry(&in) {
			i++
			continue
		}
		c := carry{reg: in.rt}
		if l.isRedundantMove(i) {
			c.next = in.ra
			l.body = slices.Delete(l.body, i, i+1)
		} else {
			c.next = l.newReg(in.site, anyRegister)
			l.local[c.next] = true
			l.body[i].rt = c.next
			i++
		}
		c.useNext(l.body[i:]) // in both cases, these are the instructions that came after in
		l.carries = append(l.carries, c)
	}
}

// setsCarry reports whether an instruction is the body's only write of a register from outside the loop. An instruction
// that updates its register in place, such as iohl, does not count.
func (l *pipelinedLoop) setsCarry(in *inst) bool {
	r := in.result()
	if r == noReg || l.local[r] {
		return false
	}
	return !in.form().ReadsRT && l.writes(r, 0) == 1
}

// isRedundantMove reports whether body[i], which sets a carry, is a move whose source can itself be the carry's local
// register.
func (l *pipelinedLoop) isRedundantMove(i int) bool {
	in := &l.body[i]
	if !in.move || !l.local[in.ra] {
		return false
	}
	keepsValue := l.writes(in.ra, i) == 0 // for the rest of the trip
	return keepsValue && !l.isCarried(in.ra)
}

// useNext replaces c.reg by c.next throughout code.
func (c carry) useNext(code []inst) {
	for i := range code {
		code[i].rename(func(r Reg) Reg {
			if r == c.reg {
				return c.next
			}
			return r
		})
	}
}

// writes counts the instructions of body[from:] that write r.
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

// carrier returns the local register that carries r from trip to trip, or noReg if r is not a carry.
func (l *pipelinedLoop) carrier(r Reg) Reg {
	for _, c := range l.carries {
		if c.reg == r {
			return c.next
		}
	}
	return noReg
}

// carriedInto returns the copy of a local register that trip-1 wrote, and from which the given trip reads the carried
// value. Trip 0 reads the last copy, which the code before the loop initialises.
func (l *pipelinedLoop) carriedInto(trip int, local Reg) Reg {
	previous := (trip + l.copies - 1) % l.copies
	return l.nameOf(localCopy{reg: local, copy: previous})
}
