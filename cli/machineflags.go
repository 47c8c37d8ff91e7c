package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
)

// machineFlags change the modelled machine.
type machineFlags struct {
	Set []string `sep:"none" placeholder:"KEY=VALUE" help:"Override a parameter from \"list ps3\". May be repeated."`

	MachineFile string `placeholder:"FILE" help:"A TOML file of differences from a preset."`
}

// changesMachine reports whether --set or --machine-file was given.
func (f machineFlags) changesMachine() bool { return f.Set != nil || f.MachineFile != "" }

// changes validates the flags. It returns the --set values as key=value parts of an experiment's name, and the contents
// of the machine file, which are empty if there is no file.
func (f machineFlags) changes() (parameters kernels.Parts, file string, err error) {
	for _, set := range f.Set {
		parts := kernels.SplitParts(set)
		if len(parts) != 1 || parts[0].Value == "" {
			return nil, "", fmt.Errorf("--set %s needs a key and a value, as in --set spu.dp_stall=0", set)
		}
		part := parts[0]
		if !machine.IsKey(part.Key) {
			// Set is called only for its error, which suggests the key that was probably meant.
			var scratch machine.Machine
			return nil, "", scratch.Set(part.Key, part.Value)
		}
		parameters = append(parameters, part)
	}
	if f.MachineFile == "" {
		return parameters, "", nil
	}
	file, err = files.ReadText(f.MachineFile)
	if err != nil {
		return nil, "", err
	}
	// Parse the file now, so that an error can cite the file's name. Any preset will do as the base.
	if _, err := machine.Parse(file, machine.Presets()[0]); err != nil {
		return nil, "", fmt.Errorf("%s: %w", f.MachineFile, err)
	}
	return parameters, file, nil
}

// name parses text as an experiment's name and appends the --set values to it. It also returns the contents of the
// machine file.
func (f machineFlags) name(text string) (name kernels.Name, file string, err error) {
	parameters, file, err := f.changes()
	if err != nil {
		return kernels.Name{}, "", err
	}
	name = kernels.SplitName(text)
	name.Parts = append(name.Parts, parameters...)
	return name, file, nil
}

// experiment returns the single experiment of suite that text names, on a machine with the flags' changes applied.
func (f machineFlags) experiment(suite bench.Suite, text string) (kernels.Experiment, error) {
	name, file, err := f.name(text)
	if err != nil {
		return kernels.Experiment{}, err
	}
	if strings.Contains(name.String(), ",") {
		return kernels.Experiment{}, fmt.Errorf("%s lists several values; give one, or use cellbench sweep", name)
	}
	return suite.Parse(name, file)
}

// defaultPreset returns the name of the machine for a program that needs spes SPEs: the PlayStation 3 if it has enough
// of them, and otherwise the QS20, a server with two chips.
func defaultPreset(spes int) string {
	ps3, _ := machine.Preset("ps3") // a built-in name
	if spes <= ps3.SPEs() {
		return "ps3"
	}
	return "qs20"
}

// machine returns the preset called name, with the flags' changes applied. If neither name nor the machine file chooses
// a preset, it uses the default for a program that needs spes SPEs.
func (f machineFlags) machine(name string, spes int) (m machine.Machine, err error) {
	parameters, file, err := f.changes()
	if err != nil {
		return m, err
	}
	name = strings.ToLower(name)
	fallback := cmp.Or(name, defaultPreset(spes))
	m, err = machine.Parse(file, fallback)
	if err != nil {
		return m, err
	}
	if name != "" && m.Name != name {
		return m, fmt.Errorf("--machine is %s, but the machine file starts from %s; change one", name, m.Name)
	}
	for _, part := range parameters {
		if err := m.Set(part.Key, part.Value); err != nil {
			return m, err
		}
	}
	return m, nil
}
