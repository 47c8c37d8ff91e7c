package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/reports"
)

// writeResult writes r as readable tables: its time and metrics, and for a modelled run its cycles by cause.
func writeResult(out io.Writer, r *kernels.Result) error {
	output := "no output computed"
	if r.Verified {
		output = "output verified"
	}
	var t table.Table
	t.Add("mode", r.Mode+", "+output)
	t.Add("time", table.Seconds(r.Seconds))
	t.Add("rate", table.SI(r.Rate(), r.Work.Unit.PerSecond()))
	for _, m := range r.Metrics[1:] { // the first is the rate
		t.Add(m.Name, reports.Spell(m.Name, m.Value))
	}
	if r.Experiment.OnHost() {
		return t.WriteText(out)
	}
	total := r.Region.Total()
	t.Add("main memory", table.SI(float64(total.MemoryBytes), "B")+" at "+memoryRate(r))
	t.Add("instructions", table.Count(r.Instructions))
	t.Add("simulated in", table.Seconds(r.HostSeconds))
	if err := t.WriteText(out); err != nil {
		return err
	}
	fmt.Fprintln(out)
	return cyclesTable(total.Cycles, len(r.Region.SPEs)).WriteText(out)
}

func memoryRate(r *kernels.Result) string {
	return table.SI(float64(r.Region.Total().MemoryBytes)/r.Seconds, "B/s")
}

// cyclesTable returns a table of the mean cycles per SPE for each cause. cycles is the total over spes SPEs.
func cyclesTable(cycles trace.Breakdown, spes int) table.Table {
	t := table.Table{Header: []string{"Cause", "Cycles per SPE", "Share"}}
	for cause := range trace.NumCauses {
		t.Add(cause.String(), table.Count(cycles[cause]/int64(spes)), table.Percent(cycles.Share(cause)))
	}
	return t
}

// A resultWriter prints a series of results in one format. A table is held back until flush, and the other formats are
// written at once. The columns are fixed beforehand, so that the outputs of a sweep's shards can be concatenated.
type resultWriter struct {
	out     io.Writer
	format  string
	suite   bench.Suite
	heading string      // the table's heading: the parts that the experiments' names share
	keys    []string    // every key that any of the experiments has
	varying []string    // the keys whose values differ between the experiments
	listed  []string    // the keys for which the user listed several values
	metrics []string    // the names of the metrics that get a column in CSV
	pending table.Table // the rows of a table, which flush aligns and writes
}

// newResultWriter returns a writer with a column for each key of experiments, and for each metric that appears in
// samples.
func newResultWriter(e *env, format string, experiments []kernels.Experiment, samples []*kernels.Result) *resultWriter {
	w := &resultWriter{out: e.stdout, format: format, suite: e.suite}
	if format == "table" {
		w.heading = bench.SharedName(experiments).String()
	}
	w.keys, w.varying = bench.KeysOf(experiments)
	for _, r := range samples {
		for _, m := range r.Metrics {
			if !slices.Contains(w.metrics, m.Name) {
				w.metrics = append(w.metrics, m.Name)
			}
		}
	}
	return w
}

// name returns the name of r's experiment. It includes each key in w.listed, even if the key has its default value.
func (w *resultWriter) name(r *kernels.Result) kernels.Name {
	return r.Experiment.FullName(w.listed...)
}

// header writes the lines that precede the first result, if the format has any.
func (w *resultWriter) header() (err error) {
	switch w.format {
	case "bench":
		_, err = io.WriteString(w.out, bench.Units)
	case "csv":
		names := slices.Concat([]string{"experiment"}, w.keys, []string{"mode", "verified", "seconds"}, w.metrics)
		names = append(names, "instructions", "memory_bytes")
		for cause := range trace.NumCauses {
			names = append(names, causeKey(cause)+"_cycles")
		}
		err = table.Table{Header: names}.WriteCSV(w.out)
	}
	return err
}

func (w *resultWriter) write(r *kernels.Result) error {
	switch w.format {
	case "json":
		return w.writeJSON(r)
	case "bench":
		return writeBenchmark(w.out, w.suite.BenchmarkName(w.name(r)), bench.Measures(r))
	case "csv":
		return table.Table{Rows: [][]string{w.csvRow(r)}}.WriteCSV(w.out)
	}
	w.pending.Add(w.tableRow(r)...)
	return nil
}

func (w *resultWriter) tableRow(r *kernels.Result) (cells []string) {
	for _, key := range w.varying {
		cells = append(cells, cmp.Or(r.Experiment.Setting(key), table.None))
	}
	memory, dmaWait := table.None, table.None
	if !r.Experiment.OnHost() {
		memory = memoryRate(r)
		dmaWait = table.Percent(r.Region.Total().Cycles.Share(trace.DMAWait))
	}
	rate := table.SI(r.Rate(), r.Work.Unit.PerSecond())
	return append(cells, table.Seconds(r.Seconds), rate, memory, dmaWait, r.Mode)
}

// flush writes the pending table, whose columns can be aligned only when all rows are known. It does nothing in the
// other formats.
func (w *resultWriter) flush() error {
	if w.pending.Rows == nil {
		return nil
	}
	fmt.Fprintf(w.out, "%s\n\n", w.heading)
	w.pending.Header = slices.Concat(w.varying, []string{"Time", "Rate", "Main memory", "DMA wait", "Mode"})
	return w.pending.WriteText(w.out)
}

func (w *resultWriter) csvRow(r *kernels.Result) []string {
	cells := []string{w.name(r).String()}
	for _, key := range w.keys {
		cells = append(cells, r.Experiment.Setting(key))
	}
	cells = append(cells, r.Mode, strconv.FormatBool(r.Verified), table.Exact(r.Seconds))
	for _, name := range w.metrics {
		value, ok := r.Metric(name)
		if !ok {
			value = math.NaN()
		}
		cells = append(cells, table.Exact(value))
	}
	total := r.Region.Total()
	for _, n := range slices.Concat([]int64{r.Instructions, total.MemoryBytes}, total.Cycles[:]) {
		cells = append(cells, strconv.FormatInt(n, 10))
	}
	return cells
}

func (w *resultWriter) writeJSON(r *kernels.Result) error {
	o := object{
		{"experiment", w.name(r).String()},
		{"mode", r.Mode},
		{"verified", r.Verified},
		{"seconds", r.Seconds},
		{"instructions", r.Instructions},
		{"host_seconds", r.HostSeconds},
	}
	for _, m := range r.Metrics {
		o = append(o, member{m.Name, m.Value})
	}
	var keys, cycles object
	for _, key := range w.keys {
		keys = append(keys, member{key, r.Experiment.Setting(key)})
	}
	o = append(o, member{"keys", keys})
	if !r.Experiment.OnHost() {
		total := r.Region.Total()
		for cause := range trace.NumCauses {
			cycles = append(cycles, member{causeKey(cause), total.Cycles[cause]})
		}
		o = append(o, member{"memory_bytes", total.MemoryBytes}, member{"cycles", cycles})
	}
	return json.NewEncoder(w.out).Encode(o)
}
