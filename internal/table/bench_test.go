package table

import (
	"io"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/internal/longrun"
)

// A sweep's table may have this many rows.
func BenchmarkLongText(b *testing.B) {
	longrun.Mark(b)
	row := []string{"unrolled", "6", "1.060 ms", "25.60 GB/s", "12.5%", "fast"}
	table := Table{Header: row, Rows: slices.Repeat([][]string{row}, 100_000)}
	for b.Loop() {
		table.WriteText(io.Discard)
	}
}
