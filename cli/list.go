package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/suggest"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// listCmd describes the kernels and the machines.
type listCmd struct {
	Name string `arg:"" optional:"" help:"A kernel, for its keys and files, or a machine, for its parameters."`
}

func (*listCmd) Help() string {
	return `Example:

  cellbench list gemm`
}

func (c *listCmd) Run(e *env) error {
	if c.Name == "" {
		return listAll(e)
	}
	entry, err := e.suite.Find(c.Name)
	if err == nil {
		return listKernel(e.stdout, entry.Kernel)
	}
	if strings.EqualFold(c.Name, kernels.Host) {
		_, err := fmt.Fprintln(e.stdout, "The host is this computer. It is not modelled, so it has no parameters.")
		return err
	}
	m, err := machine.Preset(c.Name)
	if err != nil {
		known := append(e.suite.Names(), machine.Presets()...)
		return fmt.Errorf("there is no kernel or machine %q; %s", c.Name, suggest.OneOf(c.Name, known))
	}
	return listMachine(e.stdout, &m)
}

// listMachine writes a table of m's parameters.
func listMachine(out io.Writer, m *machine.Machine) error {
	t := table.Table{Header: []string{"Parameter", "Value", "Meaning", "Source"}}
	for _, p := range m.Parameters() {
		t.Add(p.Key, p.Value, p.Meaning, p.Source)
	}
	return t.WriteText(out)
}

// listAll writes a summary of each kernel, and then a table of the machines. The column "DP stall" is the parameter
// spu.dp_stall: the cycles for which an SPU issues nothing after a double-precision instruction.
func listAll(e *env) error {
	for _, entry := range e.suite {
		if err := summariseKernel(e.stdout, entry.Kernel); err != nil {
			return err
		}
	}
	t := table.Table{Header: []string{"Machine", "Chips", "SPEs", "GHz", "DP stall"}}
	for _, name := range machine.Presets() {
		m, _ := machine.Preset(name) // a built-in name
		t.Add(name, fmt.Sprint(m.Chips), fmt.Sprint(m.SPEs()), fmt.Sprint(m.ClockGHz), fmt.Sprint(m.SPU.DPStall))
	}
	t.Add(kernels.Host, table.None, table.None, table.None, table.None)
	if err := t.WriteText(e.stdout); err != nil {
		return err
	}
	example := e.suite[0].Kernel.Name
	_, err := fmt.Fprintf(e.stdout, "\nFor more, name a kernel or a machine: %s list %s\n", e.program, example)
	return err
}

// summariseKernel writes the few lines that describe k in the list of all kernels.
func summariseKernel(out io.Writer, k *kernels.Kernel) error {
	experiment, err := k.Parse(k.Name) // with every key at its default
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s\n  default   %v\n", k.Heading(), experiment)
	var others []string
	for _, key := range experiment.Keys() {
		if key.Name == "case" || key.Name == "variant" {
			fmt.Fprintf(out, "  %-9s %s\n", key.Name, strings.Join(key.Values, ", "))
		} else {
			others = append(others, key.Name+"="+experiment.Value(key.Name))
		}
	}
	_, err = fmt.Fprintf(out, "  keys      %s\n\n", strings.Join(others, " "))
	return err
}

// listKernel writes the full description of k: a table of its keys, and then its notes.
func listKernel(out io.Writer, k *kernels.Kernel) error {
	experiment, err := k.Parse(k.Name) // with every key at its default
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s\n\n", k.Heading())
	t := table.Table{Header: []string{"Key", "Default", "Meaning", "Values"}}
	for _, key := range experiment.Keys() {
		t.Add(key.Name, describeDefaults(key), key.Meaning, describeValues(key))
	}
	if err := t.WriteText(out); err != nil {
		return err
	}
	notes := kernelNotes(k)
	if notes != nil {
		_, err = fmt.Fprintf(out, "\n%s\n", strings.Join(notes, "\n"))
	}
	return err
}

// describeDefaults returns a key's default, followed by the default of each case that overrides it.
func describeDefaults(key kernels.Key) string {
	text := key.Default
	for _, name := range slices.Sorted(maps.Keys(key.ByCase)) {
		text += fmt.Sprintf("; %s: %s", name, key.ByCase[name])
	}
	return text
}

// describeValues returns the values that a key allows, as a list or a range. It returns "" for a key that has a Parse
// function and no Range.
func describeValues(key kernels.Key) string {
	switch {
	case key.Values != nil:
		return strings.Join(key.Values, ", ")
	case key.Parse != nil:
		return key.Range
	}
	return table.Count(key.Min) + " to " + table.Count(key.Max)
}

// kernelNotes returns lines of text that describe a kernel's host variants, files and extra flags.
func kernelNotes(k *kernels.Kernel) []string {
	var notes []string
	if k.HostVariants != nil {
		variants := strings.Join(k.HostVariants, ", ")
		notes = append(notes, "On machine=host, the variants are "+variants+", and threads takes the place of spes.")
	}
	for _, input := range k.Inputs {
		notes = append(notes, "--in   "+input)
	}
	for _, name := range k.Cases {
		for _, input := range k.InputsByCase[name] {
			notes = append(notes, "--in   for case="+name+" instead: "+input)
		}
	}
	if k.Output != "" {
		notes = append(notes, "--out  "+k.Output)
	}
	for _, extra := range k.Extras {
		notes = append(notes, "--"+extra.Name+"  "+extra.Help)
	}
	return notes
}
