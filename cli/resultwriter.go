package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// A resultWriter prints a series of results in one format. A table is held back until flush, and the other formats are
// written at once. The columns are fixed beforehand, so that the outputs of a sweep's shards can be concatenated.
type resultWriter struct {
	out     io.Writer
	format  string // a value of --format
	suite   bench.Suite
	heading string      // the table's heading: the parts that the experiments' names share
	keys    []string    // every key that any of the experiments has
	varying []string    // the keys whose values differ between the experiments
	listed  []string    // those of varying that the user named; empty unless the caller sets it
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
		names = append(names, causeColumns()...)
		err = table.Table{Header: names}.WriteCSV(w.out)
	}
	return err
}

// write prints r, or adds it to the pending table.
func (w *resultWriter) write(r *kernels.Result) error {
	switch w.format {
	case "json":
		return w.writeJSON(r)
	case "bench":
		name := w.suite.BenchmarkName(w.name(r))
		return writeBenchmark(w.out, name, bench.Measures(r))
	case "csv":
		return table.Table{Rows: [][]string{w.csvRow(r)}}.WriteCSV(w.out)
	}
	w.pending.Add(w.tableRow(r)...)
	return nil
}

// tableRow returns r's cells, in the order of the headings that flush writes.
func (w *resultWriter) tableRow(r *kernels.Result) (cells []string) {
	for _, key := range w.varying {
		cells = append(cells, cmp.Or(r.Experiment.Setting(key), table.None))
	}
	memory, dmaWait := table.None, table.None
	if !r.Experiment.OnHost() {
		memory = table.SI(r.MemoryRate(), "B/s")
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

// csvRow returns r's cells, in the order of the headings that header writes. A run on the host has 0 for its
// instructions, memory bytes and cycles.
func (w *resultWriter) csvRow(r *kernels.Result) []string {
	cells := []string{w.name(r).String()}
	for _, key := range w.keys {
		cells = append(cells, r.Experiment.Setting(key))
	}
	cells = append(cells, r.Mode, strconv.FormatBool(r.Verified), table.Exact(r.Seconds))
	for _, name := range w.metrics {
		cell := "" // stays empty if this experiment lacks the metric
		if value, ok := r.Metric(name); ok {
			cell = table.Exact(value)
		}
		cells = append(cells, cell)
	}
	total := r.Region.Total()
	counts := append([]int64{r.Instructions, total.MemoryBytes}, total.Cycles[:]...)
	for _, n := range counts {
		cells = append(cells, strconv.FormatInt(n, 10))
	}
	return cells
}

// writeJSON writes r as one object on one line.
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
	var keys object
	for _, key := range w.keys {
		keys = append(keys, member{key, r.Experiment.Setting(key)})
	}
	o = append(o, member{"keys", keys})
	if !r.Experiment.OnHost() {
		total := r.Region.Total()
		o = append(o, member{"memory_bytes", total.MemoryBytes}, member{"cycles", causeObject(total.Cycles)})
	}
	return json.NewEncoder(w.out).Encode(o)
}
