package data_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/data"
)

func ExamplePublished() {
	rows := data.Published()
	row := rows[slices.IndexFunc(rows, func(r data.Row) bool { return r.Kernel() == "gemm" })]
	fmt.Println(row.Experiment, row.Value, row.Metric, row.Role, "-", row.Source)
	// Output: gemm/case=atx/variant=reference/spes=1 0.0131177 seconds fit - BIC thesis, Table 7
}

func TestRowsAreDistinctAndSourced(t *testing.T) {
	seen := map[[2]string]bool{}
	for _, r := range data.Published() {
		key := [2]string{r.Experiment, r.Metric}
		if seen[key] || r.Source == "" || (r.Role == data.Suspect && r.Note == "") {
			t.Errorf("%+v is repeated, or lacks its source or reason", r)
		}
		seen[key] = true
	}
}
