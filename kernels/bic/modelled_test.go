package bic_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkBIC(b *testing.B) { benchtest.Catalogued(b, "bic") }
