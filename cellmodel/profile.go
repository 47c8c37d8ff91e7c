package cellmodel

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/profiling"
)

// A profiler keeps a routine's cycles apart for each of its shapes, since one call with those stands for them all.
type profiler struct {
	*profiling.Profiler
	routines map[fast.Call]*profiling.Code
}

func newProfiler() *profiler {
	return &profiler{Profiler: profiling.New(), routines: map[fast.Call]*profiling.Code{}}
}

func (p *profiler) routine(r *asm.Routine, shapes fast.Shapes) *profiling.Code {
	call := fast.Call{Routine: r, Shapes: shapes}
	if p.routines[call] == nil {
		p.routines[call] = p.Routine(r)
	}
	return p.routines[call]
}
