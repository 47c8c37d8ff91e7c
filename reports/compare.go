package reports

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// A Comparison pairs a published row with the value that the model gives for the same experiment and metric.
type Comparison struct {
	data.Row
	// Modelled is the model's value. It is NaN for a row of role [data.Context] that the model cannot produce.
	Modelled float64
}

// tolerance is the largest relative error at which a published number counts as reproduced. The templates in
// prose state its value in their text.
const tolerance = 0.1

// toleranceText is tolerance as a percentage, for the headings of tables.
var toleranceText = fmt.Sprintf("%g%%", 100*tolerance)

// Miss returns the model's signed error, as a fraction of the row's value. It returns NaN if the row is only a lower
// bound.
func (c Comparison) Miss() float64 {
	if c.Role == data.Bound {
		return math.NaN()
	}
	return relativeChange(c.Modelled, c.Value)
}

// Agrees reports whether the modelled value is within 10% of the row's value or, if the row is a lower bound, at
// least as large.
func (c Comparison) Agrees() bool {
	if c.Role == data.Bound {
		return c.Modelled >= c.Value
	}
	return math.Abs(c.Miss()) <= tolerance
}

// outcome formats the error for a table. For a lower bound it returns "met" or "not met".
func (c Comparison) outcome() string {
	switch {
	case c.Role != data.Bound:
		return table.Signed(c.Miss())
	case c.Agrees():
		return "met"
	}
	return "not met"
}

// Compare runs the experiment of each published row, with the change applied, and returns the comparisons in the
// order of the rows. A row that the model cannot produce is an error, unless its role is [data.Context].
func Compare(runner *bench.Runner, rows []data.Row, change Change) ([]Comparison, error) {
	return compareAs(runner, rows, change.experiment)
}

// compareAs is like Compare, but calls choose to get the experiment to run for each row.
func compareAs(
	runner *bench.Runner, rows []data.Row, choose func(data.Row) (kernels.Experiment, error),
) ([]Comparison, error) {
	comparisons := make([]Comparison, len(rows))
	var experiments []kernels.Experiment
	var targets []*Comparison // where each experiment's result goes
	for i, r := range rows {
		comparisons[i] = Comparison{Row: r, Modelled: math.NaN()}
		if r.Role == data.Context && !canRun(r) {
			continue
		}
		e, err := choose(r)
		if err != nil {
			return nil, err
		}
		experiments = append(experiments, e)
		targets = append(targets, &comparisons[i])
	}
	results, err := runner.Results(experiments)
	if err != nil {
		return nil, err
	}
	for i, c := range targets {
		value, ok := results[i].Metric(c.Metric)
		if ok {
			c.Modelled = value
		} else if c.Role != data.Context {
			return nil, fmt.Errorf("%s has no metric %s", c.Experiment, c.Metric)
		}
	}
	return comparisons, nil
}

// canRun reports whether the model can run a row's experiment. A row of role [data.Context] may name a machine or a
// variant that is not modelled.
func canRun(r data.Row) bool {
	_, err := bench.Parse(r.Experiment)
	return err == nil
}

// shouldMatch reports whether the model is expected to agree with the rows of a role.
func shouldMatch(role data.Role) bool { return role != data.Suspect && role != data.Context }

// ComparisonTable returns a table with a row for each comparison.
func ComparisonTable(comparisons []Comparison) table.Table {
	t := table.Table{Header: []string{"Experiment", "Metric", "Role", "Published", "Modelled", "Error"}}
	for _, c := range comparisons {
		t.Add(c.Experiment, c.Metric, string(c.Role), Spell(c.Metric, c.Value),
			Spell(c.Metric, c.Modelled), c.outcome())
	}
	return t
}
