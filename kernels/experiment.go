package kernels

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// Host is the name of the machine that this program runs on.
const Host = "host"

// An Experiment is a kernel with a value for each of its keys.
type Experiment struct {
	Kernel *Kernel
	// Machine is the modelled machine; it is zero on the host.
	Machine machine.Machine

	values map[string]string // shared between copies, so never changed in place
}

// OnHost reports whether the experiment runs natively, rather than on the model.
func (e Experiment) OnHost() bool { return e.Machine.Name == "" }

func (e Experiment) machineName() string { return cmp.Or(e.Machine.Name, Host) }

// Set records a value that was read from an input file, such as a size, for one of the keys in [Kernel.Keys]. It
// returns an error if the value is out of range, or if it contradicts the key's present value. A default value is
// never contradicted, only replaced.
func (e *Experiment) Set(name string, value int) error {
	i := slices.IndexFunc(e.Kernel.Keys, func(key Key) bool { return key.Name == name })
	if i < 0 {
		return fmt.Errorf("%s has no key %q", e.Kernel.Name, name)
	}
	return e.set(e.Kernel.Keys[i], strconv.Itoa(value))
}

// SetCase is like Set, for the key "case". The other keys keep their values, even if their defaults depend on the
// case.
func (e *Experiment) SetCase(value string) error {
	if e.Kernel.Cases == nil {
		return fmt.Errorf("%s has no cases", e.Kernel.Name)
	}
	return e.set(e.Kernel.caseKey(), value)
}

// set gives key a value that comes from an input file, as [Experiment.Set] describes.
func (e *Experiment) set(key Key, value string) error {
	text, err := key.check(value)
	if err != nil {
		return fmt.Errorf("the input's %w", err)
	}
	was := e.values[key.Name]
	chosen := was != e.defaultOf(key)
	if chosen && was != text {
		return fmt.Errorf("the name says %s=%s, but the input has %s; leave it out of the name", key.Name, was, text)
	}
	e.values = maps.Clone(e.values)
	e.values[key.Name] = text
	return nil
}

// Value returns a key's value, or "" if there is no such key.
func (e Experiment) Value(key string) string { return e.values[key] }

// Setting is like Value, but key may also be a machine parameter, such as spu.dp_stall.
func (e Experiment) Setting(key string) string {
	value := e.values[key]
	if value != "" || e.OnHost() {
		return value
	}
	return e.Machine.Get(key)
}

// Int returns a key's value as a whole number, or 0 if the key is missing or its value is not a whole number.
func (e Experiment) Int(key string) int {
	n, _ := strconv.Atoi(e.values[key])
	return n
}

// Float returns a key's value as a real number, or 0 if the key is missing or its value is not a number.
func (e Experiment) Float(key string) float64 {
	x, _ := strconv.ParseFloat(e.values[key], 64)
	return x
}

// Case returns the value of the key "case", or "" if the kernel has no cases.
func (e Experiment) Case() string { return e.values["case"] }

// Variant returns the value of the key "variant", or "" if the kernel has no variants.
func (e Experiment) Variant() string { return e.values["variant"] }

// SPEs returns the number of SPEs to use, or 0 on the host.
func (e Experiment) SPEs() int { return e.Int("spes") }

// Threads returns the number of host threads to use, or 0 on a Cell.
func (e Experiment) Threads() int { return e.Int("threads") }

// Workers returns SPEs on a Cell, and Threads on the host.
func (e Experiment) Workers() int {
	if e.OnHost() {
		return e.Threads()
	}
	return e.SPEs()
}

// Placement returns the value of the key "memory", which says which chip of a two-chip machine holds the data.
// It is meaningful only on a Cell.
func (e Experiment) Placement() cellmodel.Placement {
	return cellmodel.Placement(slices.Index(cellmodel.Placements, e.values["memory"]))
}

// String returns the experiment's canonical name, which [Kernel.Parse] reads back.
func (e Experiment) String() string { return e.FullName().String() }

// FullName returns the experiment's canonical name. The name lists every key, except an Implied key that has its
// default value, and then the machine parameters that differ from the preset.
//
// The keys and parameters in always are listed even at their defaults, so that all the names of a sweep can have
// the same parts.
func (e Experiment) FullName(always ...string) Name {
	name := Name{Kernel: e.Kernel.Name}
	for _, key := range e.Keys() {
		value := e.values[key.Name]
		omitted := key.Implied && value == e.defaultOf(key)
		if !omitted || slices.Contains(always, key.Name) {
			name.Parts = append(name.Parts, Part{Key: key.Name, Value: value})
		}
	}
	if !e.OnHost() {
		name.Parts = append(name.Parts, e.parameterParts(always)...)
	}
	return name
}

// parameterParts returns a part for each machine parameter that differs from the preset or is in always, in the order
// of [machine.Keys].
func (e Experiment) parameterParts(always []string) Parts {
	listed := slices.Clone(always)
	for _, change := range e.Machine.Changes() {
		listed = append(listed, change.Key)
	}
	if len(listed) == 0 {
		return nil
	}
	var parts Parts
	for _, key := range machine.Keys() {
		if slices.Contains(listed, key) {
			parts = append(parts, Part{Key: key, Value: e.Machine.Get(key)})
		}
	}
	return parts
}
