package cli

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
	"github.com/cellbench/cellbench/reports"
)

// hostCmd times the native kernels. Its times vary from run to run, so the report leaves them out.
type hostCmd struct {
	Repeats int    `default:"7" help:"Measurements of each kernel; a 95% interval needs six."`
	Plot    string `placeholder:"FILE" help:"Draw the rates in this .svg or .png file."`
}

func (*hostCmd) Help() string {
	return `Example:

  cellbench host --plot host.svg`
}

func (c *hostCmd) Run(e *env) error {
	const mostRepeats = 1000 // a choice: far more than an interval needs, so it refuses only a typing mistake
	if c.Repeats < 1 || c.Repeats > mostRepeats {
		return fmt.Errorf("--repeats is %d; use 1 to %d", c.Repeats, mostRepeats)
	}
	if err := checkPlots([]string{c.Plot}, nil); err != nil {
		return err
	}
	bar := newProgress(e, "measurements")
	t, figure, err := c.measure(e, bar)
	bar.clear()
	if err != nil {
		return err
	}
	if err := t.WriteText(e.stdout); err != nil {
		return err
	}
	if c.Plot == "" {
		return nil
	}
	return plots.Save(c.Plot, figure)
}

// measure times the suite's native kernels, and returns the results both as a table and as a plot.
func (c *hostCmd) measure(e *env, bar *progress) (table.Table, plots.Figure, error) {
	if e.custom {
		return reports.HostSuite(e.ctx, e.suite, c.Repeats, bar.count)
	}
	return reports.Host(e.ctx, c.Repeats, bar.count)
}
