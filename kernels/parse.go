package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/suggest"
)

// Parse reads an experiment's name: the kernel's name followed by key=value parts in any order, all separated by
// slashes. A key that is left out takes its [Key.Default]. A key may also be a machine parameter, such as
// spu.dp_stall.
func (k *Kernel) Parse(name string) (Experiment, error) { return k.ParseName(SplitName(name), "") }

// ParseName is like Parse, for a name that is already split. machineFile is the text of a TOML file that changes
// the machine's parameters (see [machine.Parse]), or "". Parameters in the name override those in the file.
func (k *Kernel) ParseName(name Name, machineFile string) (Experiment, error) {
	given, err := k.givenValues(name)
	if err != nil {
		return Experiment{}, err
	}
	e := Experiment{Kernel: k, values: map[string]string{}}
	if err := e.chooseMachine(given, machineFile); err != nil {
		return Experiment{}, err
	}
	keys := e.Keys()
	if err := e.refuseUnknown(given, keys); err != nil {
		return Experiment{}, err
	}
	// Some defaults depend on the case, which is set before them because it is the first key.
	for _, key := range keys {
		value, ok := given[key.Name]
		if !ok {
			e.values[key.Name] = e.defaultOf(key)
			continue
		}
		e.values[key.Name], err = key.check(value)
		if err != nil {
			return Experiment{}, fmt.Errorf("%s on %s: %w", k.Name, e.machineName(), err)
		}
	}
	return e, nil
}

// givenValues maps each key of a name to its value. It returns an error if the name is for another kernel, if a
// part is not key=value, or if a key has two different values.
func (k *Kernel) givenValues(name Name) (map[string]string, error) {
	if name.Kernel != k.Name {
		return nil, fmt.Errorf("%q is not an experiment of %s", name, k.Name)
	}
	given := map[string]string{}
	for _, part := range name.Parts {
		if part.Key == "" || part.Value == "" {
			return nil, fmt.Errorf("%q is not a key and a value; write a name as in %s/spes=1", part, k.Name)
		}
		before, twice := given[part.Key]
		if twice && before != part.Value {
			return nil, fmt.Errorf("%s is both %s and %s; keep one", part.Key, before, part.Value)
		}
		given[part.Key] = part.Value
	}
	return given, nil
}

// chooseMachine sets the experiment's machine, from the given keys and the text of a machine file. It deletes the
// machine's parameters from given. For the host, it leaves e.Machine zero.
func (e *Experiment) chooseMachine(given map[string]string, file string) error {
	k := e.Kernel
	defaultMachine := cmp.Or(k.Machine, "ps3")
	wanted := cmp.Or(given["machine"], defaultMachine)
	if wanted == Host {
		if k.HostVariants == nil {
			return fmt.Errorf("%s does not run on the host; use machine=%s", k.Name, defaultMachine)
		}
		if file != "" {
			return errors.New("a machine file describes a Cell; leave it out for machine=host")
		}
		return nil
	}
	// The host is listed only so that a misspelling of it gets a suggestion.
	anyMachine := Key{Name: "machine", Values: append(machine.Presets(), Host)}
	_, err := anyMachine.check(wanted)
	if err != nil {
		return err
	}
	e.Machine, err = machine.Parse(file, wanted) // starts from wanted, unless the file names a preset
	if err != nil {
		return fmt.Errorf("machine file: %w", err)
	}
	if given["machine"] != "" && e.Machine.Name != wanted {
		return fmt.Errorf("the name says machine=%s, but the machine file starts from %s; change one",
			wanted, e.Machine.Name)
	}
	return e.setParameters(given)
}

// setParameters applies the given keys that are the machine's parameters, and deletes them from given.
func (e *Experiment) setParameters(given map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !machine.IsKey(key) {
			continue
		}
		if err := e.Machine.Set(key, given[key]); err != nil {
			return err
		}
		delete(given, key)
	}
	return nil
}

// refuseUnknown returns an error, with a suggestion, if given has a key that is not among keys.
func (e Experiment) refuseUnknown(given map[string]string, keys []Key) error {
	var known []string
	for _, key := range keys {
		known = append(known, key.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if slices.Contains(known, key) {
			continue
		}
		choices := known
		if !e.OnHost() {
			choices = slices.Concat(known, machine.Keys())
		}
		// The machine's parameters may be suggested, but are too many to list.
		advice := suggest.Or(key, choices, "its keys are "+strings.Join(known, ", "))
		return fmt.Errorf("%s on %s has no key %q; %s", e.Kernel.Name, e.machineName(), key, advice)
	}
	return nil
}
