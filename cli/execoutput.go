package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/runner"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
)

// An execution is the result of exec.
type execution struct {
	*runner.Execution
	chip    *runner.Chip
	program string // the program's name
	called  bool   // --call was given, so the table shows the routine's result
	failure error  // the error that ended the run, or nil if the program stopped normally
}

func (x execution) seconds() float64 { return x.chip.Machine.Seconds(x.Cycles()) }

// activeCycles returns the cycles that an SPE ran for, leaving out the time that it was idle while others ran on.
func (x execution) activeCycles(spe int) int64 {
	return x.SPEs[spe].Cycles.Total() - x.SPEs[spe].Cycles[trace.Idle]
}

// write writes the result in format, a value of --format.
func (x execution) write(out io.Writer, format string) error {
	program := benchmarkPart(filepath.Base(x.program))
	name := fmt.Sprintf("%s/spes=%d/%s", program, len(x.SPEs), machineKeys(&x.chip.Machine))
	switch format {
	case "json":
		return x.writeJSON(out)
	case "csv":
		return x.writeCSV(out)
	case "bench":
		return x.writeTime(out, name)
	}
	return x.writeTables(out, name)
}

// writeTables writes the run's name, its totals, a row for each SPE, the cycles by cause, and what the SPEs printed.
func (x execution) writeTables(out io.Writer, name string) error {
	fmt.Fprintln(out, name)
	causes := cyclesTable(x.Total().Cycles, len(x.SPEs))
	for _, t := range []table.Table{x.summary(), x.speTable(), causes} {
		fmt.Fprintln(out)
		if err := t.WriteText(out); err != nil {
			return err
		}
	}
	for i, end := range x.Endings {
		if len(end.Output) > 0 {
			text := strings.TrimSuffix(terminalText(end.Output), "\n")
			fmt.Fprintf(out, "\nSPE %d printed:\n%s\n", i, text)
		}
	}
	return nil
}

// writeTime writes the run's time in the Go benchmark format. It writes nothing if the run failed, because the
// time of an incomplete run must not be compared with others.
func (x execution) writeTime(out io.Writer, name string) error {
	if x.failure != nil {
		return nil
	}
	if _, err := io.WriteString(out, bench.Units); err != nil {
		return err
	}
	modelled := bench.Measure{Value: x.seconds() * nsPerSecond, Unit: "cell-ns/op"}
	return writeBenchmark(out, "BenchmarkExec/program="+name, []bench.Measure{modelled})
}

// summary returns the table of totals for the whole run.
func (x execution) summary() table.Table {
	total := x.Total()
	var t table.Table
	t.Add("cycles", table.Count(x.Cycles()))
	var calls int64
	for _, end := range x.Endings {
		calls += end.LibraryCalls
	}
	if calls > 0 {
		t.Add("  without library calls", table.Count(x.cyclesWithoutLibrary()))
		t.Add("library calls", fmt.Sprintf("%s, charged %g µs each as channel wait (ppe.library_us)",
			table.Count(calls), x.chip.Machine.PPE.LibraryUs))
	}
	t.Add("time", table.Seconds(x.seconds()))
	bytes := float64(total.MemoryBytes)
	rate := 0.0
	if x.Cycles() > 0 {
		rate = bytes / x.seconds()
	}
	t.Add("main memory", table.SI(bytes, "B")+" at "+table.SI(rate, "B/s"))
	if total.Requests > 0 {
		// A request moves up to 128 bytes, so a lower mean shows small or misaligned DMA.
		meanBytes := (total.BytesIn + total.BytesOut) / total.Requests
		t.Add("bus requests", fmt.Sprintf("%s, of %d bytes on average", table.Count(total.Requests), meanBytes))
	}
	t.Add("instructions", table.Count(total.Instructions))
	t.Add("simulated in", table.Seconds(x.chip.HostTime().Seconds()))
	return t
}

// libraryCycles returns the cycles that an SPE was charged for calls of the C library, including calls that sleep.
func (x execution) libraryCycles(spe int) int64 {
	costs := x.SPEs[spe].Costs
	return costs[runner.LibraryCost] + costs[runner.SleepCost]
}

// cyclesWithoutLibrary returns the most cycles that any one SPE spent outside library calls.
func (x execution) cyclesWithoutLibrary() int64 {
	var most int64
	for spe := range x.SPEs {
		most = max(most, x.activeCycles(spe)-x.libraryCycles(spe))
	}
	return most
}

// speTable returns a table with a row for each SPE, which says how it stopped and what it wrote to its mailboxes.
// Those are two queues of words to the Cell's main processor: a plain one, and one that also interrupts it.
func (x execution) speTable() table.Table {
	t := table.Table{Header: []string{"SPE", "Stop", "Cycles", "Instructions", "Mailbox"}}
	if x.called {
		t.Header = append(t.Header, "Result")
	}
	for i, end := range x.Endings {
		words := abridgeWords(end.Mailbox)
		if end.InterruptMailbox != nil {
			words += "; interrupt mailbox: " + abridgeWords(end.InterruptMailbox)
		}
		cycles := table.Count(x.activeCycles(i))
		instructions := table.Count(x.SPEs[i].Instructions)
		row := []string{fmt.Sprint(i), stopText(end), cycles, instructions, words}
		if x.called {
			row = append(row, joinWords(end.Result[:]))
		}
		t.Add(row...)
	}
	return t
}

// stopText returns the code of the stop instruction that ended an SPE, and the exit status if the code stands for one.
func stopText(end runner.Ending) string {
	switch {
	case !end.Stopped:
		return "not stopped"
	case end.Exited:
		return fmt.Sprintf("%#x, exit(%d)", end.Stop, end.Status)
	}
	return fmt.Sprintf("%#x", end.Stop)
}

// joinWords returns words in decimal, with spaces between them.
func joinWords(words []uint32) string { return strings.Trim(fmt.Sprint(words), "[]") }

// abridgeWords formats words for a cell of a table. It shows only the start of a long list.
func abridgeWords(words []uint32) string {
	const shown = 16 // a choice: more would make the table too wide to read
	switch {
	case len(words) == 0:
		return table.None
	case len(words) > shown:
		return fmt.Sprintf("%s and %d more, in --format json", joinWords(words[:shown]), len(words)-shown)
	}
	return joinWords(words)
}

// writeCSV writes a row for each SPE.
func (x execution) writeCSV(out io.Writer) error {
	t := table.Table{Header: []string{
		"spe", "stop", "cycles", "instructions", "memory_bytes", "mailbox", "interrupt_mailbox",
	}}
	t.Header = append(t.Header, causeColumns()...)
	t.Header = append(t.Header, "library_calls", "library_cycles", "result")
	for i, end := range x.Endings {
		stats := &x.SPEs[i]
		stop := ""
		if end.Stopped {
			stop = fmt.Sprint(end.Stop)
		}
		row := []string{
			fmt.Sprint(i),
			stop,
			fmt.Sprint(x.activeCycles(i)),
			fmt.Sprint(stats.Instructions),
			fmt.Sprint(stats.MemoryBytes),
			joinWords(end.Mailbox),
			joinWords(end.InterruptMailbox),
		}
		for _, cycles := range stats.Cycles {
			row = append(row, fmt.Sprint(cycles))
		}
		row = append(row, fmt.Sprint(end.LibraryCalls), fmt.Sprint(x.libraryCycles(i)), joinWords(end.Result[:]))
		t.Add(row...)
	}
	return t.WriteCSV(out)
}

func (x execution) writeJSON(out io.Writer) error {
	var spes []object
	for i := range x.Endings {
		spes = append(spes, x.speObject(i))
	}
	warnings := []string{} // not nil, which would be written as null
	for _, w := range x.Warnings {
		warnings = append(warnings, w.Error())
	}
	run := object{
		{"program", x.program},
		{"machine", machineName(&x.chip.Machine)},
		{"cycles", x.Cycles()},
		{"seconds", x.seconds()},
		{"instructions", x.Total().Instructions},
		{"host_seconds", x.chip.HostTime().Seconds()},
		{"cycles_without_library", x.cyclesWithoutLibrary()},
		{"spes", spes},
		{"warnings", warnings},
	}
	if x.failure != nil {
		run = append(run, member{"error", x.failure.Error()})
	}
	return json.NewEncoder(out).Encode(run)
}

// speObject returns one SPE's entry in the JSON output.
func (x execution) speObject(spe int) object {
	end := &x.Endings[spe]
	stats := &x.SPEs[spe]
	var stop *uint32 // nil is written as null
	if end.Stopped {
		stop = &end.Stop
	}
	var status *int32
	if end.Exited {
		status = &end.Status
	}
	// The mailboxes are copied so that an empty one is [], and not null.
	return object{
		{"stop", stop},
		{"mailbox", append([]uint32{}, end.Mailbox...)},
		{"interrupt_mailbox", append([]uint32{}, end.InterruptMailbox...)},
		{"cycles", x.activeCycles(spe)},
		{"instructions", stats.Instructions},
		{"memory_bytes", stats.MemoryBytes},
		{"causes", causeObject(stats.Cycles)},
		{"library_calls", end.LibraryCalls},
		{"library_cycles", x.libraryCycles(spe)},
		{"exit_status", status},
		{"result", end.Result},
		{"output", jsonText(end.Output)},
	}
}
