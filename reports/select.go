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

// Select returns the published rows of the catalogue's kernels that a filter
// matches. A filter is written as a name, and a row must have each of its
// parts: "gemm/case=atb/spes=1,6". Any part may be left out, the kernel too.
// Besides an experiment's keys there are "role" and "metric".
func Select(filter string) ([]data.Row, error) {
	known := bench.Catalogue.Names()
	rows := slices.DeleteFunc(data.Published(), func(r data.Row) bool { return !slices.Contains(known, r.Kernel()) })
	for _, part := range kernels.SplitParts(strings.ReplaceAll(filter, " ", "")) {
		var err error
		rows, err = narrow(rows, part)
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// narrow keeps the rows that one part of a filter matches. It is an error if none does.
func narrow(rows []data.Row, part kernels.Part) ([]data.Row, error) {
	key := part.Key
	values := part.Value
	if values == "" { // a part with no equals sign lists kernels
		key = "kernel"
		values = part.Key
	}
	wanted := listedValues(values)
	var kept []data.Row
	var present []string // the values that the rows have for the key
	for _, r := range rows {
		value := valueOf(r, key)
		if value == "" {
			continue
		}
		if !slices.Contains(present, value) {
			present = append(present, value)
		}
		if values == "all" || slices.Contains(wanted, value) {
			kept = append(kept, r)
		}
	}
	switch {
	case present == nil:
		const advice = "filter by kernel, case, variant, spes, machine, role or metric"
		return nil, fmt.Errorf("no published number here has the key %q; %s", key, advice)
	case kept == nil:
		return nil, fmt.Errorf("nothing is published for %s; %s", part, suggest.OneOf(values, present))
	}
	return kept, nil
}

// listedValues spells out a list such as "1..4,8".
func listedValues(text string) (values []string) {
	for item := range strings.SplitSeq(text, ",") {
		inRange, err := bench.Range(item)
		if err != nil {
			inRange = []string{item}
		}
		values = append(values, inRange...)
	}
	return values
}

// valueOf returns the value that a row has for a filter's key, or "".
func valueOf(r data.Row, key string) string {
	switch key {
	case "kernel":
		return r.Kernel()
	case "role":
		return string(r.Role)
	case "metric":
		return r.Metric
	}
	if value := kernels.SplitName(r.Experiment).Parts.Value(key); value != "" {
		return value
	}
	e, _ := bench.Parse(r.Experiment) // one that cannot be run has no further keys
	return e.Value(key)
}
