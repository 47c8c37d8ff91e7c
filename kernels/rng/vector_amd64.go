package rng

import (
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/internal/simd"
)

// blocks fills out with outputs, and advances the state. The length of out must be a multiple of StateWords.
func (m *MT) blocks(level simd.Level, out []uint32) {
	switch {
	case len(out) == 0:
		return
	case level == simd.AVX512:
		blocksAVX512(&m.state[0], &out[0], len(out))
	case level == simd.AVX2:
		blocksAVX2(&m.state[0], &out[0], len(out))
	default:
		blocksPortable(&m.state, out)
	}
}

// temperVectors tempers as many words into out as the vector code can, and returns their number: a multiple of
// vectorWords, or 0 at the level Portable. The caller tempers the rest.
func temperVectors(level simd.Level, out, words []uint32) int {
	n := round.AlignDown(len(out), vectorWords)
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

// keepAccepted does what keepAcceptedPortable does, with the vector instructions of the given level.
func keepAccepted(level simd.Level, words *[StateWords]uint32) int {
	switch level {
	case simd.AVX512:
		return keepAcceptedAVX512(&words[0])
	case simd.AVX2:
		return keepAcceptedAVX2(&words[0])
	}
	return keepAcceptedPortable(words)
}
