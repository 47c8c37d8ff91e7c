package cli

import (
	"errors"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/reports"
)

// compareCmd is the compare command. Each published number has a role, which says what it is evidence for. A
// "fitted code shape" is a detail of a kernel's code that was chosen to match a published time.
type compareCmd struct {
	Filter  string `arg:"" optional:"" help:"Only the numbers that match, such as gemm/spes=1,6 or role=predict."`
	Without string `placeholder:"SHAPE" help:"Take a fitted code shape out of the kernel; \"list KERNEL\" names them."`
	exactFlag
	formatFlag
	machineFlags
}

func (*compareCmd) Help() string {
	return `Example:

  cellbench compare gemm/case=atb --format csv`
}

func (c *compareCmd) Run(e *env) error {
	if e.custom {
		return errors.New("these kernels have no published numbers; to set their variants side by side, use sweep")
	}
	rows, err := reports.Select(c.Filter)
	if err != nil {
		return err
	}
	for _, metric := range reports.UnpublishedMetrics(c.Filter) {
		e.messagef("%s: warning: no published number has the metric %q\n", e.program, metric)
	}
	parts, machineFile, err := c.changes()
	if err != nil {
		return err
	}
	if c.Without != "" {
		parts = append(parts, kernels.Part{Key: "without", Value: c.Without})
	}
	change := reports.Change{Keys: parts.String(), MachineFile: machineFile}
	runner := bench.NewRunner(e.ctx, c.mode())
	bar := newProgress(e, "experiments")
	runner.Progress = bar.count
	comparisons, err := reports.Compare(runner, rows, change)
	bar.clear()
	if err != nil {
		return err
	}
	for i := range comparisons { // show the experiment that was run, with its changes
		comparisons[i].Experiment = change.Name(comparisons[i].Row)
	}
	return c.write(e.stdout, comparisons)
}
