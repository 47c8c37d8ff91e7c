package rc5_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkRC5(b *testing.B) { benchtest.Catalogued(b, "rc5") }
