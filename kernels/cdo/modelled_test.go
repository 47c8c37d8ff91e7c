package cdo_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkCDO(b *testing.B) { benchtest.Catalogued(b, "cdo") }
