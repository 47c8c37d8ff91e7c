package cli

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
)

// traceFlag is embedded in the commands that can write a timeline.
type traceFlag struct {
	Trace string `placeholder:"FILE" help:"Write a timeline: .json for Perfetto and Chrome, or .prv for Paraver."`
}

// newTimeline returns an empty timeline for a run to fill, or nil if --trace was not given. It returns an error if the
// timeline's files cannot be written or would overwrite any of inputs.
func (f traceFlag) newTimeline(inputs ...string) (*trace.Timeline, error) {
	if f.Trace == "" {
		return nil, nil
	}
	paths, err := trace.Files(f.Trace)
	if err != nil {
		return nil, err
	}
	if err := checkOutputs(paths, inputs); err != nil {
		return nil, err
	}
	return new(trace.Timeline), nil
}

// saveTimeline writes t, unless it is nil. It warns the user if the timeline reached its size limit before the run
// ended.
func (f traceFlag) saveTimeline(e *env, t *trace.Timeline) error {
	if t == nil {
		return nil
	}
	if err := t.Save(f.Trace); err != nil {
		return err
	}
	if !t.Recording() {
		fmt.Fprintf(e.stderr, "%s stops at the limit of %s spans, %s into the run; "+
			"trace a smaller problem to see all of it.\n",
			f.Trace, table.Count(t.Spans()), table.Seconds(float64(t.End())/t.ClockHz))
	}
	return nil
}
