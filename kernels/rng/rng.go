// Package rng makes random numbers for Monte Carlo work: the Mersenne Twister
// MT19937, a 64-bit linear congruential generator, the Hammersley point set,
// and normal variates from pairs of uniform ones.
//
// None of them is fit for cryptography.
package rng

import "github.com/cellbench/cellbench/internal/simd"

//go:generate go run ./internal/gen

// MT19937's parameters, from Matsumoto and Nishimura (1998).
const (
	// StateWords is the length of the state, and so of one block of outputs.
	StateWords = 624
	// Middle is the distance from a word of the state to the "middle" word that the recurrence combines it with.
	Middle = 397
	// Twist is the last row of the recurrence's matrix.
	Twist = 0x9908b0df
	// TemperU, TemperS, TemperT and TemperL are the lengths of the tempering's four shifts, in bits.
	TemperU = 11
	TemperS = 7
	TemperT = 15
	TemperL = 18
	// TemperB and TemperC mask the tempering's two left shifts.
	TemperB, TemperC = 0x9d2c5680, 0xefc60000
	// DefaultSeed is the default seed of the authors' code and of C++'s std::mt19937.
	DefaultSeed = 5489
)

// These are the constants of the authors' two seeding functions, init_genrand and init_by_array.
const (
	seedMultiplier  = 1812433253
	keyBaseSeed     = 19650218
	keyMultiplier   = 1664525
	finalMultiplier = 1566083941
)

// vectorWords is the number of 32-bit words in the widest vector.
const vectorWords = 16

// An MT is a Mersenne Twister. A copy of an MT continues the same sequence independently. The zero value gives only
// zeros: use [NewMT], [NewMTKey] or [Stream].
type MT struct {
	state [StateWords]uint32
	// This padding must directly follow state. The assembly keeps a copy of the state's first vector just past the
	// state's end, for the loads that wrap round.
	_    [vectorWords]uint32
	used int // words of the state that have been output
}

// NewMT returns the generator of std::mt19937(seed), or the authors' init_genrand.
func NewMT(seed uint32) *MT {
	m := &MT{used: StateWords}
	for i := range m.state {
		m.state[i] = seed
		seed = seedMultiplier*fold(seed) + uint32(i) + 1
	}
	return m
}

// fold mixes a word's top two bits into its lowest, as both ways of seeding do.
func fold(x uint32) uint32 { return x ^ (x >> 30) }

// NewMTKey returns the generator of the authors' init_by_array, which CPython
// uses. The key must not be empty.
func NewMTKey(key ...uint32) *MT {
	m := NewMT(keyBaseSeed)
	x := &m.state
	i := 1
	// mix changes word i, and moves on to the next. After the last word, it copies that word to word 0 and starts
	// again at word 1.
	mix := func(multiplier, addend uint32) {
		x[i] ^= fold(x[i-1]) * multiplier
		x[i] += addend
		i++
		if i == StateWords {
			x[0] = x[StateWords-1]
			i = 1
		}
	}
	for step := range max(StateWords, len(key)) {
		j := step % len(key)
		mix(keyMultiplier, key[j]+uint32(j))
	}
	for range StateWords - 1 {
		mix(finalMultiplier, -uint32(i))
	}
	x[0] = 1 << 31 // so that the state is never all zeros
	return m
}

// Stream returns one of a seed's generators, for one worker. Stream 0 is
// NewMT(seed), and stream k is NewMTKey(seed, k), so that neighbouring seeds
// have no stream in common.
func Stream(seed uint32, k int) *MT {
	if k == 0 {
		return NewMT(seed)
	}
	return NewMTKey(seed, uint32(k))
}

// State returns the words from which the next block of outputs is made. It does not say how many outputs of the
// current block are still to come.
func (m *MT) State() [StateWords]uint32 { return m.state }

// Uint32 returns the next output, by plain Go. It is the reference implementation of [MT.Fill].
func (m *MT) Uint32() uint32 {
	if m.used == StateWords {
		x := &m.state
		for i := range x {
			x[i] = recur(x[i], x[(i+1)%StateWords], x[(i+Middle)%StateWords])
		}
		m.used = 0
	}
	word := m.state[m.used]
	m.used++
	return temper(word)
}

// Fill stores the next outputs in dst.
func (m *MT) Fill(dst []uint32) { m.fill(simd.Best, dst) }

// fill implements Fill at the given SIMD level. It uses up the current block, generates whole blocks straight into
// dst, and takes any remainder from one more block.
func (m *MT) fill(level simd.Level, dst []uint32) {
	drained := m.drain(level, dst)
	dst = dst[drained:]
	whole := len(dst) - len(dst)%StateWords
	// Unless dst is now empty, drain has left m.used at StateWords. That value is also right after whole blocks.
	m.blocks(level, dst[:whole])
	if whole < len(dst) {
		var block [StateWords]uint32
		m.blocks(level, block[:])
		m.used = copy(dst[whole:], block[:])
	}
}

// drain stores the current block's remaining outputs in dst, as far as they fit, and returns how many it stored.
func (m *MT) drain(level simd.Level, dst []uint32) int {
	words := m.state[m.used:]
	n := min(len(dst), len(words))
	tempered := temperVectors(level, dst[:n], words)
	for i := tempered; i < n; i++ {
		dst[i] = temper(words[i])
	}
	m.used += n
	return n
}

// blocksPortable fills out with outputs, and advances the state x. The length of out must be a whole number of
// blocks.
func blocksPortable(x *[StateWords]uint32, out []uint32) {
	// From word wrapAt on, the middle word's index wraps round to the start of the state, which is already replaced.
	const wrapAt = StateWords - Middle
	const last = StateWords - 1
	for ; len(out) > 0; out = out[StateWords:] {
		block := (*[StateWords]uint32)(out)
		for i := range wrapAt {
			x[i] = recur(x[i], x[i+1], x[i+Middle])
			block[i] = temper(x[i])
		}
		for i := wrapAt; i < last; i++ {
			x[i] = recur(x[i], x[i+1], x[i-wrapAt])
			block[i] = temper(x[i])
		}
		x[last] = recur(x[last], x[0], x[Middle-1])
		block[last] = temper(x[last])
	}
}

// recur returns the word that replaces first in the state, given the word after first and the middle word.
func recur(first, next, middle uint32) uint32 {
	const top = 1 << 31
	joined := (first & top) | (next &^ top)
	ifOdd := -(next & 1) // all ones or all zeros
	return middle ^ (joined >> 1) ^ (ifOdd & Twist)
}

// temper turns a word of the state into an output.
func temper(y uint32) uint32 {
	y ^= y >> TemperU
	y ^= (y << TemperS) & TemperB
	y ^= (y << TemperT) & TemperC
	return y ^ (y >> TemperL)
}
