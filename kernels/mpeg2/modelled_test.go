package mpeg2_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkMPEG2(b *testing.B) { benchtest.Catalogued(b, "mpeg2") }
