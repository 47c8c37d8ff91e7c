package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// This file says how the commands write machines, causes and measures.

const nsPerSecond = 1e9

// machineName returns the name of m's preset followed by its changed parameters, such as "ps3/spu.dp_stall=0".
func machineName(m *machine.Machine) string {
	parts := kernels.Parts{{Key: m.Name}} // a part with no value is written as its key alone
	for _, p := range m.Changes() {
		parts = append(parts, kernels.Part{Key: p.Key, Value: p.Value})
	}
	return parts.String()
}

// machineKeys returns m as it is written at the end of an experiment's name, such as "machine=ps3/spu.dp_stall=0".
func machineKeys(m *machine.Machine) string { return "machine=" + machineName(m) }

// causeKey returns the name of c in CSV and JSON, such as "dma_wait".
func causeKey(c trace.Cause) string {
	words := strings.ToLower(c.String())
	return strings.ReplaceAll(words, " ", "_")
}

// causeColumns returns the CSV headings for the cycles of each cause, in the order of a [trace.Breakdown].
func causeColumns() []string {
	var headings []string
	for cause := range trace.NumCauses {
		headings = append(headings, causeKey(cause)+"_cycles")
	}
	return headings
}

// causeObject returns the JSON object that gives the cycles of each cause.
func causeObject(cycles trace.Breakdown) object {
	var o object
	for cause := range trace.NumCauses {
		o = append(o, member{causeKey(cause), cycles[cause]})
	}
	return o
}

// benchmarkPart replaces spaces, tabs, newlines and slashes with underscores, so that a file's or routine's name can be
// part of a benchmark's name.
var benchmarkPart = strings.NewReplacer(" ", "_", "\t", "_", "\n", "_", "/", "_").Replace

// writeBenchmark writes one line of the Go benchmark format.
func writeBenchmark(out io.Writer, name string, measures []bench.Measure) error {
	line := bench.EscapeLastValue(name) + " 1" // the number of iterations
	for _, m := range measures {
		line += " " + table.Exact(m.Value) + " " + m.Unit
	}
	_, err := fmt.Fprintln(out, line)
	return err
}
