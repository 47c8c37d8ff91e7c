package fft_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkFFT(b *testing.B) { benchtest.Catalogued(b, "fft") }
