package cellss_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkCellSs(b *testing.B) { benchtest.Catalogued(b, "cellss") }
