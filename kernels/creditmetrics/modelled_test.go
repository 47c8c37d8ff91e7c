package creditmetrics_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkCreditMetrics(b *testing.B) { benchtest.Catalogued(b, "creditmetrics") }
