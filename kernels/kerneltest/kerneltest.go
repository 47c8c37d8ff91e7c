// Package kerneltest is the conformance suite that every kernel passes. A kernel's tests call [Conform], and any of
// the other checks that apply to it.
//
// In this package, a parameter called keys is an experiment's name without its kernel, such as "case=atb/spes=4".
// See docs/glossary.md for the Cell's terms and the two modes.
package kerneltest

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// Run runs one experiment, named without its kernel, and fails the test on an error.
func Run(t testing.TB, k *kernels.Kernel, keys string, options kernels.Options) *kernels.Result {
	t.Helper()
	r, err := try(t, k, keys, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// try is like Run, but returns any error from parsing or running the experiment.
func try(t testing.TB, k *kernels.Kernel, keys string, options kernels.Options) (*kernels.Result, error) {
	e, err := k.Parse(k.Name + "/" + keys)
	if err != nil {
		return nil, err
	}
	return kernels.Run(t.Context(), e, options)
}

// Fast is Run in fast mode.
func Fast(t testing.TB, k *kernels.Kernel, keys string) *kernels.Result {
	t.Helper()
	return Run(t, k, keys, kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}})
}

// Solve runs an experiment, on the model or on the host, and returns its problem, so that a test can inspect the
// verified output.
func Solve(t testing.TB, k *kernels.Kernel, keys string, options kernels.Options) kernels.Problem {
	t.Helper()
	var problem kernels.Problem
	watched := *k
	watched.Prepare = func(r *kernels.Request) (kernels.Problem, error) {
		var err error
		problem, err = k.Prepare(r)
		return problem, err
	}
	Run(t, &watched, keys, options)
	return problem
}

// Refuses checks that an experiment fails with a message of one line that contains want.
func Refuses(t testing.TB, k *kernels.Kernel, keys string, options kernels.Options, want string) {
	t.Helper()
	_, err := try(t, k, keys, options)
	if err == nil {
		t.Errorf("%s succeeds, want an error with %q", keys, want)
		return
	}
	message := err.Error()
	isOneLine := !strings.Contains(message, "\n")
	if !isOneLine || !strings.Contains(message, want) {
		t.Errorf("%s gives %q, want one line with %q", keys, message, want)
	}
}

// Conform checks each experiment with [Check]. An experiment that names no variant is checked in every variant, on
// the model and on the host. On the model, [Corrupted] also checks the first experiment, and any other that runs
// fewer than shortRun instructions.
func Conform(t *testing.T, k *kernels.Kernel, experiments ...string) {
	t.Helper()
	for i, keys := range experiments {
		for _, name := range withEachVariant(k, keys) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				r := Check(t, k, name)
				worthRepeating := i == 0 || r.Instructions < shortRun
				if worthRepeating && !r.Experiment.OnHost() {
					Corrupted(t, r.Experiment)
				}
			})
		}
	}
}

// withEachVariant returns a copy of keys for each of the kernel's variants, including the host's. It returns keys
// alone if keys already names a variant, or if the kernel has no variants for the Cell.
func withEachVariant(k *kernels.Kernel, keys string) (names []string) {
	namesVariant := kernels.SplitParts(keys).Value("variant") != ""
	if namesVariant || k.Variants == nil {
		return []string{keys}
	}
	for _, variant := range k.Variants {
		names = append(names, keys+"/variant="+variant)
	}
	for _, variant := range k.HostVariants {
		names = append(names, onHost(keys)+"/variant="+variant)
	}
	return names
}

// onHost returns keys with machine=host, and without the keys and machine parameters that apply only to a Cell.
func onHost(keys string) string {
	cellKeys := []string{"machine", "spes", "memory"}
	kept := kernels.Parts{{Key: "machine", Value: kernels.Host}}
	for _, part := range kernels.SplitParts(keys) {
		isParameter := strings.Contains(part.Key, ".") // such as spu.local_store_kib
		if !isParameter && !slices.Contains(cellKeys, part.Key) {
			kept = append(kept, part)
		}
	}
	return kept.String()
}

// A run of fewer than shortRun instructions is cheap enough to repeat for the optional checks.
const shortRun = 2e6

// Check runs an experiment in exact mode, which verifies its output and checks its DMA for races, and returns the
// result. It checks that the experiment's name parses back to itself. On the model, it also checks that:
//   - every cycle is attributed to a cause;
//   - the DMA does not exceed the peak bandwidth of main memory;
//   - the interpreter gives the same counts as translated code, if the run is short;
//   - fast mode is repeatable, and within 1% of exact mode's time.
func Check(t testing.TB, k *kernels.Kernel, keys string) *kernels.Result {
	t.Helper()
	exact := Run(t, k, keys, kernels.Options{})
	e := exact.Experiment
	reread, err := k.Parse(e.String())
	if err != nil || reread.String() != e.String() {
		t.Errorf("%v reads back as %v, %v", e, reread, err)
	}
	tookTime := exact.Seconds > 0 // false for a NaN too
	if !exact.Verified || !tookTime {
		t.Errorf("%v: verified %t in %g s", e, exact.Verified, exact.Seconds)
	}
	if e.OnHost() {
		return exact
	}
	checkRegion(t, exact)
	if exact.Instructions < shortRun {
		Interpreted(t, exact)
	}
	checkFast(t, k, keys, exact)
	return exact
}

// checkRegion checks that every cycle is attributed to a cause, and that the DMA does not exceed the peak bandwidth
// of main memory.
func checkRegion(t testing.TB, exact *kernels.Result) {
	t.Helper()
	e := exact.Experiment
	for i, spe := range exact.Region.SPEs {
		if spe.Cycles.Total() != exact.Region.Cycles() {
			t.Errorf("%v: SPE %d accounts for %d of %d cycles", e, i, spe.Cycles.Total(), exact.Region.Cycles())
		}
	}
	rate := exact.MemoryRate()
	peak := e.Machine.PeakBandwidth() * float64(e.Machine.Chips)
	if rate > peak {
		t.Errorf("%v moves %.4g bytes per second to and from main memory, whose peak is %.4g", e, rate, peak)
	}
}

// checkFast checks that fast mode's time is within 1% of an exact run's, and that two fast runs give the same
// counts.
func checkFast(t testing.TB, k *kernels.Kernel, keys string, exact *kernels.Result) {
	t.Helper()
	const tolerance = 0.01
	e := exact.Experiment
	fast := Fast(t, k, keys)
	agree := math.Abs(fast.Seconds/exact.Seconds-1) <= tolerance // false for a NaN too
	if !agree {
		t.Errorf("%v takes %g s in exact mode and %g s in fast", e, exact.Seconds, fast.Seconds)
	}
	again := Fast(t, k, keys)
	if !reflect.DeepEqual(again.Region, fast.Region) {
		t.Errorf("%v has other counts in a second fast run: %d cycles, then %d",
			e, fast.Region.Cycles(), again.Region.Cycles())
	}
}

// Interpreted repeats an exact run with the SPU code interpreted instead of translated to host code, and checks
// that every count in the region is the same.
func Interpreted(t testing.TB, exact *kernels.Result) {
	t.Helper()
	options := kernels.Options{Options: cellmodel.Options{Interpret: true}}
	slow, err := kernels.Run(t.Context(), exact.Experiment, options)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(slow.Region, exact.Region) {
		t.Errorf("%v has other counts when interpreted: %d cycles, and %d when translated",
			exact.Experiment, slow.Region.Cycles(), exact.Region.Cycles())
	}
}
