package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/plots"
)

// bicOutputFlags choose how evaluate, identify and demo show their result.
type bicOutputFlags struct {
	Top    int    `default:"3" help:"Matches to show for each probe."`
	Format string `enum:"table,csv,json" default:"table" help:"One of table, csv and json."`
	Plot   string `placeholder:"FILE" help:"Draw the cumulative match curve in this .svg or .png file."`
}

// check validates the flags before any work is done. It rejects a plot that would overwrite any of the files in inputs.
func (f bicOutputFlags) check(inputs ...string) error {
	switch {
	case f.Top < 1:
		return fmt.Errorf("--top is %d: ask for 1 match or more", f.Top)
	case f.Plot == "":
		return nil
	}
	return cmp.Or(plots.CheckName(f.Plot), files.Distinct(f.Plot, inputs...))
}

// notes returns the writer for remarks to the user. That is standard output for a table, and standard error for CSV or
// JSON, whose output must stay machine-readable.
func (f bicOutputFlags) notes(e *env) io.Writer {
	if f.Format == "table" {
		return e.stdout
	}
	return e.stderr
}

// show prints id in the chosen format, and saves the plot if --plot asks for one.
func (f bicOutputFlags) show(e *env, id bic.Identification) error {
	if f.Plot != "" {
		if id.Scored == 0 {
			return errors.New("there is no curve to plot, as no probe's person is known to be in the gallery: " +
				"say who is who with --people")
		}
		if err := plots.Save(f.Plot, matchCurve(id)); err != nil {
			return err
		}
	}
	switch f.Format {
	case "json":
		return json.NewEncoder(e.stdout).Encode(id)
	case "csv":
		return writeMatchesCSV(e.stdout, id)
	}
	return writeMatchesTable(e.stdout, id)
}

// matchCurve returns the cumulative match curve: for each rank r, the percentage of probes whose person is among their
// r closest matches.
func matchCurve(id bic.Identification) plots.Lines {
	var curve plots.Curve
	for r, share := range id.Curve {
		curve.Points = append(curve.Points, plots.XY{X: float64(r + 1), Y: 100 * share})
	}
	return plots.Lines{
		Title:  fmt.Sprintf("Cumulative match of %d probes: %.1f%% at rank 1", id.Scored, 100*id.Curve[0]),
		X:      plots.Axis{Label: "Rank"},
		Y:      plots.Axis{Label: "Probes identified", Unit: "%", Max: 100},
		Curves: []plots.Curve{curve},
	}
}

func writeMatchesTable(out io.Writer, id bic.Identification) error {
	const gap = 2 // spaces between columns
	w := tabwriter.NewWriter(out, 0, 0, gap, ' ', 0)
	if len(id.Rankings) > 0 {
		fmt.Fprintln(w, "probe\trank\tclosest matches and their distances (* is the same person)")
	}
	for _, r := range id.Rankings {
		cells := []string{r.Probe, "-"}
		if r.Rank > 0 {
			cells[1] = strconv.Itoa(r.Rank)
		}
		for _, m := range r.Matches {
			mark := " "
			if m.Correct {
				mark = "*"
			}
			cells = append(cells, fmt.Sprintf("%s%s %#.4g", m.Name, mark, m.Distance))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	if id.Scored == 0 {
		fmt.Fprintln(w, "\nNo probe's person is known to be in the gallery. "+
			"For the accuracy, say who is who with --people.")
		return w.Flush()
	}
	accuracy := id.Curve[0]
	identified := accuracy * float64(id.Scored)
	fmt.Fprintf(w, "\nRank-1 accuracy: %.1f%% (%.0f of %d probes)\n", 100*accuracy, identified, id.Scored)
	unscored := len(id.Rankings) - id.Scored
	if unscored > 0 {
		fmt.Fprintf(w, "Probes left out, as the gallery has no other image of their person: %d\n", unscored)
	}
	return w.Flush()
}

func writeMatchesCSV(out io.Writer, id bic.Identification) error {
	t := table.Table{Header: []string{"probe", "rank", "match", "distance", "correct"}}
	for _, r := range id.Rankings {
		for i, m := range r.Matches {
			t.Add(r.Probe, strconv.Itoa(i+1), m.Name, fmt.Sprint(m.Distance), fmt.Sprint(m.Correct))
		}
	}
	return t.WriteCSV(out)
}
