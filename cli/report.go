package cli

import (
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/reports"
)

// reportCmd writes the report, or checks that a saved one is up to date.
type reportCmd struct {
	Out   string   `placeholder:"DIR" help:"Folder for RESULTS.md, index.html and plots/figures."`
	Study []string `placeholder:"NAME" help:"Write only these studies, such as gemm or fft."`
	PNG   bool     `name:"png" help:"Also write each plot as PNG."`
	Check bool     `help:"Write nothing, and fail unless the folder already holds this report."`
	exactFlag
}

func (*reportCmd) Help() string {
	return `The default folder is the current one. With --study, it is named after the studies.

Example:

  cellbench report --study gemm --out gemm-report`
}

func (c *reportCmd) Run(e *env) error {
	dir := c.dir()
	if !c.Check { // refuse an unusable folder now, before the simulations
		if err := reports.CheckDir(dir); err != nil {
			return err
		}
	}
	bar := newProgress(e, "simulating")
	report, err := buildReport(e, reports.Options{Studies: c.Study, Exact: c.Exact, Progress: bar.count})
	bar.clear()
	if err != nil {
		return err
	}
	if c.Check {
		return report.Check(dir)
	}
	setAside, err := report.Save(dir, c.PNG)
	if setAside != "" { // said even if Save then failed
		e.messagef("The earlier report has no checksums, so it may hold your changes. It is now in %s.\n",
			setAside)
	}
	if err != nil {
		return err
	}
	e.messagef("Wrote %s, with its plots and index.html.\n", filepath.Join(dir, "RESULTS.md"))
	return nil
}

// dir returns the report's folder. By default a partial report gets its own, to keep the full report intact.
func (c *reportCmd) dir() string {
	switch {
	case c.Out != "":
		return c.Out
	case c.Study != nil:
		return "report-" + strings.Join(c.Study, "-")
	}
	return "."
}

// buildReport runs the simulations. A custom suite has no published numbers, so its report shows only the runs.
func buildReport(e *env, options reports.Options) (*reports.Report, error) {
	if e.custom {
		return reports.BuildPlain(e.ctx, e.program, e.suite, options)
	}
	return reports.Build(e.ctx, options)
}
