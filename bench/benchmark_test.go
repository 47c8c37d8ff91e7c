package bench

import (
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

var exact = flag.Bool("exact", false, "execute every instruction of the modelled benchmarks, and verify their outputs")

var modelled = flag.Bool("modelled", false, "leave out the benchmarks that time this computer")

var declareUnits = sync.OnceFunc(func() { fmt.Print(Units) })

// benchmark runs the catalogue entry that the calling benchmark is named for.
func benchmark(b *testing.B) {
	entry, err := Catalogue.Find(strings.TrimPrefix(b.Name(), "Benchmark"))
	if err != nil {
		b.Fatal(err)
	}
	experiments, err := entry.Experiments()
	if err != nil {
		b.Fatal(err)
	}
	mode := cellmodel.Fast
	if *exact {
		mode = cellmodel.Exact
	}
	runner := NewRunner(b.Context(), mode)
	declareUnits()
	for _, e := range experiments {
		if e.OnHost() && *modelled {
			continue
		}
		_, keys, _ := strings.Cut(e.String(), "/")
		b.Run(keys, func(b *testing.B) {
			if e.OnHost() {
				benchmarkHost(b, e)
				return
			}
			r, err := runner.Run(e)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(0, "ns/op")
			report(b, r)
		})
	}
}

func benchmarkHost(b *testing.B, e kernels.Experiment) {
	_, problem, err := kernels.Prepare(e, kernels.Options{})
	if err != nil {
		b.Fatal(err)
	}
	native, err := problem.(kernels.NativeProblem).Native()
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
	report(b, &kernels.Result{Experiment: e, Work: problem.Work(), Seconds: b.Elapsed().Seconds() / float64(b.N)})
	if err := problem.Verify(); err != nil {
		b.Fatal(err)
	}
}

func report(b *testing.B, r *kernels.Result) {
	for _, m := range Measures(r) {
		b.ReportMetric(m.Value, m.Unit)
	}
}
