package kernels

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/suggest"
)

// A Key describes one setting of an experiment, which a name gives as key=value.
type Key struct {
	Name, Meaning string

	// The first of these that is set defines the valid values. Values lists them all. Parse checks a value, and
	// returns its canonical spelling. If neither is set, a value is a whole number from Min to Max.
	Values   []string
	Parse    func(string) (string, error)
	Min, Max int
	// Range, if set, tells a user which values Parse accepts, as in "0 to 0.99".
	Range string

	// Default is the value that the key takes if a name leaves it out. Where the paper has such a setting, it is
	// usually the paper's value. ByCase overrides Default for the cases that it lists.
	Default string
	ByCase  map[string]string
	// Implied keys appear in a name only when they differ from the default. That
	// suits a key that is seldom changed, or a size that the case already gives.
	Implied bool
}

// Real returns an Implied key whose value is a real number from least to most, and fallback by default.
func Real(name, meaning string, fallback, least, most float64) Key {
	spell := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	allowed := spell(least) + " to " + spell(most)
	parse := func(text string) (string, error) {
		x, err := strconv.ParseFloat(text, 64)
		inRange := x >= least && x <= most // false for NaN
		if err != nil || !inRange {
			return "", fmt.Errorf("%s is %s; use a number from %s", name, text, allowed)
		}
		return spell(x), nil
	}
	return Key{Name: name, Meaning: meaning, Parse: parse, Range: allowed, Default: spell(fallback), Implied: true}
}

// check returns value in its canonical spelling, or an error if the key does not allow it.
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
	inRange := key.Min <= n && n <= key.Max
	if err != nil || !inRange {
		return "", fmt.Errorf("%s is %s; use a whole number from %d to %d", key.Name, value, key.Min, key.Max)
	}
	return strconv.Itoa(n), nil
}

// Keys lists the experiment's keys, in the order of its name. The key "case", if there is one, comes first.
func (e Experiment) Keys() []Key {
	const standardKeys = 5 // at most case, variant, spes or threads, machine and memory
	k := e.Kernel
	keys := make([]Key, 0, standardKeys+len(k.Keys))
	if k.Cases != nil {
		keys = append(keys, k.caseKey())
	}
	variant := e.variantKey()
	if len(variant.Values) > 0 {
		keys = append(keys, variant)
	}
	keys = append(keys, e.workersKey(), e.machineKey())
	keys = append(keys, k.Keys...)
	if !e.OnHost() {
		keys = append(keys, memoryKey())
	}
	return keys
}

// memoryKey returns the key "memory". A blade is a machine with two chips, each with a main memory of its own.
func memoryKey() Key {
	return Key{
		Name:    "memory",
		Meaning: "which chip of a blade holds the data",
		Values:  cellmodel.Placements,
		Default: "local",
		Implied: true,
	}
}

// caseKey returns the key "case". The kernel must have cases.
func (k *Kernel) caseKey() Key {
	return Key{Name: "case", Meaning: "which problem", Values: k.Cases, Default: k.Cases[0]}
}

// variantKey returns the key "variant" for the experiment's machine. Its Values are empty if the kernel has no
// variants. The default follows the rules at [Kernel.DefaultVariant] and [Kernel.HostVariants].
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

// workersKey returns the key "spes" on a Cell, and the key "threads" on the host.
func (e Experiment) workersKey() Key {
	if e.OnHost() {
		const maxThreads = 1024 // a choice: more than most hosts have cores, but few enough to catch a mistyped count
		cores := runtime.GOMAXPROCS(0)
		return Key{Name: "threads", Meaning: "threads to use", Min: 1, Max: maxThreads, Default: strconv.Itoa(cores)}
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

// machineKey returns the key "machine". The other keys depend on the machine, so it has already been chosen, and the
// key's Default is that choice.
func (e Experiment) machineKey() Key {
	machines := machine.Presets()
	if e.Kernel.HostVariants != nil {
		machines = append(machines, Host)
	}
	return Key{Name: "machine", Meaning: "where to run", Values: machines, Default: e.machineName()}
}

// defaultOf returns the default value of key for the experiment's case.
func (e Experiment) defaultOf(key Key) string { return cmp.Or(key.ByCase[e.Case()], key.Default) }
