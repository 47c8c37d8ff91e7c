package table

import (
	"io"
	"slices"
	"testing"
)

// A sweep's table may have this many rows.
func BenchmarkLongText(b *testing.B) {
	row := []string{"unrolled", "6", "1.060 ms", "25.60 GB/s", "12.5%", "fast"}
	table := Table{Header: row, Rows: slices.Repeat([][]string{row}, 100_000)}
	for b.Loop() {
		table.WriteText(io.Discard)
	}
}
