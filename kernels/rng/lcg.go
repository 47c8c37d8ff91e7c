package rng

// An LCG is the state of the linear congruential generator modulo 2⁶⁴ with
// Knuth's MMIX constants. An output is the high half of the new state.
type LCG uint64

// A Leap jumps ahead by some number of an LCG's steps at once: x becomes Multiplier*x + Increment.
type Leap struct{ Multiplier, Increment uint64 }

// One step of an LCG takes x to lcgMultiplier*x + lcgIncrement.
const (
	lcgMultiplier = 6364136223846793005
	lcgIncrement  = 1442695040888963407
)

// LeapOf returns the leap of n steps, in time that grows with log n. n must not be negative.
func LeapOf(n int) Leap {
	total := Leap{Multiplier: 1}                                      // the leap of no steps
	power := Leap{Multiplier: lcgMultiplier, Increment: lcgIncrement} // the leap of 1 step, then of 2, 4 and so on
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			total = total.then(power)
		}
		power = power.then(power)
	}
	return total
}

// then returns the leap that is l followed by next.
func (l Leap) then(next Leap) Leap {
	return Leap{
		Multiplier: next.Multiplier * l.Multiplier,
		Increment:  next.Multiplier*l.Increment + next.Increment,
	}
}

// After returns the state that a leap leads to.
func (g LCG) After(l Leap) LCG { return g*LCG(l.Multiplier) + LCG(l.Increment) }

// step returns the state after one step.
func (g LCG) step() LCG { return g*lcgMultiplier + lcgIncrement }

// output returns the state's high half.
func (g LCG) output() uint32 { return uint32(g >> 32) }

// Uint32 returns the next output. It is the reference implementation of [LCG.Fill].
func (g *LCG) Uint32() uint32 {
	*g = g.step()
	return g.output()
}

// Fill stores the next outputs in dst.
func (g *LCG) Fill(dst []uint32) {
	// Leaps of one to four steps from the same state are independent, so the processor can overlap them. Each
	// single step would have to wait for the previous step.
	x := *g
	two := LeapOf(2)
	three := LeapOf(3)
	four := LeapOf(4)
	for ; len(dst) >= 4; dst = dst[4:] {
		dst[0] = x.step().output()
		dst[1] = x.After(two).output()
		dst[2] = x.After(three).output()
		x = x.After(four)
		dst[3] = x.output()
	}
	*g = x
	for i := range dst {
		dst[i] = g.Uint32()
	}
}
