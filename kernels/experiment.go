package kernels

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/suggest"
)

// Host is the name of the machine that this program runs on.
const Host = "host"

// Heading is the kernel's name, with its summary if it has one.
func (k *Kernel) Heading() string {
	if k.Summary == "" {
		return k.Name
	}
	return k.Name + ": " + k.Summary
}

// An Experiment is a kernel with a value for each of its keys.
type Experiment struct {
	Kernel *Kernel
	// Machine is the modelled machine; it is zero on the host.
	Machine machine.Machine

	values map[string]string // shared between copies, so never changed in place
}

// Parse reads an experiment's name: the kernel's, then key=value parts in any
// order, joined by slashes. A key that is left out takes the paper's value. A
// key may also be a machine parameter, such as spu.dp_stall.
func (k *Kernel) Parse(name string) (Experiment, error) { return k.ParseName(SplitName(name), "") }

// ParseName is like Parse, with the text of a machine file that applies before
// the name's own parameters.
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
	for _, key := range keys {
		value, ok := given[key.Name]
		if !ok {
			e.values[key.Name] = e.fallback(key)
			continue
		}
		e.values[key.Name], err = key.check(value)
		if err != nil {
			return Experiment{}, fmt.Errorf("%s on %s: %w", k.Name, e.machineName(), err)
		}
	}
	return e, nil
}

// givenValues maps each key of a name to its one value.
func (k *Kernel) givenValues(name Name) (map[string]string, error) {
	if name.Kernel != k.Name {
		return nil, fmt.Errorf("%q is not an experiment of %s", name, k.Name)
	}
	given := map[string]string{}
	for _, part := range name.Parts {
		if part.Key == "" || part.Value == "" {
			return nil, fmt.Errorf("%q is not a key and a value; write a name as in %s/spes=1", part, k.Name)
		}
		if before, twice := given[part.Key]; twice && before != part.Value {
			return nil, fmt.Errorf("%s is both %s and %s; keep one", part.Key, before, part.Value)
		}
		given[part.Key] = part.Value
	}
	return given, nil
}

// chooseMachine takes the machine and its parameters out of the given keys.
func (e *Experiment) chooseMachine(given map[string]string, file string) error {
	k := e.Kernel
	defaultMachine := cmp.Or(k.Machine, "ps3")
	name := cmp.Or(given["machine"], defaultMachine)
	if name == Host {
		if k.HostVariants == nil {
			return fmt.Errorf("%s does not run on the host; use machine=%s", k.Name, defaultMachine)
		}
		if file != "" {
			return fmt.Errorf("a machine file describes a Cell; leave it out for machine=host")
		}
		return nil
	}
	anyMachine := Key{Name: "machine", Values: append(machine.Presets(), Host)}
	_, err := anyMachine.check(name)
	if err != nil {
		return err
	}
	e.Machine, err = machine.Parse(file, name)
	if err != nil {
		return fmt.Errorf("machine file: %w", err)
	}
	if given["machine"] != "" && e.Machine.Name != name {
		return fmt.Errorf("the name says machine=%s, but the machine file starts from %s; change one",
			name, e.Machine.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if machine.IsKey(key) {
			if err := e.Machine.Set(key, given[key]); err != nil {
				return err
			}
			delete(given, key)
		}
	}
	return nil
}

func (e Experiment) refuseUnknown(given map[string]string, keys []Key) error {
	var names []string
	for _, key := range keys {
		names = append(names, key.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			advice := "its keys are " + strings.Join(names, ", ")
			if !e.OnHost() {
				names = append(names, machine.Keys()...)
			}
			advice = suggest.Or(name, names, advice)
			return fmt.Errorf("%s on %s has no key %q; %s", e.Kernel.Name, e.machineName(), name, advice)
		}
	}
	return nil
}

// OnHost reports whether the experiment runs natively.
func (e Experiment) OnHost() bool { return e.Machine.Name == "" }

func (e Experiment) machineName() string { return cmp.Or(e.Machine.Name, Host) }

// Keys lists the experiment's keys, in the order of its name.
func (e Experiment) Keys() (keys []Key) {
	k := e.Kernel
	if k.Cases != nil {
		keys = append(keys, Key{Name: "case", Meaning: "which problem", Values: k.Cases, Default: k.Cases[0]})
	}
	if variant := e.variantKey(); len(variant.Values) > 0 {
		keys = append(keys, variant)
	}
	keys = append(keys, e.workersKey(), e.machineKey())
	keys = append(keys, k.Keys...)
	if !e.OnHost() {
		keys = append(keys, Key{
			Name: "memory", Meaning: "which chip of a blade holds the data",
			Values: cellmodel.Placements, Default: "local", Implied: true,
		})
	}
	return keys
}

// variantKey has no values if the kernel has no variants.
func (e Experiment) variantKey() Key {
	k := e.Kernel
	key := Key{Name: "variant", Meaning: "which code", Values: k.Variants}
	if e.OnHost() {
		key.Values = k.HostVariants
	}
	preferred := cmp.Or(k.DefaultVariant, "unrolled")
	switch {
	case !e.OnHost() && slices.Contains(key.Values, preferred):
		key.Default = preferred
	case len(key.Values) > 0:
		key.Default = key.Values[len(key.Values)-1]
	}
	return key
}

// workersKey is "spes", or on the host "threads".
func (e Experiment) workersKey() Key {
	if e.OnHost() {
		cores := runtime.GOMAXPROCS(0)
		return Key{Name: "threads", Meaning: "threads to use", Min: 1, Max: 1024, Default: strconv.Itoa(cores)}
	}
	available := e.Machine.SPEs()
	wanted := cmp.Or(e.Kernel.SPEs, available)
	return Key{
		Name:    "spes",
		Meaning: "SPEs to use",
		Min:     1,
		Max:     available,
		Default: strconv.Itoa(min(wanted, available)),
	}
}

func (e Experiment) machineKey() Key {
	machines := machine.Presets()
	if e.Kernel.HostVariants != nil {
		machines = append(machines, Host)
	}
	return Key{Name: "machine", Meaning: "where to run", Values: machines, Default: e.machineName()}
}

func (e Experiment) fallback(key Key) string { return cmp.Or(key.ByCase[e.Case()], key.Default) }

// check returns a value in its one spelling.
func (key Key) check(value string) (string, error) {
	switch {
	case key.Values != nil:
		if !slices.Contains(key.Values, value) {
			return "", fmt.Errorf("there is no %s=%s; %s", key.Name, value, suggest.OneOf(value, key.Values))
		}
		return value, nil
	case key.Parse != nil:
		return key.Parse(value)
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < key.Min || n > key.Max {
		return "", fmt.Errorf("%s is %s; use a whole number from %d to %d", key.Name, value, key.Min, key.Max)
	}
	return strconv.Itoa(n), nil
}

// Set changes the value of one of the kernel's own keys, as given by a file. It
// refuses one that is out of range, or that contradicts the name.
func (e *Experiment) Set(name string, value int) error {
	i := slices.IndexFunc(e.Kernel.Keys, func(key Key) bool { return key.Name == name })
	if i < 0 {
		return fmt.Errorf("%s has no key %q", e.Kernel.Name, name)
	}
	key := e.Kernel.Keys[i]
	text, err := key.check(strconv.Itoa(value))
	if err != nil {
		return fmt.Errorf("the input's %w", err)
	}
	if was := e.values[name]; was != text && was != e.fallback(key) {
		return fmt.Errorf("the name says %s=%s, but the input has %s; leave it out of the name", name, was, text)
	}
	e.values = maps.Clone(e.values)
	e.values[name] = text
	return nil
}

// Value returns a key's value, or "" if there is no such key.
func (e Experiment) Value(key string) string { return e.values[key] }

// Setting is like Value, but also knows the machine's parameters.
func (e Experiment) Setting(key string) string {
	if value := e.values[key]; value != "" || e.OnHost() {
		return value
	}
	return e.Machine.Get(key)
}

// Int returns the value of a key that is a whole number.
func (e Experiment) Int(key string) int {
	n, _ := strconv.Atoi(e.values[key])
	return n
}

// Float returns the value of a key that is a real number.
func (e Experiment) Float(key string) float64 {
	x, _ := strconv.ParseFloat(e.values[key], 64)
	return x
}

func (e Experiment) Case() string    { return e.values["case"] }
func (e Experiment) Variant() string { return e.values["variant"] }
func (e Experiment) SPEs() int       { return e.Int("spes") }
func (e Experiment) Threads() int    { return e.Int("threads") }

// Workers is the number of SPEs, or on the host of threads.
func (e Experiment) Workers() int { return max(e.SPEs(), e.Threads()) }

// Placement is the value of the key "memory", on a Cell.
func (e Experiment) Placement() cellmodel.Placement {
	return cellmodel.Placement(slices.Index(cellmodel.Placements, e.values["memory"]))
}

// String is the experiment's one name, which Parse reads back.
func (e Experiment) String() string { return e.FullName().String() }

// FullName has every key but the implied ones that are at their defaults, and
// then the machine's changed parameters. It also has the given keys and
// parameters, so that the names of a sweep can all have the same parts.
func (e Experiment) FullName(always ...string) Name {
	name := Name{Kernel: e.Kernel.Name}
	for _, key := range e.Keys() {
		value := e.values[key.Name]
		unspoken := key.Implied && value == e.fallback(key)
		if !unspoken || slices.Contains(always, key.Name) {
			name.Parts = append(name.Parts, Part{key.Name, value})
		}
	}
	parameters := slices.Clone(always)
	for _, p := range e.Machine.Changes() {
		parameters = append(parameters, p.Key)
	}
	if len(parameters) == 0 || e.OnHost() {
		return name
	}
	for _, key := range machine.Keys() {
		if slices.Contains(parameters, key) {
			name.Parts = append(name.Parts, Part{key, e.Machine.Get(key)})
		}
	}
	return name
}
