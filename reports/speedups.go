package reports

import (
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// nearLinear is the least fraction of the ideal speed-up that counts as scaling well. The value is our own choice, so
// the report prints it beside the verdicts.
const nearLinear = 0.75

// The usual numbers of SPEs in the studies' experiments.
const (
	oneSPE    = 1
	chipSPEs  = 8            // all those of one Cell
	bladeSPEs = 2 * chipSPEs // a blade is a server board with two Cells
)

// scalesWell reports whether going from one number of SPEs to a larger one gives a nearly linear speed-up.
func scalesWell(speedUp float64, fromSPEs, toSPEs int) bool {
	ideal := float64(toSPEs) / float64(fromSPEs)
	return speedUp >= nearLinear*ideal
}

// speedUpCurve returns the curve of each result's speed-up over the first result, against the number of SPEs.
func speedUpCurve(name string, results []*kernels.Result) plots.Curve {
	var times []plots.XY
	for _, r := range results {
		times = append(times, plots.XY{X: float64(r.Experiment.SPEs()), Y: r.Seconds})
	}
	return plots.Curve{Name: name, Points: speedUpsOf(times)}
}

// speedUpsOf converts the points of a curve of times to speed-ups over the first point.
func speedUpsOf(times []plots.XY) (speedUps []plots.XY) {
	for _, p := range times {
		speedUps = append(speedUps, plots.XY{X: p.X, Y: times[0].Y / p.Y})
	}
	return speedUps
}

// linearSpeedUp returns a plot's guides: a single line of ideal speed-up, from one SPE up to the given number.
func linearSpeedUp(name string, spes float64) []plots.Guide {
	return []plots.Guide{{Name: name, Points: []plots.XY{{X: 1, Y: 1}, {X: spes, Y: spes}}}}
}
