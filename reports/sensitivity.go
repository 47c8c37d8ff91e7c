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

// Sensitivity returns each study's mean error, and how far it moves when each
// estimated hardware parameter is 20% lower and higher.
func Sensitivity(ctx context.Context, names []string, progress func(done, asked int)) (table.Table, error) {
	chosen, err := chooseStudies(names)
	if err != nil {
		return table.Table{}, err
	}
	keys := estimatedKeys()
	t := table.Table{Header: []string{"Parameter"}}
	t.Add("(as in the presets)")
	for _, key := range keys {
		t.Add(key)
	}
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
		t.Header = append(t.Header, st.id)
		for i, cell := range column {
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	return t, nil
}

// sensitivityColumn is the mean error of some rows, and then its changes for each key.
func sensitivityColumn(runner *bench.Runner, rows []data.Row, keys []string) ([]string, error) {
	base, err := meanError(runner, rows, "", 1)
	if err != nil {
		return nil, err
	}
	column := []string{table.Percent(base)}
	for _, key := range keys {
		lower, err := meanError(runner, rows, key, 0.8)
		if err != nil {
			return nil, err
		}
		higher, err := meanError(runner, rows, key, 1.2)
		if err != nil {
			return nil, err
		}
		column = append(column, points(lower-base)+" / "+points(higher-base))
	}
	return column, nil
}

// points spells a change of a fraction in percentage points, with no minus sign on zero.
func points(change float64) string {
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

// meanError is that of some rows, with a parameter scaled on each machine where it is an estimate.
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
		if err != nil { // it takes whole numbers
			err = m.Set(key, fmt.Sprint(math.Round(value*factor)))
		}
		return err
	}
	return nil
}
