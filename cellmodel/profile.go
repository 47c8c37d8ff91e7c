package cellmodel

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/profiling"
)

// A profiler keeps separate samples for each combination of a routine and its shape arguments (see
// [asm.Builder.Shape]), because one profiled call stands for all the calls with the same shapes.
type profiler struct {
	*profiling.Profiler
	samples map[shapedCall]*profiling.Code
}

func newProfiler() *profiler {
	return &profiler{Profiler: profiling.New(), samples: map[shapedCall]*profiling.Code{}}
}

// samplesOf returns the samples of r for the given shapes, and creates them on first use.
func (p *profiler) samplesOf(r *asm.Routine, shapes fast.Shapes) *profiling.Code {
	call := shapedCall{routine: r, shapes: shapes}
	if p.samples[call] == nil {
		p.samples[call] = p.Routine(r)
	}
	return p.samples[call]
}
