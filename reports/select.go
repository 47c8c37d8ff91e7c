package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/suggest"
	"github.com/cellbench/cellbench/kernels"
)

// Select returns the published rows that match a filter, among the rows of the catalogue's kernels. A filter looks
// like an experiment's name, as in "gemm/case=atb/spes=1,6", and a row must match every part. Any part may be left
// out, including the kernel. Besides an experiment's keys, a filter may use the keys "role" and "metric". Spaces
// are ignored.
//
// A part lists values or ranges such as 1..4, or is "all" for every row that has the key. It is an error if a part
// leaves no row. One value of a list may match nothing, but a word that is neither published nor a valid value of its
// key is rejected as a misspelling. Metrics are not checked in that way; see [UnpublishedMetrics].
func Select(filter string) ([]data.Row, error) {
	suite := slices.Clone(bench.Catalogue) // the kernels that the parts so far allow
	rows := publishedRows(suite.Names()...)
	conditions, err := parseFilter(filter)
	if err != nil {
		return nil, err
	}
	for _, c := range conditions {
		rows, err = c.narrow(rows)
		if err != nil {
			return nil, err
		}
		if err := c.checkSpelling(suite); err != nil {
			return nil, err
		}
		if c.key == "kernel" {
			suite = slices.DeleteFunc(suite, func(entry bench.Entry) bool { return !c.allows(entry.Kernel.Name) })
		}
	}
	return rows, nil
}

// publishedRows returns the published rows of the named kernels.
func publishedRows(names ...string) []data.Row {
	return slices.DeleteFunc(data.Published(), func(r data.Row) bool { return !slices.Contains(names, r.Kernel()) })
}

// A condition is one part of a filter: a key, and the values that a row may have for it.
type condition struct {
	text   string // the part, for error messages
	key    string
	values []string // with the ranges expanded
}

// parseFilter returns a condition for each part of a filter.
func parseFilter(filter string) (conditions []condition, err error) {
	filter = strings.ReplaceAll(filter, " ", "")
	for text := range strings.SplitSeq(filter, "/") {
		if strings.HasSuffix(text, "=") { // conditionOf would take a key with an empty value for a kernel's name
			return nil, fmt.Errorf("%q has no value; give one, or leave the part out", text)
		}
	}
	for _, part := range kernels.SplitParts(filter) {
		c, err := conditionOf(part)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// conditionOf reads one part of a filter.
func conditionOf(part kernels.Part) (condition, error) {
	key, list := part.Key, part.Value
	if list == "" { // a part with no value, such as "gemm,fft", lists kernels
		key, list = "kernel", part.Key
	}
	values, err := listedValues(list)
	return condition{text: part.String(), key: key, values: values}, err
}

// allows reports whether c lists the value, or lists "all".
func (c condition) allows(value string) bool {
	return slices.Contains(c.values, value) || slices.Contains(c.values, "all")
}

// narrow returns the rows that meet c. It returns an error if there are none.
func (c condition) narrow(rows []data.Row) ([]data.Row, error) {
	var kept []data.Row
	for _, r := range rows {
		value := valueOf(r, c.key)
		if value != "" && c.allows(value) {
			kept = append(kept, r)
		}
	}
	if kept != nil {
		return kept, nil
	}
	present := rowValues(rows, c.key)
	if present == nil {
		const advice = "filter by kernel, case, variant, spes, machine, role or metric"
		return nil, fmt.Errorf("no published number here has the key %q; %s", c.key, advice)
	}
	return nil, fmt.Errorf("nothing is published for %s; %s", c.text, suggest.OneOf(c.values[0], present))
}

// rowValues returns the distinct values that the rows have for a filter's key, in order of first appearance.
func rowValues(rows []data.Row, key string) (values []string) {
	for _, r := range rows {
		value := valueOf(r, key)
		if value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// listedValues expands a list such as "1..4,8" into its values.
func listedValues(text string) (values []string, err error) {
	for item := range strings.SplitSeq(text, ",") {
		ofItem, err := bench.ItemValues(item)
		if err != nil {
			return nil, err
		}
		values = append(values, ofItem...)
	}
	return values, nil
}

// valueOf returns the value that a row has for a filter's key, or "" if the row lacks the key.
func valueOf(r data.Row, key string) string {
	switch key {
	case "kernel":
		return r.Kernel()
	case "role":
		return string(r.Role)
	case "metric":
		return r.Metric
	}
	value := kernels.SplitName(r.Experiment).Parts.Value(key)
	if value != "" {
		return value
	}
	// The row's name leaves the key out, so the value is the key's default.
	e, err := bench.Parse(r.Experiment)
	if err != nil { // an experiment that cannot be run has no defaults
		return ""
	}
	return e.Value(key)
}
