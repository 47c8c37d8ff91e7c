package cli

import "github.com/cellbench/cellbench/cellmodel"

// formatFlag is embedded in the commands that can write tables, CSV, JSON and benchstat's format.
type formatFlag struct {
	Format string `enum:"table,csv,json,bench" default:"table" help:"One of table, csv, json, and bench for benchstat."`
}

// exactFlag is embedded in the commands that simulate in fast mode unless --exact is given. Fast is never read:
// its flag only lets a user spell out the default.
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
