package reports

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
)

// Some machine parameters have no published value, and are estimates. The sensitivity tables show the effect of
// making each estimate SensitivityPercent lower, and as much higher. A parameter that takes only whole numbers is
// rounded, and moves by at least 1. An estimate of zero stays zero.
const (
	SensitivityPercent = 20

	lowerFactor  = 1 - SensitivityPercent/100.0
	higherFactor = 1 + SensitivityPercent/100.0
)

// Sensitivity returns a table of each named study's mean error, and of how much the error changes when each estimated
// machine parameter is [SensitivityPercent] lower or higher. If names is empty, it covers all the studies. A study that
// has no scored rows (see [data.Role.Scored]) gets no column. progress is as in [bench.Runner].
func Sensitivity(ctx context.Context, names []string, progress func(done, asked int)) (table.Table, error) {
	chosen, err := chooseStudies(names)
	if err != nil {
		return table.Table{}, err
	}
	s := newSensitivity(ctx, progress)
	for _, st := range chosen {
		rows := slices.DeleteFunc(st.rows(), func(r data.Row) bool { return !r.Role.Scored() })
		if len(rows) == 0 {
			continue
		}
		column, err := errorColumn(s.runner, rows, s.keys)
		if err != nil {
			return table.Table{}, err
		}
		s.addColumn(st.id, column)
	}
	return s.table, nil
}

// SensitivityPlain is like [Sensitivity], for any suite of kernels, such as a user's. Such kernels have no published
// numbers, so the table shows how much the time of each kernel's default experiment changes.
func SensitivityPlain(ctx context.Context, suite bench.Suite, names []string,
	progress func(done, asked int)) (table.Table, error) {
	chosen, err := chooseEntries(suite, names)
	if err != nil {
		return table.Table{}, err
	}
	s := newSensitivity(ctx, progress)
	for _, entry := range chosen {
		column, err := timeColumn(s.runner, entry.Kernel, s.keys)
		if err != nil {
			return table.Table{}, err
		}
		s.addColumn(entry.Kernel.Name, column)
	}
	return s.table, nil
}

// A sensitivity builds a sensitivity table, a column at a time.
type sensitivity struct {
	runner *bench.Runner
	keys   []string // of the estimated parameters, in the order of their rows
	table  table.Table
}

// newSensitivity starts a table with its first column: a row for the unchanged machines, and then a row for each
// estimated parameter.
func newSensitivity(ctx context.Context, progress func(done, asked int)) *sensitivity {
	s := &sensitivity{runner: bench.NewRunner(ctx, cellmodel.Fast), keys: estimatedKeys()}
	s.runner.Progress = progress
	s.table.Header = []string{"Parameter"}
	s.table.Add("(as in the presets)")
	for _, key := range s.keys {
		s.table.Add(key)
	}
	return s
}

// addColumn appends a column to the table. cells must have one element for each of the rows.
func (s *sensitivity) addColumn(heading string, cells []string) {
	t := &s.table
	t.Header = append(t.Header, heading)
	for i, cell := range cells {
		t.Rows[i] = append(t.Rows[i], cell)
	}
}

// timeColumn returns a kernel's column of a sensitivity table. The first cell is the time of the default experiment.
// Then each parameter in keys has a cell with the percentage changes in that time, as "lower / higher".
func timeColumn(runner *bench.Runner, k *kernels.Kernel, keys []string) ([]string, error) {
	e, err := k.Parse(k.Name)
	if err != nil {
		return nil, err
	}
	base, err := runner.Run(e)
	if err != nil {
		return nil, err
	}
	column := []string{table.Seconds(base.Seconds)}
	for _, key := range keys {
		lower, err := scaleEstimate(e, key, lowerFactor)
		if err != nil {
			return nil, err
		}
		higher, err := scaleEstimate(e, key, higherFactor)
		if err != nil {
			return nil, err
		}
		results, err := runner.Results([]kernels.Experiment{lower, higher})
		if err != nil {
			return nil, err
		}
		withLower := relativeChange(results[0].Seconds, base.Seconds)
		withHigher := relativeChange(results[1].Seconds, base.Seconds)
		column = append(column, changesCell(withLower, withHigher))
	}
	return column, nil
}

// errorColumn returns a study's column of a sensitivity table. The first cell is the mean error of the rows.
// Then each parameter in keys has a cell with the changes in that error, in percentage points, as "lower / higher".
func errorColumn(runner *bench.Runner, rows []data.Row, keys []string) ([]string, error) {
	unscaled, err := Compare(runner, rows, Change{})
	if err != nil {
		return nil, err
	}
	base := scoreAgainstModel(unscaled).Mean
	column := []string{table.Percent(base)}
	for _, key := range keys {
		lower, err := meanError(runner, rows, key, lowerFactor)
		if err != nil {
			return nil, err
		}
		higher, err := meanError(runner, rows, key, higherFactor)
		if err != nil {
			return nil, err
		}
		column = append(column, changesCell(lower-base, higher-base))
	}
	return column, nil
}

// changesCell formats the changes that a lower and a higher parameter cause. It takes fractions and writes them in
// percent, as in "-1.20 / +0.35". It never writes a negative zero.
func changesCell(withLower, withHigher float64) string {
	cell := fmt.Sprintf("%+.2f / %+.2f", 100*withLower, 100*withHigher)
	return strings.ReplaceAll(cell, "-0.00", "+0.00")
}

// estimatedKeys lists the keys of the machine parameters that are estimates in at least one preset.
func estimatedKeys() (keys []string) {
	for _, name := range machine.Presets() {
		m, _ := machine.Preset(name) // cannot fail, since the name comes from Presets
		for _, p := range m.Parameters() {
			if p.Estimated() && !slices.Contains(keys, p.Key) {
				keys = append(keys, p.Key)
			}
		}
	}
	return keys
}

// meanError returns the mean error of the rows when the parameter key is multiplied by factor. The parameter changes
// only on machines where it is an estimate.
func meanError(runner *bench.Runner, rows []data.Row, key string, factor float64) (float64, error) {
	comparisons, err := compareAs(runner, rows, func(r data.Row) (kernels.Experiment, error) {
		e, err := bench.Parse(r.Experiment)
		if err != nil {
			return e, err
		}
		return scaleEstimate(e, key, factor)
	})
	if err != nil {
		return 0, err
	}
	return scoreAgainstModel(comparisons).Mean, nil
}

// scaleEstimate returns e with the machine parameter key multiplied by factor. It returns e unchanged if the parameter
// is not an estimate on e's machine.
func scaleEstimate(e kernels.Experiment, key string, factor float64) (kernels.Experiment, error) {
	for _, p := range e.Machine.Parameters() {
		if p.Key == key && p.Estimated() {
			err := scaleParameter(&e.Machine, p, factor)
			return e, err
		}
	}
	return e, nil
}

// scaleParameter multiplies the parameter p of m by factor. If p is a whole number and m refuses the exact product,
// p is taken to allow only whole numbers, and is scaled by [scaleWhole].
func scaleParameter(m *machine.Machine, p machine.Parameter, factor float64) error {
	value, err := strconv.ParseFloat(p.Value, 64)
	if err != nil {
		return err
	}
	err = m.Set(p.Key, fmt.Sprint(value*factor))
	isWhole := value == math.Trunc(value)
	if err != nil && isWhole {
		rounded := scaleWhole(value, factor)
		return m.Set(p.Key, fmt.Sprint(rounded))
	}
	return err
}

// scaleWhole multiplies a positive whole number by factor, and rounds the product. The result differs from value by at
// least 1, or else a small parameter would seem to have no effect. factor must not be 1.
func scaleWhole(value, factor float64) float64 {
	rounded := math.Round(value * factor)
	if factor < 1 {
		return min(rounded, value-1)
	}
	return max(rounded, value+1)
}
