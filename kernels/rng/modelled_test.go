package rng_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkRNG(b *testing.B) { benchtest.Catalogued(b, "rng") }
