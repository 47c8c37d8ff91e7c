package cli

import (
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
)

// traceFlag is embedded in the commands that can write a timeline.
type traceFlag struct {
	Trace string `placeholder:"FILE" help:"Write a timeline: .json for Perfetto and Chrome, or .prv for Paraver."`
}

// timelineFiles lists the files that --trace writes: none, one, or Paraver's three. It returns an error if the flag's
// extension names no format.
func (f traceFlag) timelineFiles() ([]string, error) {
	if f.Trace == "" {
		return nil, nil
	}
	return trace.Files(f.Trace)
}

// newTimeline returns an empty timeline for a run to fill, or nil if --trace was not given.
func (f traceFlag) newTimeline() *trace.Timeline {
	if f.Trace == "" {
		return nil
	}
	return new(trace.Timeline)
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
		recordedSeconds := float64(t.End()) / t.ClockHz
		e.messagef("%s stops at the limit of %s spans, %s into the run; "+
			"trace a smaller problem to see all of it.\n",
			f.Trace, table.Count(t.Spans()), table.Seconds(recordedSeconds))
	}
	return nil
}
