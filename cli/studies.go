package cli

import (
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
	"github.com/cellbench/cellbench/reports"
)

// This file has two commands whose results the report leaves out: sensitivity takes too long, and the times that host
// measures vary from run to run.

type sensitivityCmd struct {
	Study []string `placeholder:"NAME" help:"Only these studies."`
}

func (*sensitivityCmd) Help() string {
	return `Example:

  cellbench sensitivity --study tdfir`
}

func (c *sensitivityCmd) Run(e *env) error {
	bar := newProgress(e, "experiments")
	t, legend, err := c.table(e, bar)
	bar.clear()
	if err != nil {
		return err
	}
	fmt.Fprintf(e.stdout, "%s with a parameter 20%% lower / higher.\n\n", legend)
	return t.WriteText(e.stdout)
}

func (c *sensitivityCmd) table(e *env, bar *progress) (t table.Table, legend string, err error) {
	if e.custom {
		t, err = reports.SensitivityPlain(e.ctx, e.suite, c.Study, bar.count)
		return t, "Each kernel's time, and its change in percent", err
	}
	t, err = reports.Sensitivity(e.ctx, c.Study, bar.count)
	return t, "Each study's mean error over its scored numbers, and its change in points", err
}

type hostCmd struct {
	Repeats int    `default:"7" help:"Measurements of each kernel; a 95% interval needs six."`
	Plot    string `placeholder:"FILE" help:"Draw the rates in this .svg or .png file."`
}

func (*hostCmd) Help() string {
	return `Example:

  cellbench host --plot host.svg`
}

func (c *hostCmd) Run(e *env) error {
	const mostRepeats = 1000
	if c.Repeats < 1 || c.Repeats > mostRepeats {
		return fmt.Errorf("--repeats is %d; use 1 to %d", c.Repeats, mostRepeats)
	}
	if c.Plot != "" {
		if err := cmp.Or(plots.CheckName(c.Plot), files.CheckWritable(c.Plot)); err != nil {
			return err
		}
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

func (c *hostCmd) measure(e *env, bar *progress) (table.Table, plots.Figure, error) {
	if e.custom {
		return reports.HostPlain(e.ctx, e.suite, c.Repeats, bar.count)
	}
	return reports.Host(e.ctx, c.Repeats, bar.count)
}
