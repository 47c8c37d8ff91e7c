package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/runner"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
)

// An execution is the result of exec.
type execution struct {
	*runner.Execution
	chip    *runner.Chip
	program string
}

func (x execution) seconds() float64 { return x.chip.Machine.Seconds(x.Cycles()) }

// busy is an SPE's cycles up to its own end.
func (x execution) busy(spe int) int64 {
	return x.SPEs[spe].Cycles.Total() - x.SPEs[spe].Cycles[trace.Idle]
}

// machineKeys spells a machine as the end of an experiment's name.
func machineKeys(m *machine.Machine) string {
	keys := "machine=" + m.Name
	for _, p := range m.Changes() {
		keys += "/" + p.Key + "=" + m.Get(p.Key)
	}
	return keys
}

// benchmarkPart makes a user's name safe as the value of a benchmark's key.
var benchmarkPart = strings.NewReplacer(" ", "_", "\t", "_", "\n", "_", "/", "_").Replace

func (x execution) write(out io.Writer, format string) error {
	name := fmt.Sprintf("%s/spes=%d/%s", benchmarkPart(filepath.Base(x.program)), len(x.SPEs), machineKeys(&x.chip.Machine))
	switch format {
	case "json":
		return x.writeJSON(out)
	case "csv":
		return x.writeCSV(out)
	case "bench":
		io.WriteString(out, bench.Units)
		return writeBenchmark(out, "BenchmarkExec/program="+name, []bench.Measure{{Value: x.seconds() * 1e9, Unit: "cell-ns/op"}})
	}
	total := x.Total()
	var summary table.Table
	summary.Add("cycles", table.Count(x.Cycles()))
	summary.Add("time", table.Seconds(x.seconds()))
	summary.Add("main memory", table.SI(float64(total.MemoryBytes), "B")+" at "+table.SI(float64(total.MemoryBytes)/x.seconds(), "B/s"))
	summary.Add("instructions", table.Count(total.Instructions))
	summary.Add("simulated in", table.Seconds(x.chip.HostTime().Seconds()))
	spes := table.Table{Header: []string{"SPE", "Stop", "Cycles", "Instructions", "Mailbox"}}
	for i, end := range x.Endings {
		stop, words := fmt.Sprintf("%#x", end.Stop), someWords(end.Mailbox)
		if status := end.Stop - runner.ExitStop; status < 0x100 {
			stop += fmt.Sprintf(", exit(%d)", status)
		}
		if end.InterruptMailbox != nil {
			words += "; interrupt mailbox: " + someWords(end.InterruptMailbox)
		}
		spes.Add(fmt.Sprint(i), stop, table.Count(x.busy(i)), table.Count(x.SPEs[i].Instructions), words)
	}
	fmt.Fprintln(out, name)
	for _, t := range []table.Table{summary, spes, cyclesTable(total.Cycles, len(x.SPEs))} {
		fmt.Fprintln(out)
		if err := t.WriteText(out); err != nil {
			return err
		}
	}
	for i, end := range x.Endings {
		if len(end.Output) > 0 {
			fmt.Fprintf(out, "\nSPE %d printed:\n%s\n", i, bytes.TrimSuffix(end.Output, []byte("\n")))
		}
	}
	return nil
}

func joinWords(words []uint32) string { return strings.Trim(fmt.Sprint(words), "[]") }

func someWords(words []uint32) string {
	const shown = 16
	switch {
	case len(words) == 0:
		return table.None
	case len(words) > shown:
		return fmt.Sprintf("%s and %d more, in --format json", joinWords(words[:shown]), len(words)-shown)
	}
	return joinWords(words)
}

func (x execution) writeCSV(out io.Writer) error {
	t := table.Table{Header: []string{"spe", "stop", "cycles", "instructions", "memory_bytes", "mailbox", "interrupt_mailbox"}}
	for cause := range trace.NumCauses {
		t.Header = append(t.Header, causeKey(cause)+"_cycles")
	}
	for i, end := range x.Endings {
		s := &x.SPEs[i]
		row := strings.Fields(fmt.Sprint(i, end.Stop, x.busy(i), s.Instructions, s.MemoryBytes))
		row = append(row, joinWords(end.Mailbox), joinWords(end.InterruptMailbox))
		for _, cycles := range s.Cycles {
			row = append(row, fmt.Sprint(cycles))
		}
		t.Add(row...)
	}
	return t.WriteCSV(out)
}

func (x execution) writeJSON(out io.Writer) error {
	var spes []object
	for i, end := range x.Endings {
		s := &x.SPEs[i]
		var causes object
		for cause, cycles := range s.Cycles {
			causes = append(causes, member{causeKey(trace.Cause(cause)), cycles})
		}
		spes = append(spes, object{
			{"stop", end.Stop},
			{"mailbox", append([]uint32{}, end.Mailbox...)},
			{"interrupt_mailbox", append([]uint32{}, end.InterruptMailbox...)},
			{"output", string(end.Output)},
			{"cycles", x.busy(i)}, {"instructions", s.Instructions}, {"memory_bytes", s.MemoryBytes}, {"causes", causes},
		})
	}
	warnings := []string{}
	for _, w := range x.Warnings {
		warnings = append(warnings, w.Error())
	}
	return json.NewEncoder(out).Encode(object{
		{"program", x.program}, {"machine", strings.TrimPrefix(machineKeys(&x.chip.Machine), "machine=")},
		{"cycles", x.Cycles()}, {"seconds", x.seconds()}, {"instructions", x.Total().Instructions},
		{"host_seconds", x.chip.HostTime().Seconds()}, {"spes", spes}, {"warnings", warnings},
	})
}
