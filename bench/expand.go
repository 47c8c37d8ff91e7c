package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
)

// MaxPoints is the most experiments (the points of a sweep) that a pattern may expand to.
const MaxPoints = 100_000

var errTooMany = fmt.Errorf("that is more than %d experiments; split the lists over several sweeps", MaxPoints)

// Expand returns an experiment for every combination of a pattern's values, without duplicates. The last key varies
// fastest. machineFile is as for [Suite.Parse].
//
// A pattern is a name in which a key may have a comma-separated list of values. In a list, 1..8 means the integers from
// 1 to 8, and 0..100..25 means 0, 25, 50, 75 and 100. For a key with a fixed set of values, "all" means each of them.
// "variant=all" means the host's variants if the pattern's only machine is the host, and otherwise the Cell's.
// "machine=all" means the modelled machines, without the host.
func (s Suite) Expand(pattern kernels.Name, machineFile string) ([]kernels.Experiment, error) {
	entry, err := s.Find(pattern.Kernel)
	if err != nil {
		return nil, err
	}
	k := entry.Kernel
	combinations, err := combine(k, pattern.Parts)
	if err != nil {
		return nil, err
	}
	experiments := make([]kernels.Experiment, 0, len(combinations))
	for _, parts := range combinations {
		e, err := k.ParseName(kernels.Name{Kernel: k.Name, Parts: parts}, machineFile)
		if err != nil {
			return nil, err
		}
		experiments = append(experiments, e)
	}
	return distinct(experiments), nil
}

// combine returns every combination of the pattern's values, each as a list of parts with a single value.
func combine(k *kernels.Kernel, pattern kernels.Parts) ([]kernels.Parts, error) {
	onHost := pattern.Value("machine") == kernels.Host
	combinations := []kernels.Parts{nil}
	for _, part := range pattern {
		values, err := listedValues(k, part, onHost)
		if err != nil {
			return nil, err
		}
		if len(combinations)*len(values) > MaxPoints {
			return nil, errTooMany
		}
		var longer []kernels.Parts
		for _, parts := range combinations {
			for _, value := range values {
				choice := kernels.Part{Key: part.Key, Value: value}
				extended := slices.Concat(parts, kernels.Parts{choice})
				longer = append(longer, extended)
			}
		}
		combinations = longer
	}
	return combinations, nil
}

// listedValues returns each value that one part of a pattern lists. onHost is as for [KeyValues].
func listedValues(k *kernels.Kernel, part kernels.Part, onHost bool) ([]string, error) {
	var listed []string
	for item := range strings.SplitSeq(part.Value, ",") {
		item = strings.TrimSpace(item)
		var values []string
		var err error
		if item == "all" {
			values, err = allValues(k, part.Key, onHost)
		} else {
			values, err = ItemValues(item)
		}
		if err != nil {
			return nil, err
		}
		if len(listed)+len(values) > MaxPoints {
			return nil, errTooMany
		}
		listed = append(listed, values...)
	}
	return listed, nil
}

// allValues returns the values that "all" stands for in the key called name. onHost is as for [KeyValues].
func allValues(k *kernels.Kernel, name string, onHost bool) ([]string, error) {
	if name == "machine" {
		return machine.Presets(), nil
	}
	values, err := KeyValues(k, name, onHost)
	if err != nil {
		return nil, err
	}
	if values == nil {
		return nil, fmt.Errorf("%s has no list of every %s; give the values, as in 1,2,4 or 1..8", k.Name, name)
	}
	return values, nil
}

// KeyValues returns the values of a kernel's key, or nil unless the key has a fixed set of values. onHost selects the
// host's keys and variants, which differ from the Cell's. It is then an error if the kernel does not run on the host.
func KeyValues(k *kernels.Kernel, name string, onHost bool) ([]string, error) {
	defaultName := kernels.Name{Kernel: k.Name}
	if onHost {
		defaultName = defaultName.With(kernels.Part{Key: "machine", Value: kernels.Host})
	}
	const noMachineFile = ""
	e, err := k.ParseName(defaultName, noMachineFile)
	if err != nil {
		return nil, err
	}
	for _, key := range e.Keys() {
		if key.Name == name {
			return key.Values, nil
		}
	}
	return nil, nil
}

// ItemValues returns the values that one item of a list stands for: those of a range such as 1..4, or else the item
// itself.
func ItemValues(item string) ([]string, error) {
	if strings.Contains(item, "..") {
		return parseRange(item)
	}
	return []string{item}, nil
}

// parseRange parses "first..last" or "first..last..step", and returns the integers of that range in decimal.
func parseRange(text string) ([]string, error) {
	malformed := fmt.Errorf("%q is not a rising range of whole numbers; write 1..8, or 0..100..25 for every 25th", text)
	var numbers []int64
	for field := range strings.SplitSeq(text, "..") {
		const bits = 48 // well under 64, so that neither last-first nor n+step can overflow
		n, err := strconv.ParseInt(strings.TrimSpace(field), 10, bits)
		if err != nil {
			return nil, malformed
		}
		numbers = append(numbers, n)
	}
	if len(numbers) == 2 { // the step is left out
		numbers = append(numbers, 1)
	}
	if len(numbers) != 3 {
		return nil, malformed
	}
	first := numbers[0]
	last := numbers[1]
	step := numbers[2]
	if last < first || step < 1 {
		return nil, malformed
	}
	if (last-first)/step >= MaxPoints {
		return nil, fmt.Errorf("%q has more than %d values; write a shorter range", text, MaxPoints)
	}
	var values []string
	for n := first; n <= last; n += step {
		values = append(values, strconv.FormatInt(n, 10))
	}
	return values, nil
}
