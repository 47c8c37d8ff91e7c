package bench

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/kernels"
)

// With returns name with the keys in parts set to new values. parts is a list of key=value, joined by slashes.
func With(name, parts string) string {
	return kernels.SplitName(name).With(kernels.SplitParts(parts)...).String()
}

// ShortName returns the name of e with only its kernel, case and variant.
func ShortName(e kernels.Experiment) string {
	name := e.FullName()
	name.Parts = slices.DeleteFunc(name.Parts, func(p kernels.Part) bool {
		return p.Key != "case" && p.Key != "variant"
	})
	return name.String()
}

// KeysOf returns all the keys of experiments, including the machine parameters that any experiment changes. varying is
// the subset of keys whose values differ between the experiments.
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

// SharedName returns the name that one or more experiments of one kernel have in common. It includes each key or
// machine parameter that appears in any of their names and has the same value in all the experiments.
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

// BenchmarkName returns the name of the Go benchmark for the named experiment, such as
// BenchmarkGEMM/case=atb/variant=simd/spes=4/machine=ps3. Its last value is spelt as by [EscapeLastValue].
func (s Suite) BenchmarkName(name kernels.Name) string {
	entry, err := s.Find(name.Kernel)
	if err == nil { // a kernel that the suite lacks keeps its name
		name.Kernel = entry.Title()
	}
	return EscapeLastValue("Benchmark" + name.String())
}

// EscapeLastValue returns a benchmark's name in a spelling that keeps its last value whole. The benchmark format reads
// a final dash and digits as GOMAXPROCS. A last value such as -1 or 1e-06 is therefore written with a decimal point:
// -1.0 or 0.000001.
func EscapeLastValue(name string) string {
	equals := strings.LastIndex(name, "=")
	if equals < 0 || !gomaxprocsSuffix.MatchString(name) {
		return name
	}
	valueStart := equals + 1
	return name[:valueStart] + withDecimalPoint(name[valueStart:])
}

// gomaxprocsSuffix matches the end of a name that the benchmark format would read as GOMAXPROCS.
var gomaxprocsSuffix = regexp.MustCompile(`-\d+$`)

// withDecimalPoint rewrites value so that it ends in a decimal fraction. value is a number, or several numbers joined
// by dashes.
func withDecimalPoint(value string) string {
	x, err := strconv.ParseFloat(value, 64)
	isFraction := err == nil && x != math.Trunc(x)
	if isFraction {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return value + ".0"
}
