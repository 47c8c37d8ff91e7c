package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// A Comparison is an outside number beside the model's.
type Comparison struct {
	data.Row
	// Modelled is NaN for a context row that the model has no value for.
	Modelled float64
}

// tolerance is the error up to which a number counts as reproduced.
const tolerance = 0.1

// Miss is the model's signed error, as a fraction of the row's value. It is NaN
// for a bound, which has none.
func (c Comparison) Miss() float64 {
	if c.Role == data.Bound {
		return math.NaN()
	}
	return c.Modelled/c.Value - 1
}

// Agrees reports whether the model reaches a bound, or comes within 10% of any other row.
func (c Comparison) Agrees() bool {
	if c.Role == data.Bound {
		return c.Modelled >= c.Value
	}
	return math.Abs(c.Miss()) <= tolerance
}

// outcome spells the error, or whether a bound is met.
func (c Comparison) outcome() string {
	switch {
	case c.Role != data.Bound:
		return table.Signed(c.Miss())
	case c.Agrees():
		return "met"
	}
	return "not met"
}

// A Change is a departure from the papers' machines. The zero value is none.
type Change struct {
	Keys        string // key=value parts, joined by slashes
	MachineFile string // the text of one
}

// experiment returns a row's experiment, with the change applied.
func (c Change) experiment(r data.Row) (kernels.Experiment, error) {
	return bench.Catalogue.Parse(c.withKeys(r), c.MachineFile)
}

// withKeys returns a row's name with the change's keys.
func (c Change) withKeys(r data.Row) kernels.Name {
	return kernels.SplitName(r.Experiment).With(kernels.SplitParts(c.Keys)...)
}

// Name is a row's name with all that the change overrides, so that it reads back
// as the experiment that was run. A row that cannot be run keeps its name.
func (c Change) Name(r data.Row) string {
	published, err := bench.Parse(r.Experiment)
	if err != nil {
		return r.Experiment
	}
	changed, err := c.experiment(r)
	if err != nil {
		return r.Experiment
	}
	name := c.withKeys(r)
	before := published.FullName().Parts
	for _, part := range changed.FullName().Parts {
		if !slices.Contains(before, part) {
			name = name.With(part)
		}
	}
	return name.String()
}

// Compare runs the experiments of published rows.
func Compare(runner *bench.Runner, rows []data.Row, change Change) ([]Comparison, error) {
	return compareAs(runner, rows, change.experiment)
}

// compareAs is Compare with any choice of the experiment that stands for a row.
func compareAs(
	runner *bench.Runner, rows []data.Row, choose func(data.Row) (kernels.Experiment, error),
) ([]Comparison, error) {
	comparisons := make([]Comparison, len(rows))
	var experiments []kernels.Experiment
	var targets []*Comparison // where each experiment's result goes
	for i, r := range rows {
		comparisons[i] = Comparison{Row: r, Modelled: math.NaN()}
		_, err := bench.Parse(r.Experiment)
		if err != nil && r.Role == data.Context { // such a row may name a machine that is not modelled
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
		if value, ok := results[i].Metric(c.Metric); ok {
			c.Modelled = value
		} else if c.Role != data.Context {
			return nil, fmt.Errorf("%s has no metric %s", c.Experiment, c.Metric)
		}
	}
	return comparisons, nil
}

// A Score sums up the errors of some comparisons, without their signs.
type Score struct {
	Count       int
	Agreeing    int     // how many of them agree; see [Comparison.Agrees]
	Mean, Worst float64 // fractions; NaN for bounds, and if Count is 0
}

// ScoreOf scores the comparisons that have a role.
func ScoreOf(comparisons []Comparison, role data.Role) Score {
	return scoreWhere(comparisons, func(c Comparison) bool { return c.Role == role })
}

// scoreWhere scores the comparisons that a function accepts.
func scoreWhere(comparisons []Comparison, counts func(Comparison) bool) Score {
	var s Score
	for _, c := range comparisons {
		if !counts(c) {
			continue
		}
		s.Count++
		if c.Agrees() {
			s.Agreeing++
		}
		s.Mean += math.Abs(c.Miss())
		s.Worst = max(s.Worst, math.Abs(c.Miss()))
	}
	if s.Count == 0 {
		return Score{Mean: math.NaN(), Worst: math.NaN()}
	}
	s.Mean /= float64(s.Count)
	return s
}

// ComparisonTable lists comparisons, one to a row.
func ComparisonTable(comparisons []Comparison) table.Table {
	t := table.Table{Header: []string{"Experiment", "Metric", "Role", "Published", "Modelled", "Error"}}
	for _, c := range comparisons {
		t.Add(c.Experiment, c.Metric, string(c.Role), Spell(c.Metric, c.Value),
			Spell(c.Metric, c.Modelled), c.outcome())
	}
	return t
}

// Spell spells the value of a metric, with its unit if it is a time or a share.
func Spell(metric string, value float64) string {
	const largestCount = 1e15 // beyond about this, every double is whole
	isWhole := value == math.Trunc(value) && value < largestCount
	isRate := slices.Contains([]string{"gflops", "gops", sampleRate, byteRate}, metric)
	switch {
	case strings.HasSuffix(metric, "seconds"):
		return table.Seconds(value)
	case strings.HasSuffix(metric, "percent"):
		return table.Percent(value / 100)
	case isWhole && !isRate:
		return table.Count(int64(value))
	}
	return table.Number(value)
}
