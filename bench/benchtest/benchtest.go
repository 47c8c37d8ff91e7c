// Package benchtest makes a kernel's experiments into Go benchmarks, for benchstat:
//
//	func BenchmarkStencil(b *testing.B) { benchtest.Run(b, bench.Entry{Kernel: stencil}) }
//
// "go test -bench ." models each case and variant at the default sizes. A more specific
// pattern, such as "Stencil", selects from all of the entry's experiments. These flags
// also go beyond the default sizes:
//
//	-long      run all the experiments
//	-modelled  run every experiment that uses a modelled Cell
//	-host      run every experiment that times this computer
//
// With -exact, the modelled experiments execute every instruction and verify their outputs.
package benchtest

import (
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/kernels"
)

var (
	exact        = flag.Bool("exact", false, "execute every instruction on the model, and verify the outputs")
	modelledOnly = flag.Bool("modelled", false, "leave out the benchmarks that time this computer")
	hostOnly     = flag.Bool("host", false, "run only the benchmarks of the kernels' host variants")
)

// KernelsOnly reports whether -modelled or -host was given. Benchmarks that are not a kernel's experiments should then
// be skipped.
func KernelsOnly() bool { return *modelledOnly || *hostOnly }

// standardOnly reports whether to run only the standard experiments (see [bench.IsStandard]), because no flag or
// pattern asks for more.
func standardOnly() bool { return !longrun.Wanted() && !KernelsOnly() }

// printPreamble prints, once for all the benchmarks, the lines that come before their rows.
var printPreamble = sync.OnceFunc(func() {
	fmt.Print(bench.Units)
	if standardOnly() {
		fmt.Println("These rows have the default sizes and SPEs. " +
			"For the rest, name a benchmark in -bench, or add -long.")
	}
})

// Catalogued calls [Run] with the entry of [bench.Catalogue] for the named kernel.
func Catalogued(b *testing.B, kernel string) {
	entry, err := bench.Catalogue.Find(kernel)
	if err != nil {
		b.Fatal(err)
	}
	Run(b, entry)
}

// Run runs each of the entry's experiments as a sub-benchmark of b. An experiment on a modelled Cell is simulated once,
// and reports the Cell's time instead of the time that the simulation took.
func Run(b *testing.B, entry bench.Entry) {
	suite := bench.Suite{entry}
	if err := suite.Check(); err != nil {
		b.Fatal(err)
	}
	experiments, err := entry.Experiments()
	if err != nil {
		b.Fatal(err)
	}
	experiments = slices.DeleteFunc(experiments, excluded)
	mode := cellmodel.Fast
	if *exact {
		mode = cellmodel.Exact
	}
	runner := bench.NewRunner(b.Context(), mode)
	printPreamble()

	var names []kernels.Parts
	anyPrinted := false // whether go test prints any row
	for _, e := range experiments {
		name := e.FullName().Parts
		names = append(names, name)
		// b.Run calls the function only if the -bench pattern matches the name.
		b.Run(name.String(), func(b *testing.B) {
			if !patternTooLong(longrun.Pattern(), name) {
				anyPrinted = true
			}
			if e.OnHost() {
				timeOnHost(b, e)
			} else {
				timeOnModel(b, runner, e)
			}
		})
	}
	if !anyPrinted {
		fmt.Println(explainNoMatch(b.Name(), longrun.Pattern(), names))
	}
}

// excluded reports whether the command-line flags exclude e.
func excluded(e kernels.Experiment) bool {
	switch {
	case standardOnly():
		return !bench.IsStandard(e)
	case e.OnHost():
		return *modelledOnly
	}
	return *hostOnly
}

// timeOnModel reports an experiment's time on the modelled Cell.
func timeOnModel(b *testing.B, runner *bench.Runner, e kernels.Experiment) {
	r, err := runner.Run(e)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op") // a zero drops the column of this computer's time
	report(b, r)
}

// timeOnHost times an experiment's native code, and then verifies its output.
func timeOnHost(b *testing.B, e kernels.Experiment) {
	_, problem, err := kernels.Prepare(e, kernels.Options{})
	if err != nil {
		b.Fatal(err)
	}
	nativeProblem := problem.(kernels.NativeProblem) // Prepare has checked this
	native, err := nativeProblem.Native()
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if native.Reset != nil {
			b.StopTimer()
			native.Reset()
			b.StartTimer()
		}
		native.Run()
	}
	seconds := b.Elapsed().Seconds() / float64(b.N)
	report(b, &kernels.Result{Experiment: e, Work: problem.Work(), Seconds: seconds})
	if err := problem.Verify(); err != nil {
		b.Fatal(err)
	}
}

// report makes a result's measures the columns of b's row.
func report(b *testing.B, r *kernels.Result) {
	for _, m := range bench.Measures(r) {
		b.ReportMetric(m.Value, m.Unit)
	}
}
