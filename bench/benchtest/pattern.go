package benchtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/kernels"
)

// This file helps a user whose -bench pattern matches nothing. A row is a sub-benchmark, whose name is a list of
// key=value parts. go test splits the pattern into pieces at its slashes. The first piece must match the benchmark's
// name, and the other pieces must match a row's parts by position.

// piecesOf returns a pattern's pieces after the first.
func piecesOf(pattern string) []string { return strings.Split(pattern, "/")[1:] }

// patternTooLong reports whether pattern has more pieces than row has parts. go test runs such a row to look for nested
// benchmarks, but prints nothing for it. The result is false for a pattern with alternatives (|), whose pieces cannot
// be counted so simply.
func patternTooLong(pattern string, row kernels.Parts) bool {
	return !strings.Contains(pattern, "|") && len(piecesOf(pattern)) > len(row)
}

// explainNoMatch returns a message that says why pattern selected none of a benchmark's rows, and suggests a pattern
// that works.
func explainNoMatch(benchmark, pattern string, rows []kernels.Parts) string {
	kernel := strings.TrimPrefix(benchmark, "Benchmark")
	if len(rows) == 0 {
		return fmt.Sprintf("No row of %s is left by -modelled or -host.", kernel)
	}
	for _, row := range rows {
		placed, ok := alignPieces(piecesOf(pattern), row)
		if ok {
			return fmt.Sprintf("No row of %s matches %q, as parts match by position. Try -bench '%s/%s'.",
				kernel, pattern, kernel, strings.Join(placed, "/"))
		}
	}
	return fmt.Sprintf("No row of %s matches %q. For all of them, try -bench %s; the first is %s/%s.",
		kernel, pattern, kernel, kernel, rows[0])
}

// alignPieces moves each piece to the position of the first part of row that it matches, and fills the gaps with ".",
// which matches anything. It fails if a piece matches no part, if two pieces need the same position, or if there is no
// piece to move.
func alignPieces(pieces []string, row kernels.Parts) (placed []string, ok bool) {
	const anything = "."
	for _, piece := range pieces {
		if piece == anything || piece == "" {
			continue
		}
		at := slices.IndexFunc(row, func(part kernels.Part) bool {
			matched, err := regexp.MatchString(piece, part.String())
			return err == nil && matched
		})
		if at < 0 {
			return nil, false
		}
		for len(placed) <= at {
			placed = append(placed, anything)
		}
		if placed[at] != anything {
			return nil, false
		}
		placed[at] = piece
	}
	return placed, len(placed) > 0
}
