package reports

import (
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// speedUpCurve returns the curve of each result's speed-up over the first result, against the number of SPEs.
func speedUpCurve(name string, results []*kernels.Result) plots.Curve {
	curve := plots.Curve{Name: name}
	for _, r := range results {
		speedUp := results[0].Seconds / r.Seconds
		curve.Points = append(curve.Points, plots.XY{X: float64(r.Experiment.SPEs()), Y: speedUp})
	}
	return curve
}

// linearSpeedUp returns a plot's guides: a single line of ideal speed-up, from one SPE up to the given number.
func linearSpeedUp(name string, spes float64) []plots.Guide {
	return []plots.Guide{{Name: name, Points: []plots.XY{{X: 1, Y: 1}, {X: spes, Y: spes}}}}
}
