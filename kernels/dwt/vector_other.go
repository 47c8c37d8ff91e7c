//go:build !amd64

package dwt

import "github.com/cellbench/cellbench/internal/simd"

// This file stands in for the vector routines on other processors, where only plain Go runs.

var vectorLevels = [...]vectorRoutines{simd.Portable: {}}

func fence() {}

func liftBlock[T Sample](*block, *cascade[T], direction) { panic("dwt: no vector code") }
