package dwt_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkDWT(b *testing.B) { benchtest.Catalogued(b, "dwt") }
