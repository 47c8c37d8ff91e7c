package trace

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
)

// Files lists the files that [Timeline.Save] writes for a path. It returns an error
// if the path's extension names no format.
func Files(path string) ([]string, error) {
	extension := filepath.Ext(path)
	base := strings.TrimSuffix(path, extension)
	switch strings.ToLower(extension) {
	case ".json":
		return []string{path}, nil
	case ".prv":
		return []string{path, base + ".pcf", base + ".row"}, nil
	}
	return nil, fmt.Errorf("%q names no timeline format; end it in .json for Perfetto and Chrome, or .prv for Paraver",
		path)
}

// Save writes the timeline in the format that the path's extension names: .json, or .prv
// with a .pcf and a .row beside it. No existing file is replaced until all are written.
func (t *Timeline) Save(path string) error {
	paths, err := Files(path)
	if err != nil {
		return err
	}
	isChrome := len(paths) == 1 // Paraver has three files
	if isChrome {
		return files.Write(path, t.WriteJSON)
	}
	// The writes nest, and WriteParaver flushes all three buffers before it returns, so a failure in filling any file
	// leaves all three as they were.
	pcfPath, rowPath := paths[1], paths[2]
	return files.Write(rowPath, func(row io.Writer) error {
		return files.Write(pcfPath, func(pcf io.Writer) error {
			return files.Write(path, func(prv io.Writer) error { return t.WriteParaver(prv, pcf, row) })
		})
	})
}

// rows returns the lanes as viewers need them, with no two spans of a row
// overlapping. A DMA lane takes a row for each command in flight at once.
func (t *Timeline) rows() (rows []*Lane) {
	for _, l := range t.Lanes {
		if l.Kind == DMA {
			rows = append(rows, l.withoutOverlaps()...)
		} else {
			rows = append(rows, l)
		}
	}
	return rows
}

// withoutOverlaps spreads a DMA lane over several rows. Each span goes in the first row that is free when it begins.
func (l *Lane) withoutOverlaps() (rows []*Lane) {
	byBegin := func(a, b Span) int { return cmp.Compare(a.Begin, b.Begin) }
	for _, s := range slices.SortedStableFunc(slices.Values(l.Spans), byBegin) {
		free := 0
		for free < len(rows) && rows[free].last().End > s.Begin {
			free++
		}
		if free == len(rows) {
			rows = append(rows, &Lane{Name: fmt.Sprint(l.Name, " ", free+1), Kind: DMA})
		}
		rows[free].Spans = append(rows[free].Spans, s)
	}
	return rows
}

// threadNumbers numbers the rows from 1, as both formats do.
func threadNumbers(rows []*Lane) map[*Lane]int {
	numbers := make(map[*Lane]int, len(rows))
	for i, row := range rows {
		numbers[row] = i + 1
	}
	return numbers
}

func (t *Timeline) nanoseconds(cycles int64) int64 {
	const nsPerSecond = 1e9
	return int64(math.Round(float64(cycles) * nsPerSecond / t.ClockHz))
}
