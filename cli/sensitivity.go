package cli

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/reports"
)

// sensitivityCmd varies each estimated parameter. That takes too long to be part of the report.
type sensitivityCmd struct {
	Study []string `placeholder:"NAME" help:"Only these studies."`
}

func (*sensitivityCmd) Help() string {
	return `Example:

  cellbench sensitivity --study tdfir`
}

func (c *sensitivityCmd) Run(e *env) error {
	bar := newProgress(e, "experiments")
	t, legend, err := c.measure(e, bar)
	bar.clear()
	if err != nil {
		return err
	}
	fmt.Fprintf(e.stdout, "%s with a parameter %d%% lower / higher.\n", legend, reports.SensitivityPercent)
	fmt.Fprint(e.stdout, "A parameter that takes only whole numbers is rounded, and moves by at least 1.\n\n")
	return t.WriteText(e.stdout)
}

// measure runs the suite with each parameter varied. It returns the results, and words that say what the cells hold.
func (c *sensitivityCmd) measure(e *env, bar *progress) (t table.Table, legend string, err error) {
	if e.custom {
		t, err = reports.SensitivityPlain(e.ctx, e.suite, c.Study, bar.count)
		return t, "Each kernel's time, and its change in percent", err
	}
	t, err = reports.Sensitivity(e.ctx, c.Study, bar.count)
	return t, "Each study's mean error over its scored numbers, and its change in points", err
}
