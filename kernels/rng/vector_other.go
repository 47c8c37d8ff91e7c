//go:build !amd64

package rng

import "github.com/cellbench/cellbench/internal/simd"

func blocks(_ simd.Level, x *[StateWords]uint32, out []uint32) { blocksPortable(x, out) }
