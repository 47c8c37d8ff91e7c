package cli

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/plots"
)

// checkPlots is like checkOutputs, for outputs that are plots. It also checks that each name gives a plot's format.
func checkPlots(outputs, inputs []string) error {
	for _, path := range outputs {
		if err := checkPlotName(path); err != nil {
			return err
		}
	}
	return checkOutputs(outputs, inputs)
}

// checkPlotName returns an error unless path gives a plot's format. It accepts "", which asks for no plot.
func checkPlotName(path string) error {
	if path == "" {
		return nil
	}
	return plots.CheckName(path)
}

// checkOutputs returns an error if any path in outputs cannot be written, or would overwrite an input or another
// output. It ignores empty paths. Commands call it before they start any long work.
func checkOutputs(outputs, inputs []string) error {
	var checked []string
	for _, path := range outputs {
		if path == "" {
			continue
		}
		for _, earlier := range checked {
			if files.SameOutput(earlier, path) {
				return fmt.Errorf("two outputs are named %s: rename one", path)
			}
		}
		checked = append(checked, path)
		if err := files.Distinct(path, inputs...); err != nil {
			return err
		}
		if err := files.CheckWritable(path); err != nil {
			return err
		}
	}
	return nil
}
