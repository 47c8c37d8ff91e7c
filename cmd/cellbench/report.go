package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/reports"
)

type reportCmd struct {
	Out   string   `placeholder:"DIR" help:"Folder for RESULTS.md, index.html and plots/figures: by default this one, or with --study one named after the studies."`
	Study []string `placeholder:"NAME" help:"Write only these studies, such as gemm or fft."`
	PNG   bool     `name:"png" help:"Also write each figure as PNG."`
	Check bool     `help:"Write nothing, and fail unless the folder already holds this report."`
	exactFlag
}

func (*reportCmd) Help() string {
	return `Example:

  cellbench report --study gemm --out gemm-report`
}

func (c *reportCmd) Run(e *env) error {
	if c.Out == "" && c.Study != nil { // so that a part never replaces the whole
		c.Out = "report-" + strings.Join(c.Study, "-")
	}
	c.Out = cmp.Or(c.Out, ".")
	if err := reports.CheckDir(c.Out); err != nil {
		return err
	}
	bar := newProgress(e, "simulating")
	report, err := reports.Build(e.ctx, reports.Options{Studies: c.Study, Exact: c.Exact, Progress: bar.count})
	if bar.clear(); err != nil {
		return err
	}
	if c.Check {
		return report.Check(c.Out)
	}
	if err := report.Save(c.Out); err != nil {
		return err
	}
	fmt.Fprintf(e.stderr, "Wrote %s, with its figures and index.html.\n", filepath.Join(c.Out, "RESULTS.md"))
	if c.PNG {
		return report.SavePNG(c.Out)
	}
	return nil
}
