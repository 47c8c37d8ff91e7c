package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/plots"
)

// bicOutputFlags choose how evaluate, identify and demo show their result. A probe is a picture to identify, and
// the gallery holds the pictures that it is matched against.
type bicOutputFlags struct {
	Top    int    `default:"3" help:"Matches to show for each probe."`
	Format string `enum:"table,csv,json" default:"table" help:"One of table, csv and json."`
	Plot   string `placeholder:"FILE" help:"Draw the cumulative match curve in this .svg or .png file."`
}

// checkOutputFlags is like checkTopAndPlotName. It also refuses a plot that cannot be written, or would overwrite one
// of inputs.
func (f bicOutputFlags) checkOutputFlags(inputs ...string) error {
	if err := f.checkTopAndPlotName(); err != nil {
		return err
	}
	return checkOutputs([]string{f.Plot}, inputs)
}

// checkTopAndPlotName returns an error for a bad --top, or a --plot whose name gives no format.
func (f bicOutputFlags) checkTopAndPlotName() error {
	if f.Top < 1 {
		return fmt.Errorf("--top is %d: ask for 1 match or more", f.Top)
	}
	return checkPlotName(f.Plot)
}

// notes returns the writer for remarks to the user. That is standard output for a table, and standard error for CSV or
// JSON, whose output must stay machine-readable.
func (f bicOutputFlags) notes(e *env) io.Writer {
	if f.Format == "table" {
		return e.stdout
	}
	return e.stderr
}

// show prints result in the chosen format, and saves the plot if --plot asks for one.
func (f bicOutputFlags) show(e *env, result bic.Identification) error {
	if f.Plot != "" {
		if result.Scored == 0 {
			return errors.New("there is no curve to plot, as no probe's person is known to be in the gallery: " +
				"say who is who with --people")
		}
		if err := plots.Save(f.Plot, matchCurve(result)); err != nil {
			return err
		}
	}
	switch f.Format {
	case "json":
		return json.NewEncoder(e.stdout).Encode(result)
	case "csv":
		return writeMatchesCSV(e.stdout, result)
	}
	return writeMatchesTable(e.stdout, result)
}

// matchCurve returns the cumulative match curve: for each rank r, the percentage of probes whose person is among their
// r closest matches. At least one probe must be scored.
func matchCurve(result bic.Identification) plots.Lines {
	var curve plots.Curve
	for i, share := range result.Curve {
		rank := i + 1
		curve.Points = append(curve.Points, plots.XY{X: float64(rank), Y: 100 * share})
	}
	accuracy := table.Percent(result.Curve[0])
	return plots.Lines{
		Title:  fmt.Sprintf("Cumulative match of %d probes: %s at rank 1", result.Scored, accuracy),
		X:      plots.Axis{Label: "Rank"},
		Y:      plots.Axis{Label: "Probes identified", Unit: "%", Max: 100},
		Curves: []plots.Curve{curve},
	}
}

// writeMatchesTable writes a row for each of result's rankings, and then the accuracy. A row's rank is the position of
// the probe's first correct match.
func writeMatchesTable(out io.Writer, result bic.Identification) error {
	// A table.Table does not fit: its rows must be as long as its header, and here one heading spans all the matches.
	const (
		minWidth = 0
		tabWidth = 0 // unused, since the padding is spaces
		gap      = 2 // spaces between columns
		flags    = 0
	)
	w := tabwriter.NewWriter(out, minWidth, tabWidth, gap, ' ', flags)
	if len(result.Rankings) > 0 {
		fmt.Fprintln(w, "probe\trank\tclosest matches and their distances (* is the same person)")
	}
	for _, r := range result.Rankings {
		rank := "-"
		if r.Rank != bic.NoRank {
			rank = strconv.Itoa(r.Rank)
		}
		cells := []string{r.Probe, rank}
		for _, m := range r.Matches {
			mark := " "
			if m.Correct {
				mark = "*"
			}
			cells = append(cells, fmt.Sprintf("%s%s %#.4g", m.Name, mark, m.Distance))
		}
		row := strings.Join(cells, "\t")
		fmt.Fprintln(w, terminalText([]byte(row))) // the names come from files
	}
	writeAccuracy(w, result)
	return w.Flush()
}

// writeAccuracy writes the share of the scored probes whose closest match is correct, and counts the probes that are
// not scored. The number of identified probes comes from the curve, as evaluate removes them from result.Rankings.
func writeAccuracy(w io.Writer, result bic.Identification) {
	if result.Scored == 0 {
		fmt.Fprintln(w, "\nNo probe's person is known to be in the gallery. "+
			"For the accuracy, say who is who with --people.")
		return
	}
	accuracy := result.Curve[0]
	identified := accuracy * float64(result.Scored)
	fmt.Fprintf(w, "\nRank-1 accuracy: %s (%.0f of %d probes)\n", table.Percent(accuracy), identified, result.Scored)
	unscored := 0
	for _, r := range result.Rankings {
		if r.Rank == bic.NoRank {
			unscored++
		}
	}
	if unscored > 0 {
		fmt.Fprintf(w, "Probes left out, as the gallery has no other image of their person: %d\n", unscored)
	}
}

// writeMatchesCSV writes a row for each match of each probe. A row's rank is the position of that match, from 1.
func writeMatchesCSV(out io.Writer, result bic.Identification) error {
	t := table.Table{Header: []string{"probe", "rank", "match", "distance", "correct"}}
	for _, r := range result.Rankings {
		for i, m := range r.Matches {
			t.Add(r.Probe, strconv.Itoa(i+1), m.Name, table.Exact(m.Distance), fmt.Sprint(m.Correct))
		}
	}
	return t.WriteCSV(out)
}
