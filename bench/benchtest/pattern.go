package benchtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/kernels"
)

// go test splits a pattern at its slashes. The first piece must match the
// benchmark's name, and each further one the part of a row's name in that place.

// piecesOf returns a pattern's pieces after the first.
func piecesOf(pattern string) []string { return strings.Split(pattern, "/")[1:] }

// isLonger reports whether a pattern has more pieces than a row has parts. go test
// enters such a row, in search of rows below it, but prints nothing. It is false
// for a pattern with alternatives, whose pieces cannot be counted so simply.
func isLonger(pattern string, row kernels.Parts) bool {
	return !strings.Contains(pattern, "|") && len(piecesOf(pattern)) > len(row)
}

// explainNone says why a pattern selected none of a benchmark's rows, and gives one that works.
func explainNone(benchmark, pattern string, rows []kernels.Parts) string {
	kernel := strings.TrimPrefix(benchmark, "Benchmark")
	if len(rows) == 0 {
		return fmt.Sprintf("No row of %s is left by -modelled or -host.", kernel)
	}
	for _, row := range rows {
		if placed, ok := place(piecesOf(pattern), row); ok {
			return fmt.Sprintf("No row of %s matches %q, as parts match by position. Try -bench '%s/%s'.",
				kernel, pattern, kernel, strings.Join(placed, "/"))
		}
	}
	return fmt.Sprintf("No row of %s matches %q. For all of them, try -bench %s; the first is %s/%s.",
		kernel, pattern, kernel, kernel, rows[0])
}

// place moves each piece to the part of a row that it matches, and fills the gaps
// with dots. It fails if some piece has no part to itself.
func place(pieces []string, row kernels.Parts) (placed []string, ok bool) {
	const anything = "."
	for _, piece := range pieces {
		if piece == anything || piece == "" {
			continue
		}
		at := slices.IndexFunc(row, func(part kernels.Part) bool {
			matched, _ := regexp.MatchString(piece, part.String())
			return matched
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
