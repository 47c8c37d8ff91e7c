package rng

import "github.com/cellbench/cellbench/internal/simd"

func blocks(level simd.Level, x *[StateWords]uint32, out []uint32) {
	if level == simd.Portable {
		blocksPortable(x, out)
		return
	}
	// The sequence is laid out flat, so that no index wraps, and its end is
	// moved back to the start now and then.
	const stretch = 4 * StateWords
	var sequence [StateWords + stretch]uint32
	for len(out) > 0 {
		n := min(len(out), stretch)
		copy(sequence[:], x[:])
		if level == simd.AVX512 {
			extendAVX512(&sequence[0], &out[0], n)
		} else {
			extendAVX2(&sequence[0], &out[0], n)
		}
		copy(x[:], sequence[n:])
		out = out[n:]
	}
}
