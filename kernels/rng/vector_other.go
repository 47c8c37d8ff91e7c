//go:build !amd64

package rng

import "github.com/cellbench/cellbench/internal/simd"

// These functions are for processors that have no assembly; vector_amd64.go documents them.

func (m *MT) blocks(_ simd.Level, out []uint32) { blocksPortable(&m.state, out) }

func temperVectors(simd.Level, []uint32, []uint32) int { return 0 }

func keepAccepted(_ simd.Level, words *[StateWords]uint32) int { return keepAcceptedPortable(words) }
