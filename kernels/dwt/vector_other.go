//go:build !amd64

package dwt

import "github.com/cellbench/cellbench/internal/simd"

// This file stands in for the vector routines on other processors, where only plain Go runs.

// vectorLevels has an entry only for simd.Portable, which has no routines.
var vectorLevels = [...]vectorRoutines{simd.Portable: {}}

// fence has nothing to do, since plain Go makes no non-temporal stores.
func fence() {}

// liftBlock is never called: without vector routines, no level of the transform counts as narrow (see narrow.go).
func liftBlock[T Sample](*block, *cascade[T], direction) { panic("dwt: no vector code") }
