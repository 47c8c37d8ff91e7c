package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/reports"
)

// write writes comparisons in the chosen format. A table is followed by the score of each role.
func (c *compareCmd) write(out io.Writer, comparisons []reports.Comparison) error {
	switch c.Format {
	case "csv":
		return writeComparisonsCSV(out, comparisons)
	case "json":
		return writeComparisonsJSON(out, comparisons)
	case "bench":
		for _, comparison := range comparisons {
			if err := writeComparisonBenchmarks(out, comparison); err != nil {
				return err
			}
		}
		return nil
	}
	if err := reports.ComparisonTable(comparisons).WriteText(out); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nModelled in %v mode.\n", c.mode())
	for _, role := range data.Roles {
		writeScore(out, role, reports.ScoreOf(comparisons, role))
	}
	return nil
}

// writeScore writes a one-line summary of the rows that have the given role. It writes nothing for the roles
// [data.Suspect] and [data.Context].
func writeScore(out io.Writer, role data.Role, score reports.Score) {
	if score.Count == 0 {
		return
	}
	mean, worst := table.Percent(score.Mean), table.Percent(score.Worst)
	switch {
	case role.Scored():
		fmt.Fprintf(out, "%s: %d, off by %s on average and %s at worst\n", role, score.Count, mean, worst)
	case role == data.Bound:
		fmt.Fprintf(out, "%s: %d, of which the model meets %d\n", role, score.Count, score.Agreeing)
	case role == data.Original:
		fmt.Fprintf(out, "%s: %d, not published but the authors' code on this model; "+
			"ours is off by %s on average and %s at worst\n",
			role, score.Count, mean, worst)
	}
}

// errorPercent returns the model's signed error as a percentage, or NaN if the row is only a lower bound.
func errorPercent(c reports.Comparison) float64 { return 100 * c.Miss() }

func writeComparisonsCSV(out io.Writer, comparisons []reports.Comparison) error {
	t := table.Table{Header: []string{"experiment", "metric", "role", "published", "modelled", "error_pct"}}
	for _, c := range comparisons {
		t.Add(c.Experiment, c.Metric, string(c.Role),
			table.Exact(c.Value), table.Exact(c.Modelled), table.Exact(errorPercent(c)))
	}
	return t.WriteCSV(out)
}

func writeComparisonsJSON(out io.Writer, comparisons []reports.Comparison) error {
	for _, c := range comparisons {
		err := json.NewEncoder(out).Encode(object{
			{"experiment", c.Experiment},
			{"metric", c.Metric},
			{"role", c.Role},
			{"published", c.Value},
			{"modelled", c.Modelled},
			{"error_pct", errorPercent(c)},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writeComparisonBenchmarks writes the published and the modelled value of c as two lines of the Go benchmark format.
// Their names differ only in the key "from", so "benchstat -col /from" shows them side by side. It writes
// nothing if c has no modelled value.
func writeComparisonBenchmarks(out io.Writer, c reports.Comparison) error {
	if math.IsNaN(c.Modelled) {
		return nil
	}
	experiment, err := bench.Parse(c.Experiment)
	if err != nil {
		return err
	}
	unit := c.Metric
	scale := 1.0
	prefix, isTime := strings.CutSuffix(c.Metric, "seconds")
	if isTime { // "seconds" becomes "cell-ns/op", and "spe-seconds" becomes "cell-spe-ns/op"
		unit = "cell-" + prefix + "ns/op"
		scale = nsPerSecond
	}
	// This line tells benchstat that the values have no noise, so that one sample of each is enough.
	if _, err := fmt.Fprintf(out, "Unit %s assume=exact\n", unit); err != nil {
		return err
	}
	write := func(from string, value float64) error {
		name := bench.Catalogue.BenchmarkName(experiment.FullName()) + "/from=" + from
		return writeBenchmark(out, name, []bench.Measure{{Value: value * scale, Unit: unit}})
	}
	source := "published"
	if c.Role == data.Original || c.Role == data.Bound { // neither is a published measurement
		source = string(c.Role)
	}
	if err := write(source, c.Value); err != nil {
		return err
	}
	return write("modelled", c.Modelled)
}
