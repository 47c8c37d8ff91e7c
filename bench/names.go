package bench

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/kernels"
)

// With returns a name in which each of the key=value parts, joined by slashes,
// replaces any that has the same key.
func With(name, parts string) string {
	return kernels.SplitName(name).With(kernels.SplitParts(parts)...).String()
}

// ShortName is an experiment's kernel, case and variant.
func ShortName(e kernels.Experiment) string {
	name := e.FullName()
	name.Parts = slices.DeleteFunc(name.Parts, func(p kernels.Part) bool {
		return p.Key != "case" && p.Key != "variant"
	})
	return name.String()
}

// KeysOf lists the keys of some experiments, and the machine parameters that any
// of them changes. Its second result is the keys whose values differ among them.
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
		differs := func(e kernels.Experiment) bool { return e.Setting(key) != first }
		if slices.ContainsFunc(experiments, differs) {
			varying = append(varying, key)
		}
	}
	return keys, varying
}

// SharedName is the part of a name that some experiments of one kernel have in
// common. It has each key and override that any of their names has, unless its
// value varies.
func SharedName(experiments []kernels.Experiment) kernels.Name {
	named := map[string]bool{}
	for _, e := range experiments {
		for _, part := range e.FullName().Parts {
			named[part.Key] = true
		}
	}
	first := experiments[0]
	shared := kernels.Name{Kernel: first.Kernel.Name}
	keys, varying := KeysOf(experiments)
	for _, key := range keys {
		if named[key] && !slices.Contains(varying, key) {
			shared.Parts = append(shared.Parts, kernels.Part{Key: key, Value: first.Setting(key)})
		}
	}
	return shared
}

// BenchmarkName is the name of the benchmark that runs an experiment, such as
// BenchmarkGEMM/case=atb/variant=simd/spes=4/machine=ps3.
//
// The benchmark format reads a final dash and digits as GOMAXPROCS. A last value
// such as -1 or 1e-06 is therefore spelt with a decimal point: -1.0 or 0.000001.
func (s Suite) BenchmarkName(name kernels.Name) string {
	if entry, err := s.Find(name.Kernel); err == nil {
		name.Kernel = entry.Title()
	}
	if gomaxprocsSuffix.MatchString(name.Parts.String()) {
		last := name.Parts[len(name.Parts)-1]
		last.Value = withPoint(last.Value)
		name = name.With(last)
	}
	return "Benchmark" + name.String()
}

var gomaxprocsSuffix = regexp.MustCompile(`-\d+$`)

// withPoint respells a number, or a list of them joined by dashes, so that it
// ends in a decimal fraction.
func withPoint(value string) string {
	x, err := strconv.ParseFloat(value, 64)
	if err == nil && x != math.Trunc(x) {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return value + ".0"
}
