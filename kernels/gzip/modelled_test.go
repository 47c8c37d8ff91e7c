package gzip_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkGzip(b *testing.B) { benchtest.Catalogued(b, "gzip") }
