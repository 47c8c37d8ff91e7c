package warp_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkWarp(b *testing.B) { benchtest.Catalogued(b, "warp") }
