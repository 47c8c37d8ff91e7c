package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/listing"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/table"
)

// writeListings writes the timing of routines on m, in format, which is a value of --format.
func writeListings(out io.Writer, format string, m *machine.Machine, routines []*listing.Routine) error {
	switch format {
	case "json":
		return json.NewEncoder(out).Encode(object{{"machine", machineName(m)}, {"routines", routines}})
	case "csv":
		return listingTable(routines).WriteCSV(out)
	case "bench":
		return writeLoopBenchmarks(out, m, routines)
	}
	var text bytes.Buffer
	for i, r := range routines {
		if i > 0 {
			fmt.Fprintln(&text)
		}
		if err := r.Write(&text); err != nil {
			return err
		}
	}
	_, err := io.WriteString(out, terminalText(text.Bytes())) // a listing quotes the names of files and symbols
	return err
}

// writeLoopBenchmarks writes each loop's cycles per trip (iteration) in the Go benchmark format.
func writeLoopBenchmarks(out io.Writer, m *machine.Machine, routines []*listing.Routine) error {
	fmt.Fprintln(out, "Unit cycles/trip assume=exact better=lower")
	for _, r := range routines {
		for i, loop := range r.Loops {
			name := fmt.Sprintf("BenchmarkTiming/routine=%s/loop=%d/%s", benchmarkPart(r.Name), i+1, machineKeys(m))
			measures := []bench.Measure{{Value: loop.Cycles, Unit: "cycles/trip"}}
			if err := writeBenchmark(out, name, measures); err != nil {
				return err
			}
		}
	}
	return nil
}

// listingTable returns the CSV table, with a row for each instruction. [listing.Line] and [listing.Issue] define
// the columns. Those that start with "trip_" give the instruction's timing once its loop has reached a steady state.
func listingTable(routines []*listing.Routine) table.Table {
	t := table.Table{Header: []string{
		"routine", "address", "label", "instruction", "source", "pipe",
		"cycle", "dual", "stall", "awaited",
		"trip_cycle", "trip_dual", "trip_stall", "trip_awaited",
	}}
	for _, r := range routines {
		for _, l := range r.Lines {
			row := []string{r.Name, strconv.Itoa(l.Address), l.Label, l.Text, l.Source, l.Pipe}
			t.Add(slices.Concat(row, issueCells(&l.Issue), issueCells(l.Steady))...)
		}
	}
	return t
}

// issueCells returns the cells for the columns cycle, dual, stall and awaited. They are empty if issue is nil.
func issueCells(issue *listing.Issue) []string {
	if issue == nil {
		return []string{"", "", "", ""}
	}
	return []string{fmt.Sprint(issue.Cycle), fmt.Sprint(issue.Dual), fmt.Sprint(issue.Stall()), issue.Awaited}
}
