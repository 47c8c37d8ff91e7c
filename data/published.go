package data

import (
	"embed"
	"io/fs"
	"slices"
	"sync"
)

//go:embed published/*.csv
var publishedFiles embed.FS

// Published returns the numbers of the case studies, kernel by kernel.
func Published() []Row { return slices.Clone(published()) }

// published parses the tables once. Its callers share the result, and must not change it.
var published = sync.OnceValue(func() (rows []Row) {
	names, err := fs.Glob(publishedFiles, "published/*.csv")
	if err != nil {
		panic(err)
	}
	for _, name := range names {
		text, err := publishedFiles.ReadFile(name)
		if err != nil {
			panic(err)
		}
		rows = append(rows, parse(string(text))...)
	}
	return rows
})

// parse reads one table of published numbers.
func parse(text string) (rows []Row) {
	const ( // the columns
		experiment = iota
		metric
		value
		role
		source
		note
	)
	for _, r := range records(text) {
		rows = append(rows, Row{
			Experiment: r[experiment],
			Metric:     r[metric],
			Value:      positive(r[value]),
			Role:       knownRole(r[role]),
			Source:     r[source],
			Note:       r[note],
		})
	}
	return rows
}
