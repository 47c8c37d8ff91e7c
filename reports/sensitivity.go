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

// Each estimate is tried at these multiples of its value.
const (
	lowerFactor  = 0.8
	higherFactor = 1.2
)

// Sensitivity returns each study's mean error, and how far it moves when each
// estimated hardware parameter is 20% lower and higher.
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
		column, err := sensitivityColumn(runner, rows, keys)
		if err != nil {
			return table.Table{}, err
		}
		addColumn(&t, st.id, column)
	}
	return t, nil
}

// SensitivityPlain is like [Sensitivity] for any kernels, such as a user's. They have
// no published numbers, so it shows how far each one's default experiment moves in time.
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

// parameterTable has a row for the presets, and then one for each key.
func parameterTable(keys []string) table.Table {
	t := table.Table{Header: []string{"Parameter"}}
	t.Add("(as in the presets)")
	for _, key := range keys {
		t.Add(key)
	}
	return t
}

func addColumn(t *table.Table, heading string, cells []string) {
	t.Header = append(t.Header, heading)
	for i, cell := range cells {
		t.Rows[i] = append(t.Rows[i], cell)
	}
}

// timeColumn is the time of a kernel's default experiment, and then its changes for each key.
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

// sensitivityColumn is the mean error of some rows, and then its changes for each key.
func sensitivityColumn(runner *bench.Runner, rows []data.Row, keys []string) ([]string, error) {
	base, err := meanError(runner, rows, "", 1) // with nothing scaled
	if err != nil {
		return nil, err
	}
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

// percentagePoints spells a change of a fraction, with no minus sign on zero.
func percentagePoints(change float64) string {
	return strings.Replace(fmt.Sprintf("%+.2f", 100*change), "-0.00", "+0.00", 1)
}

// estimatedKeys lists the parameters that any preset estimates.
func estimatedKeys() (keys []string) {
	for _, name := range machine.Presets() {
		m, _ := machine.Preset(name)
		for _, p := range m.Parameters() {
			if p.Estimated() && !slices.Contains(keys, p.Key) {
				keys = append(keys, p.Key)
			}
		}
	}
	return keys
}

// meanError scores some rows, with a parameter scaled on each machine where it is an estimate.
func meanError(runner *bench.Runner, rows []data.Row, key string, factor float64) (float64, error) {
	comparisons, err := compareAs(runner, rows, func(r data.Row) (kernels.Experiment, error) {
		e, err := bench.Parse(r.Experiment)
		if err != nil {
			return e, err
		}
		err = scaleEstimate(&e.Machine, key, factor)
		return e, err
	})
	return comparisonSet{All: comparisons}.Scored().Mean, err
}

// scaleEstimate multiplies a parameter by a factor, if the machine only estimates it.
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
		if err != nil { // the parameter takes only whole numbers
			err = m.Set(key, fmt.Sprint(math.Round(value*factor)))
		}
		return err
	}
	return nil
}
