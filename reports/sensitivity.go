package reports

import (
	"context"
	"errors"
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
// rounded, and moves by at least 1.
const (
	SensitivityPercent = 20

	lowerFactor  = 1 - SensitivityPercent/100.0
	higherFactor = 1 + SensitivityPercent/100.0
)

// Sensitivity returns a table of each named study's mean error, and of how much the error changes when each estimated
// machine parameter is [SensitivityPercent] lower or higher. Empty names choose all the studies. A study that has no
// scored rows (see [data.Role.Scored]) gets no column.
func Sensitivity(ctx context.Context, names []string, progress func(done, asked int)) (table.Table, error) {
	chosen, err := chooseStudies(names)
	if err != nil {
		return table.Table{}, err
	}
	keys := estimatedKeys()
	t := parameterTable(keys)
	runner := bench.NewRunner(ctx, cellmodel.Fast)
	runner.Progress = progress
	for _, st := range chosen {
		rows := slices.DeleteFunc(st.rows(), func(r data.Row) bool { return !r.Role.Scored() })
		if len(rows) == 0 {
			continue
		}
		column, err := errorColumn(runner, rows, keys)
		if err != nil {
			return table.Table{}, err
		}
		addColumn(&t, st.id, column)
	}
	return t, nil
}

// SensitivityPlain is like [Sensitivity], for any suite of kernels, such as a user's. Such kernels have no published
// numbers, so the table shows how much the time of each kernel's default experiment changes.
func SensitivityPlain(ctx context.Context, suite bench.Suite, names []string,
	progress func(done, asked int)) (table.Table, error) {
	chosen, err := chooseEntries(suite, names)
	if err != nil {
		return table.Table{}, err
	}
	keys := estimatedKeys()
	t := parameterTable(keys)
	runner := bench.NewRunner(ctx, cellmodel.Fast)
	runner.Progress = progress
	for _, entry := range chosen {
		column, err := timeColumn(runner, entry.Kernel, keys)
		if err != nil {
			return table.Table{}, err
		}
		addColumn(&t, entry.Kernel.Name, column)
	}
	return t, nil
}

// parameterTable returns the first column of a sensitivity table: a row for the unchanged machines, and then a row
// for each parameter in keys.
func parameterTable(keys []string) table.Table {
	t := table.Table{Header: []string{"Parameter"}}
	t.Add("(as in the presets)")
	for _, key := range keys {
		t.Add(key)
	}
	return t
}

// addColumn appends a column to t. cells must have one element for each of the rows.
func addColumn(t *table.Table, heading string, cells []string) {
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
		lower, higher := e, e
		err := errors.Join(
			scaleEstimate(&lower.Machine, key, lowerFactor),
			scaleEstimate(&higher.Machine, key, higherFactor),
		)
		if err != nil {
			return nil, err
		}
		results, err := runner.Results([]kernels.Experiment{lower, higher})
		if err != nil {
			return nil, err
		}
		change := func(r *kernels.Result) string { return percentagePoints(r.Seconds/base.Seconds - 1) }
		column = append(column, change(results[0])+" / "+change(results[1]))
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
		column = append(column, percentagePoints(lower-base)+" / "+percentagePoints(higher-base))
	}
	return column, nil
}

// percentagePoints formats the change in a fraction as signed percentage points. It never writes a negative zero.
func percentagePoints(change float64) string {
	return strings.Replace(fmt.Sprintf("%+.2f", 100*change), "-0.00", "+0.00", 1)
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
		err = scaleEstimate(&e.Machine, key, factor)
		return e, err
	})
	return scoreAgainstModel(comparisons).Mean, err
}

// scaleEstimate multiplies the parameter key of m by factor, if the parameter is an estimate on that machine.
// Otherwise it does nothing. A parameter that takes only whole numbers is scaled by [scaleWhole].
func scaleEstimate(m *machine.Machine, key string, factor float64) error {
	for _, p := range m.Parameters() {
		if p.Key != key || !p.Estimated() {
			continue
		}
		value, err := strconv.ParseFloat(p.Value, 64)
		if err != nil {
			return err
		}
		err = m.Set(key, fmt.Sprint(value*factor))
		if err != nil && value == math.Trunc(value) { // the parameter may take only whole numbers
			err = m.Set(key, fmt.Sprint(scaleWhole(value, factor)))
		}
		return err
	}
	return nil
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
