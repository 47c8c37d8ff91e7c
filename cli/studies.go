package cli

import (
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/plots"
	"github.com/cellbench/cellbench/reports"
)

// These commands print what is too slow, or too changeable, for the report.

type sensitivityCmd struct {
	Study []string `placeholder:"NAME" help:"Only these studies."`
}

func (*sensitivityCmd) Help() string {
	return `Example:

  cellbench sensitivity --study tdfir`
}

func (c *sensitivityCmd) Run(e *env) error {
	bar := newProgress(e, "experiments")
	t, err := reports.Sensitivity(e.ctx, c.Study, bar.count)
	bar.clear()
	if err != nil {
		return err
	}
	fmt.Fprint(e.stdout, "Each study's mean error over its scored figures, and its change in points with a parameter 20% lower / higher.\n\n")
	return t.WriteText(e.stdout)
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
	if c.Repeats < 1 || c.Repeats > 1000 {
		return fmt.Errorf("--repeats is %d; use 1 to 1000", c.Repeats)
	}
	if c.Plot != "" {
		if err := cmp.Or(plots.CheckName(c.Plot), files.CheckWritable(c.Plot)); err != nil {
			return err
		}
	}
	bar := newProgress(e, "measurements")
	t, figure, err := reports.Host(e.ctx, c.Repeats, bar.count)
	bar.clear()
	if err != nil {
		return err
	}
	if err := t.WriteText(e.stdout); err != nil || c.Plot == "" {
		return err
	}
	return plots.Save(c.Plot, figure)
}
