//go:build !amd64

package dwt

import "github.com/cellbench/cellbench/internal/simd"

var vectorLevels = [...]vectorRoutines{simd.Portable: {}}

func fence() {}

func liftBlock[T Sample](*block, *cascade[T], direction) { panic("dwt: no vector code") }
