package cli

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/internal/longrun"
)

// An interrupter keeps what is written to it, and ends a command at its first message.
type interrupter struct {
	text   strings.Builder
	cancel context.CancelFunc
}

func (w *interrupter) Write(p []byte) (int, error) {
	w.cancel()
	return w.text.Write(p)
}

func TestLongRunWarnsWhileItRuns(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stderr := &interrupter{cancel: cancel}
	e := &env{ctx: ctx, stdout: io.Discard, stderr: stderr, suite: bench.Catalogue, forecastDelay: 0}
	status := e.run([]string{"run", "cdo/paths=100000000"})
	said := stderr.text.String()
	if status != 130 || !strings.HasPrefix(said, "This exact run will") {
		t.Errorf("status %d after %q; want a warning, and then an interrupted run", status, said)
	}
}

// BenchmarkExactRun times a whole command whose forecast would cost about as much as its simulation.
func BenchmarkExactRun(b *testing.B) {
	longrun.Mark(b)
	args := []string{"run", "dwt/width=1024/height=1024"}
	for b.Loop() {
		status := Run(b.Context(), args, io.Discard, b.Output())
		if status != 0 {
			b.Fatalf("status %d", status)
		}
	}
}
