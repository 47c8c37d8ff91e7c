package rng

import "github.com/cellbench/cellbench/internal/simd"

// blocks advances the state by as many blocks as out holds.
func (m *MT) blocks(level simd.Level, out []uint32) {
	switch {
	case len(out) == 0:
	case level == simd.AVX512:
		blocksAVX512(&m.state[0], &out[0], len(out))
	case level == simd.AVX2:
		blocksAVX2(&m.state[0], &out[0], len(out))
	default:
		blocksPortable(&m.state, out)
	}
}

// temperVectors tempers as many of the first words as fill vectors, and returns their number.
func temperVectors(level simd.Level, out, words []uint32) int {
	n := len(out) &^ (vectorWords - 1)
	switch {
	case n == 0 || level == simd.Portable:
		return 0
	case level == simd.AVX512:
		temperAVX512(&words[0], &out[0], n)
	default:
		temperAVX2(&words[0], &out[0], n)
	}
	return n
}

// keepAccepted is keepAcceptedPortable at the given level.
func keepAccepted(level simd.Level, words *[StateWords]uint32) int {
	switch level {
	case simd.AVX512:
		return keepAcceptedAVX512(&words[0])
	case simd.AVX2:
		return keepAcceptedAVX2(&words[0])
	}
	return keepAcceptedPortable(words)
}
