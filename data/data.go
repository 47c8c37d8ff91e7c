// Package data holds the numbers that the papers print.
//
// Only the report and tests import it, so the model cannot see the answers.
package data

import (
	"embed"
	"encoding/csv"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Role says what a number is evidence for.
type Role string

const (
	// Predict rows are predictions: nothing was chosen or changed to match them, or to mend a miss of them.
	Predict Role = "predict"
	// Fit rows were in view when a code shape, a cost or a mechanism was chosen.
	Fit Role = "fit"
	// Bound rows are only a lower limit, which the model meets or not.
	Bound Role = "bound"
	// Original rows are of the authors' own code, run on this model. They test
	// our reconstruction of that code, and not the model.
	Original Role = "original"
	// Spec rows are peak rates, which a saturating loop must reach.
	Spec Role = "spec"
	// Suspect rows contradict their own paper or the hardware.
	Suspect Role = "suspect"
	// Context rows are of another processor, or of something not modelled.
	Context Role = "context"
)

// Roles lists every Role.
var Roles = []Role{Predict, Fit, Bound, Original, Spec, Suspect, Context}

// Scored reports whether the model's error on such a row counts.
func (r Role) Scored() bool { return r == Predict || r == Fit || r == Spec }

// A Row is one number from outside the project.
type Row struct {
	// Experiment is its name, without the keys that have the paper's value.
	// That of a Context row need not be one that can be run.
	Experiment string
	Metric     string
	Value      float64
	Role       Role
	Source     string
	Note       string
}

// Kernel is the first part of the experiment's name.
func (r Row) Kernel() string {
	kernel, _, _ := strings.Cut(r.Experiment, "/")
	return kernel
}

//go:embed published/*.csv
var publishedFiles embed.FS

// Published returns the numbers of the case studies, kernel by kernel.
func Published() []Row { return slices.Clone(published()) }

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

// records returns the rows of a CSV table after its header. Here and below, a damaged
// table is a panic, as the tables are part of the program.
func records(text string) [][]string {
	all, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		panic(err)
	}
	return all[1:]
}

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

func knownRole(text string) Role {
	if !slices.Contains(Roles, Role(text)) {
		panic("data: bad role " + text)
	}
	return Role(text)
}

func positive(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || value <= 0 {
		panic("data: bad value " + text)
	}
	return value
}
