package cli

import (
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/files"
)

// formatFlag is embedded in the commands that have machine-readable output as well as tables.
type formatFlag struct {
	Format string `enum:"table,csv,json,bench" default:"table" help:"One of table, csv, json, and bench for benchstat."`
}

// exactFlag is embedded in the commands that simulate in fast mode unless --exact is given.
type exactFlag struct {
	Exact bool `xor:"mode" help:"Execute every instruction and verify every output, which takes far longer."`
	Fast  bool `xor:"mode" help:"Find the times without computing the outputs (the default)."`
}

func (f exactFlag) mode() cellmodel.Mode {
	if f.Exact {
		return cellmodel.Exact
	}
	return cellmodel.Fast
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
		if err := cmp.Or(files.Distinct(path, inputs...), files.CheckWritable(path)); err != nil {
			return err
		}
	}
	return nil
}
