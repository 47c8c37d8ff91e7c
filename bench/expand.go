package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
)

// MaxPoints is the most experiments that a pattern may stand for.
const MaxPoints = 100_000

var errTooMany = fmt.Errorf("that is more than %d experiments; split the lists over several sweeps", MaxPoints)

// Expand returns every combination of a pattern's values, once each, with the
// last key varying fastest. A pattern is a name in which a key may have a list
// of values joined by commas. In a list, 1..8 stands for those whole numbers,
// 0..100..25 for every 25th, and "all" for every value of a key that has a few.
func Expand(pattern, machineFile string) ([]kernels.Experiment, error) {
	entry, err := Find(pattern)
	if err != nil {
		return nil, err
	}
	k := entry.Kernel
	names, err := expandNames(k, pattern)
	if err != nil {
		return nil, err
	}
	var experiments []kernels.Experiment
	seen := map[string]bool{}
	for _, name := range names {
		e, err := k.ParseOn(name, machineFile)
		if err != nil {
			return nil, err
		}
		if name := e.String(); !seen[name] {
			seen[name] = true
			experiments = append(experiments, e)
		}
	}
	return experiments, nil
}

// expandNames spells out every combination of a pattern's values.
func expandNames(k *kernels.Kernel, pattern string) ([]string, error) {
	parts := strings.Split(strings.ToLower(pattern), "/")[1:]
	onHost := slices.Contains(parts, "machine="+kernels.Host)
	names := []string{k.Name}
	for _, part := range parts {
		choices, err := alternatives(k, part, onHost)
		if err != nil {
			return nil, err
		}
		if len(names)*len(choices) > MaxPoints {
			return nil, errTooMany
		}
		var longer []string
		for _, name := range names {
			for _, choice := range choices {
				longer = append(longer, name+"/"+choice)
			}
		}
		names = longer
	}
	return names, nil
}

// alternatives returns key=value for each value that one part of a pattern lists.
func alternatives(k *kernels.Kernel, part string, onHost bool) (parts []string, err error) {
	key, list, ok := strings.Cut(part, "=")
	if !ok {
		return []string{part}, nil // for Parse to judge
	}
	key = strings.TrimSpace(key)
	for item := range strings.SplitSeq(list, ",") {
		values := []string{item}
		if strings.TrimSpace(item) == "all" {
			values, err = allValues(k, key, onHost)
		} else if strings.Contains(item, "..") {
			values, err = Range(item)
		}
		if err != nil {
			return nil, err
		}
		if len(parts)+len(values) > MaxPoints {
			return nil, errTooMany
		}
		for _, value := range values {
			parts = append(parts, key+"="+value)
		}
	}
	return parts, nil
}

func allValues(k *kernels.Kernel, name string, onHost bool) ([]string, error) {
	if name == "machine" {
		return machine.Presets(), nil
	}
	plain := k.Name
	if onHost {
		plain += "/machine=" + kernels.Host
	}
	e, err := k.Parse(plain)
	if err != nil {
		return nil, err
	}
	for _, key := range e.Keys() {
		if key.Name == name && key.Values != nil {
			return key.Values, nil
		}
	}
	return nil, fmt.Errorf("%s has no list of every %s; give the values, as in 1,2,4 or 1..8", k.Name, name)
}

// Range returns the whole numbers of first..last or first..last..step.
func Range(text string) (values []string, err error) {
	fields := strings.Split(text, "..")
	bounds := [3]int64{2: 1}
	for i := 0; i < min(len(fields), len(bounds)) && err == nil; i++ {
		bounds[i], err = strconv.ParseInt(strings.TrimSpace(fields[i]), 10, 48)
	}
	first, last, step := bounds[0], bounds[1], bounds[2]
	if err != nil || len(fields) < 2 || len(fields) > 3 || last < first || step < 1 {
		return nil, fmt.Errorf("%q is not a rising range of whole numbers; write 1..8, or 0..100..25 for every 25th", text)
	}
	if (last-first)/step >= MaxPoints {
		return nil, errTooMany
	}
	for n := first; n <= last; n += step {
		values = append(values, strconv.FormatInt(n, 10))
	}
	return values, nil
}

// KeysOf lists the keys of some experiments, with the machine parameters that
// any of them changes, and those of these whose value varies.
func KeysOf(experiments []kernels.Experiment) (keys, varying []string) {
	add := func(key string) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, e := range experiments {
		for _, key := range e.Keys() {
			add(key.Name)
		}
		for _, p := range e.Machine.Changes() {
			add(p.Key)
		}
	}
	for _, key := range keys {
		first := experiments[0].Setting(key)
		if slices.ContainsFunc(experiments, func(e kernels.Experiment) bool { return e.Setting(key) != first }) {
			varying = append(varying, key)
		}
	}
	return keys, varying
}

// SharedName is the part of a name that some experiments of one kernel have in
// common. It has each key and override that any of their names has, unless its
// value varies.
func SharedName(experiments []kernels.Experiment) string {
	var named []string
	for _, e := range experiments {
		for _, part := range strings.Split(e.String(), "/")[1:] {
			if key, _, _ := strings.Cut(part, "="); !slices.Contains(named, key) {
				named = append(named, key)
			}
		}
	}
	first := experiments[0]
	name := first.Kernel.Name
	keys, varying := KeysOf(experiments)
	for _, key := range keys {
		if slices.Contains(named, key) && !slices.Contains(varying, key) {
			name += "/" + key + "=" + first.Setting(key)
		}
	}
	return name
}
