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
	t := table.Table{Header: []string{"Parameter"}, Rows: [][]string{{"(as in the presets)"}}}
	chosen, err := chooseStudies(names)
	if err != nil {
		return t, err
	}
	keys := estimatedKeys()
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
		base, err := meanError(runner, rows, "", 1)
		if err != nil {
			return t, err
		}
		t.Header, t.Rows[0] = append(t.Header, st.id), append(t.Rows[0], table.Percent(base))
		for i, key := range keys {
			var moved [2]float64
			for j, factor := range [2]float64{0.8, 1.2} {
				if moved[j], err = meanError(runner, rows, key, factor); err != nil {
					return t, err
				}
			}
			t.Rows[i+1] = append(t.Rows[i+1], points(moved[0]-base)+" / "+points(moved[1]-base))
		}
	}
	return t, nil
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

// meanError scales a parameter on each machine where it is an estimate.
func meanError(runner *bench.Runner, rows []data.Row, key string, factor float64) (mean float64, err error) {
	comparisons, err := compareAs(runner, rows, func(r data.Row) (kernels.Experiment, error) {
		e, err := bench.Parse(r.Experiment)
		for _, p := range e.Machine.Parameters() {
			if p.Key == key && p.Estimated() {
				value, _ := strconv.ParseFloat(p.Value, 64)
				if e.Machine.Set(key, fmt.Sprint(value*factor)) != nil { // it takes whole numbers
					err = e.Machine.Set(key, fmt.Sprint(math.Round(value*factor)))
				}
			}
		}
		return e, err
	})
	for _, c := range comparisons {
		mean += math.Abs(c.Miss()) / float64(len(comparisons))
	}
	return mean, err
}
