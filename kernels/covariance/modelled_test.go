package covariance_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
)

func BenchmarkCovariance(b *testing.B) { benchtest.Catalogued(b, "covariance") }
