package gemm_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkGEMM(b *testing.B) { benchtest.Catalogued(b, "gemm") }
