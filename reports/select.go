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
// out, including the kernel. Besides an experiment's keys, a filter may use the keys "role" and "metric".
//
// A part lists values or ranges such as 1..4, or is "all" for every row that has the key. A listed value may match
// nothing, but it is an error if a whole part leaves no row.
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

// narrow returns the rows that match one part of a filter. It returns an error if no row matches.
func narrow(rows []data.Row, part kernels.Part) ([]data.Row, error) {
	key := part.Key
	values := part.Value
	if values == "" { // a part with no value, such as "gemm,fft", lists kernels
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

// listedValues expands a list such as "1..4,8" into its values.
func listedValues(text string) (values []string) {
	for item := range strings.SplitSeq(text, ",") {
		inRange, err := bench.Range(item)
		if err != nil { // not a range, so a single value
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
	value := kernels.SplitName(r.Experiment).Parts.Value(key)
	if value != "" {
		return value
	}
	e, _ := bench.Parse(r.Experiment) // for the keys' defaults; a name that does not parse has none
	return e.Value(key)
}
