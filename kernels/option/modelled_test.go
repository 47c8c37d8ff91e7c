package option_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkOption(b *testing.B) { benchtest.Catalogued(b, "option") }
