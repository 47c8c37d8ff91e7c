package jpeg2000_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkJPEG2000(b *testing.B) { benchtest.Catalogued(b, "jpeg2000") }
