package bench_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/bench/benchtest"
	"github.com/cellbench/cellbench/internal/longrun"
)

func BenchmarkGEMM(b *testing.B)       { benchmark(b) }
func BenchmarkBIC(b *testing.B)        { benchmark(b) }
func BenchmarkFFT(b *testing.B)        { benchmark(b) }
func BenchmarkDWT(b *testing.B)        { benchmark(b) }
func BenchmarkTDFIR(b *testing.B)      { benchmark(b) }
func BenchmarkWarp(b *testing.B)       { benchmark(b) }
func BenchmarkCovariance(b *testing.B) { benchmark(b) }
func BenchmarkRC5(b *testing.B)        { benchmark(b) }
func BenchmarkRNG(b *testing.B)        { benchmark(b) }
func BenchmarkOption(b *testing.B)     { benchmark(b) }
func BenchmarkCDO(b *testing.B)        { benchmark(b) }
func BenchmarkGzip(b *testing.B)       { benchmark(b) }
func BenchmarkJPEG2000(b *testing.B)   { benchmark(b) }
func BenchmarkMPEG2(b *testing.B)      { benchmark(b) }
func BenchmarkCellSs(b *testing.B)     { benchmark(b) }
func BenchmarkPeak(b *testing.B)       { benchmark(b) }

func BenchmarkCreditMetrics(b *testing.B) { benchmark(b) }

// selected says that -bench has matched one of this package's benchmarks.
var selected bool

// benchmark runs the catalogue entry that the calling benchmark is named for.
func benchmark(b *testing.B) {
	selected = true
	benchtest.Catalogued(b, strings.TrimPrefix(b.Name(), "Benchmark"))
}

func TestMain(m *testing.M) {
	status := m.Run()
	pattern := longrun.Pattern()
	if pattern != "" && !selected && status == 0 {
		var names []string
		for _, entry := range bench.Catalogue {
			names = append(names, entry.Title())
		}
		fmt.Printf("No benchmark here matches %q. Try -bench with one of %s, Simulator or Sweep.\n",
			pattern, strings.Join(names, ", "))
	}
	os.Exit(status)
}
