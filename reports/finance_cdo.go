package reports

import (
	"strings"

	"github.com/cellbench/cellbench/internal/table"
)

// cdoFindings holds the findings for pricing a collateralised debt obligation (CDO). A CDO pools the debts of many
// borrowers, and cuts the pool's losses into layers, or tranches.
type cdoFindings struct {
	Names, Paths int // the numbers of borrowers in the pool and of Monte Carlo trials
	Rates        table.Table

	Checked      string // cdoChecked, for the template to print
	CheckedPaths int    // that experiment's number of paths
	Losses       table.Table
}

// cdoChecked is the experiment whose losses the report shows. It runs in exact mode, which executes every path, so it
// draws only a tenth of the default number. That shortens the run, and widens the standard errors.
const cdoChecked = "cdo/paths=20000/spes=1"

// findCDO times each variant, and shows the losses that a shorter run computes.
func findCDO(s *source) cdoFindings {
	results := s.Sweep("cdo/variant=all")
	f := cdoFindings{
		Names:   results[0].Experiment.Int("names"),
		Paths:   results[0].Experiment.Int("paths"),
		Rates:   table.Table{Header: []string{"Variant", "Time", "Paths per second", "Cycles per path"}},
		Checked: cdoChecked,
	}
	for _, r := range results {
		pathsPerSecond := table.Count(int(r.Rate()))
		cyclesPerPath := table.Digits(cyclesPerSample(r), 3)
		f.Rates.Add(r.Experiment.Variant(), table.Seconds(r.Seconds), pathsPerSecond, cyclesPerPath)
	}
	f.findLosses(s)
	return f
}

// findLosses tabulates the expected loss of each tranche, as simulated on the SPU and as found by numerical
// integration. It runs in exact mode, because fast mode computes no outputs.
func (f *cdoFindings) findLosses(s *source) {
	r := s.RunExact(cdoChecked)
	e := r.Experiment
	f.CheckedPaths = e.Int("paths")
	f.Losses.Header = []string{"Tranche", "On the SPU", "Standard error", "By integration"}
	// The key "tranches" lists their boundaries, in percent of the pool, with hyphens between them.
	bounds := strings.Split(e.Value("tranches"), "-")
	for i := range len(bounds) - 1 {
		from, to := bounds[i], bounds[i+1]
		percent := func(metric string) string {
			fraction := s.Metric(r, metric+"-"+from+"-"+to)
			return table.Digits(100*fraction, 3) + "%"
		}
		f.Losses.Add(from+"% to "+to+"%", percent("loss"), percent("error"), percent("integral"))
	}
}
