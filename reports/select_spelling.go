package reports

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/suggest"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// This file finds the mistyped words in a filter's lists. It tells them from valid values that have no published row.

// checkSpelling returns an error, with a suggestion, if c lists a word that is neither published for the suite's
// kernels nor a valid value of c's key. It does not check metrics: a kernel names its metrics only when it runs, and
// a real one, such as spawn-seconds, can look like a misspelling of a published one, such as spe-seconds.
func (c condition) checkSpelling(suite bench.Suite) error {
	if c.key == "metric" {
		return nil
	}
	for _, word := range c.words() {
		known := knownValues(suite, c.key)
		if !slices.Contains(known, word) && !accepts(suite, c.key, word) {
			return fmt.Errorf("there is no %s %q; %s", c.key, word, suggest.OneOf(word, known))
		}
	}
	return nil
}

// UnpublishedMetrics returns the metrics that a filter lists, but that no published row of any kernel has. Each is
// either mistyped or a real metric that no paper gives. The filter must be one that [Select] accepts.
func UnpublishedMetrics(filter string) (metrics []string) {
	published := rowValues(data.Published(), "metric")
	conditions, _ := parseFilter(filter) // Select reports the error
	for _, c := range conditions {
		if c.key != "metric" {
			continue
		}
		for _, word := range c.words() {
			if !slices.Contains(published, word) {
				metrics = append(metrics, word)
			}
		}
	}
	return metrics
}

// words returns the values of c that can be misspelt: all but numbers, "all", and the empty value that a stray comma
// gives.
func (c condition) words() []string {
	return slices.DeleteFunc(slices.Clone(c.values), func(value string) bool {
		return value == "" || value == "all" || table.IsNumber(value)
	})
}

// knownValues returns the values to suggest for a filter's key. For an experiment's key, these are the values in the
// suite's published rows, and those of [keyChoices].
func knownValues(suite bench.Suite, key string) []string {
	switch key {
	case "kernel":
		return bench.Catalogue.Names()
	case "role":
		var roles []string
		for _, role := range data.Roles {
			roles = append(roles, string(role))
		}
		return roles
	}
	rows := publishedRows(suite.Names()...)
	values := rowValues(rows, key)
	for _, entry := range suite {
		values = append(values, keyChoices(entry.Kernel, key)...)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// keyChoices returns the values of one of a kernel's keys, on a Cell and on the host. It returns nil unless the key
// has a fixed set of values.
func keyChoices(k *kernels.Kernel, name string) (values []string) {
	for _, onHost := range []bool{false, true} {
		choices, err := bench.KeyValues(k, name, onHost)
		if err != nil { // the kernel does not run on the host
			continue
		}
		values = append(values, choices...)
	}
	return values
}

// accepts reports whether any of the suite's kernels takes key=value. Unlike [knownValues], it covers the keys that
// have no fixed set of values, as in task=50us.
func accepts(suite bench.Suite, key, value string) bool {
	return slices.ContainsFunc(suite, func(entry bench.Entry) bool {
		_, err := entry.Kernel.Parse(entry.Kernel.Name + "/" + key + "=" + value)
		return err == nil
	})
}
