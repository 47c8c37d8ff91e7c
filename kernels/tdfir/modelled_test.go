package tdfir_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkTDFIR(b *testing.B) { benchtest.Catalogued(b, "tdfir") }
