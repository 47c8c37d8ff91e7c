package peak_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkPeak(b *testing.B) { benchtest.Catalogued(b, "peak") }
